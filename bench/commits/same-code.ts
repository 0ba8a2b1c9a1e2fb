import { readBindings } from '../../src/patch/bindings.js';
import { codeKey, codeLines } from '../../src/patch/code-lines.js';
import { languageOf } from '../../src/patch/languages.js';
import { withTree } from '../../src/patch/syntax.js';

/** Whether two versions of a file differ only in spacing, comments, quotes, or the order and place of their imports. */
export async function isSameCode(path: string, one: string, other: string): Promise<boolean> {
  return (await essenceOf(path, one)) === (await essenceOf(path, other));
}

async function essenceOf(path: string, text: string): Promise<string> {
  const language = languageOf(path);
  if (!language) return text.replace(/\s+/g, ' ').trim();
  const imports = await withTree(language, text, (root) => readBindings(root, text, language));
  let rest = text;
  for (const { start, end } of imports.map(({ statement }) => statement))
    rest =
      rest.slice(0, start) + rest.slice(start, end).replace(/./g, (one) => ' '.repeat(one.length)) + rest.slice(end);

  const words: string[] = [];
  let lastDepth = '0';
  for (const line of await codeLines(path, rest, 0, rest.split('\n').length)) {
    const [depth, ...tokens] = codeKey(line, language).split('\0');
    if (tokens.length === 0) continue;
    if (language.family === 'python' && depth !== lastDepth) words.push(`\n${depth}`);
    words.push(...tokens);
    lastDepth = depth;
  }
  const imported = new Set(imports.map(({ key }) => key.replaceAll(' ', '')));
  return JSON.stringify([[...imported].sort(), words]);
}
