import { posix } from 'node:path';
import { isCode } from '../../patch/languages.js';
import type { Inquiry, Need } from './inquiry.js';

const unopened = /(?:No such file or directory: |no such file or directory, open )'([^'\n]+)'|open (\S+): no such file/;
const noTemplate = /\bTemplate(?:DoesNotExist|NotFound): '?([\w./-]+)/;
const textFile = /\.(html?|jinja2?|j2|tmpl|hbs|ejs|txt|md|json|ya?ml|toml|csv|sql|xml|properties)$/;

/**
 * A template or a data file that the source reads, where the project keeps others of its kind. One that the test itself
 * opens is what the code should have written.
 */
export function readDataNeeds({ codebase, project, failures }: Inquiry): Need[] {
  const files = codebase.files.filter((path) => !isCode(path) && !project.isTest(path));
  return failures.flatMap(({ text, frames: [innermost], test }): Need[] => {
    const template = noTemplate.exec(text)?.[1];
    const isReadBySource = innermost && !project.isTest(innermost.path);
    const opened = isReadBySource ? unopened.exec(text)?.slice(1).find(Boolean) : undefined;
    const folders = new Set(files.flatMap((path) => /^(.*\/)?templates\//.exec(path)?.[0] ?? []));
    const paths = template ? [...folders].map((folder) => folder + template) : [posix.normalize(opened ?? '')];
    const hasSibling = (path: string): boolean =>
      files.some(
        (other) => posix.dirname(other) === posix.dirname(path) && posix.extname(other) === posix.extname(path),
      );
    const path = paths.find(
      (one) => textFile.test(one) && one.includes('/') && !files.includes(one) && hasSibling(one),
    );
    return path && test ? [{ kind: 'file', name: '', path, asker: test.file }] : [];
  });
}
