import assert from 'node:assert/strict';
import path from 'node:path';
import { Linter } from 'eslint';
import tseslint from 'typescript-eslint';
import { importRule } from '../../scripts/import-rule.mjs';
import { makeFolder, writeFiles } from '../support/repository.js';

const layers = [['main.ts'], ['fix', 'session'], ['base']];

/** What the rule says of the first file. */
function lint(files: Record<string, string>) {
  const root = makeFolder();
  writeFiles(root, files);
  const [[file, text]] = Object.entries(files);
  const config = {
    files: ['**/*.ts'],
    languageOptions: { parser: tseslint.parser },
    plugins: { local: { rules: { imports: importRule } } },
    rules: { 'local/imports': ['error', { root, layers }] },
  };
  const messages = new Linter({ cwd: root }).verify(text, config, path.join(root, file));
  return messages.map(({ line, message }) => `${line}: ${message}`);
}

describe('the rule on imports', () => {
  it('passes imports that point down, also where two ways meet', () => {
    const files = {
      'main.ts': "import './fix/a.js';\nimport './base/b.js';\nimport 'node:fs';",
      'fix/a.ts': "import '../base/b.js';",
      'base/b.ts': "// import '../main.js';",
    };
    assert.deepEqual(lint(files), []);
  });

  const forms = [
    (file) => `import { a } from '${file}';`,
    (file) => `import type { A } from '${file}';`,
    (file) => `export { a } from '${file}';`,
    (file) => `export const load = () => import('${file}');`,
    (file) => `export type B = import('${file}').A;`,
  ];
  for (const form of forms) {
    it(`fails on a circle, and on a way up, through ${form('…')}`, () => {
      const circle = { 'fix/a.ts': `\n${form('./b.js')}`, 'fix/b.ts': form('./c.js'), 'fix/c.ts': form('./a.js') };
      assert.deepEqual(lint(circle), ['2: This import closes a circle: fix/a.ts → fix/b.ts → fix/c.ts → fix/a.ts.']);
      assert.match(lint({ 'base/a.ts': form('../fix/b.js') }).join(), /^1: base may not import fix:/);
    });
  }

  it('fails on a neighbour in the same layer, and on a folder with no layer', () => {
    assert.match(lint({ 'fix/a.ts': "import '../session/b.js';" }).join(), /fix may not import session/);
    assert.match(lint({ 'other/a.ts': '' }).join(), /other has no layer/);
  });
});
