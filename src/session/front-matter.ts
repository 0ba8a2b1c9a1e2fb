import { lineAt } from '../workspace/text.js';
import { FileFault } from '../workspace/user-error.js';
import { limits } from './records.js';

export interface FrontMatter {
  /** By lower-case key. Lines count from the top of the text. */
  values: Map<string, { texts: string[]; line: number }>;
  /** How many lines it takes, with its fences. */
  lineCount: number;
}

/** A rule at the top of a page is no front matter: a key or a comment must follow it. */
const openingFence = /^\s*---[ \t]*\n(?=\s*(?:#.*\n\s*)*(?:["']?[\w-][\w -]*["']?[ \t]*:|---)|[a-z])/;
/** Room for comments before the first key, and a bound on that pattern's backtracking. */
const openingWithinCharacters = 4096;

export async function readFrontMatter(text: string, path: string): Promise<FrontMatter> {
  const values: FrontMatter['values'] = new Map();
  const opening = openingFence.exec(text.slice(0, openingWithinCharacters));
  if (!opening) return { values, lineCount: 0 };
  const firstLine = opening[0].split('\n').length - 1;
  const rest = text.slice(opening[0].length);
  const end = rest.search(/^(---|\.\.\.)[ \t]*$/m);
  const fault = (problem: string, line = firstLine): Error =>
    new FileFault({ path, line }, `the front matter ${problem}`, 'bad-front-matter');
  if (end < 0) throw fault('is never closed. End it with a line of ---.');
  if (end > limits.frontMatterCharacters)
    throw fault(`is over the limit of ${limits.frontMatterCharacters / 1024} KB. Shorten it.`);
  // Backlog.md writes and reads `assignee: @name`, which YAML reserves.
  const source = rest.slice(0, end).replace(/^([ \t]*(?:\w+:|-)[ \t]+)(@[\w.-]+|\[@[\w@., -]+\])[ \t]*$/gm, '$1"$2"');
  const lineOf = (offset: number): number => firstLine + lineAt(source, offset);
  const lineCount = lineOf(source.length);
  const tooDeep = offsetPastNesting(source);
  if (tooDeep >= 0) throw fault(`nests past the limit of ${limits.nesting} levels. Flatten it.`, lineOf(tooDeep));

  // The library is CommonJS, and a bundle gives a dynamic import of that only its default export.
  const { parseDocument, isMap, isScalar, isSeq } = (await import('yaml')).default;
  const document = parseDocument(source, { schema: 'failsafe', prettyErrors: false });
  const [error] = document.errors;
  if (error)
    throw fault(`is not valid YAML (${error.message}). Mend that line.`, Math.min(lineOf(error.pos[0]), lineCount - 1));
  for (const { key, value } of isMap(document.contents) ? document.contents.items : []) {
    if (!isScalar(key)) continue;
    const items: unknown[] = isSeq(value) ? value.items : [value];
    const texts = items.filter(isScalar).map((item) => String(item.value ?? ''));
    values.set(String(key.value).toLowerCase(), { texts, line: lineOf(key.range[0]) });
  }
  return { values, lineCount };
}

function offsetPastNesting(source: string): number {
  let depth = 0;
  for (const bracket of source.matchAll(/[[\]{}]/g)) {
    depth = '[{'.includes(bracket[0]) ? depth + 1 : Math.max(0, depth - 1);
    if (depth > limits.nesting) return bracket.index;
  }
  const deepIndent = `^(?: {${limits.nesting * limits.spacesPerLevel}} *\\S| *(?:[-?] +){${limits.nesting}})`;
  return source.search(new RegExp(deepIndent, 'm'));
}
