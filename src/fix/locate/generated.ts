import { lineCommentOf } from '../../patch/languages.js';
import type { SourceFile } from '../codebase.js';

/** A generator signs its work in the first comments. */
const headerRows = 12;
const signature =
  /^\s*(#|\/\/|\/?\*|--|""").*(@generated\b|\bgenerated\b.*\bdo not (edit|modify)|\b(file|code) (is|was) (auto-?|automatically )generated)|^\s*(#|\/\/|\/?\*+)\s*(auto-?|automatically )generated (by|from|file)\b/im;
/** A person may write a line this long for data, but not with so many statements in it. */
const minifiedLine = { chars: 500, statements: 10 };

/** Whether a program wrote the file, so that its fault lies in another and nobody could read a patch to it. */
export function isGenerated({ path, text, lines }: Pick<SourceFile, 'path' | 'text' | 'lines'>): boolean {
  if (lineCommentOf(path) === undefined) return false;
  if (/[.-]min\.\w+$/.test(path) || /^\/\/# sourceMappingURL=/m.test(text)) return true;
  if (signature.test(lines.slice(0, headerRows).join('\n'))) return true;
  const minified = lines.filter(
    (line) =>
      line.length > minifiedLine.chars && line.split(/\b(?:return|function)\b/).length > minifiedLine.statements,
  );
  return 2 * minified.join('').length > text.length;
}
