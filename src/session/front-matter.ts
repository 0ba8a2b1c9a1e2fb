import { limits } from './records.js';

export interface FrontMatter {
  /** By lower-case key. Lines count from the top of the text. */
  values: Map<string, { texts: string[]; line: number }>;
  /** How many lines it takes, with its fences. */
  lineCount: number;
  problem?: { line: number; message: string };
}

/** A rule at the top of a page is no front matter: a key or a comment must follow it. */
const openingFence = /^\s*---[ \t]*\n(?=\s*(?:#.*\n\s*)*(?:["']?[\w-][\w -]*["']?[ \t]*:|---)|[a-z])/;
/** Room for comments before the first key, and a bound on that pattern's backtracking. */
const openingWithinCharacters = 4096;

export async function readFrontMatter(text: string): Promise<FrontMatter> {
  const values: FrontMatter['values'] = new Map();
  const opening = openingFence.exec(text.slice(0, openingWithinCharacters));
  if (!opening) return { values, lineCount: 0 };
  const firstLine = opening[0].split('\n').length - 1;
  const rest = text.slice(opening[0].length);
  const end = rest.search(/^(---|\.\.\.)[ \t]*$/m);
  const broken = (line: number, message: string, lineCount = 0): FrontMatter => ({
    values,
    lineCount,
    problem: { line, message },
  });
  if (end < 0) return broken(firstLine, 'the front matter is never closed. End it with a line of ---.');
  // Backlog.md writes and reads `assignee: @name`, which YAML reserves.
  const source = rest.slice(0, end).replace(/^([ \t]*(?:\w+:|-)[ \t]+)(@[\w.-]+|\[@[\w@., -]+\])[ \t]*$/gm, '$1"$2"');
  const lineAt = (offset: number): number => firstLine + source.slice(0, offset).split('\n').length;
  const lineCount = lineAt(source.length);
  if (source.length > limits.frontMatterCharacters) {
    return broken(
      firstLine,
      `the front matter is over the limit of ${limits.frontMatterCharacters / 1024} KB. Shorten it.`,
    );
  }
  const tooDeep = offsetPastNesting(source);
  if (tooDeep >= 0)
    return broken(lineAt(tooDeep), `the front matter nests past the limit of ${limits.nesting} levels. Flatten it.`);

  // The library is CommonJS, and a bundle gives a dynamic import of that only its default export.
  const { parseDocument, isMap, isScalar, isSeq } = (await import('yaml')).default;
  const document = parseDocument(source, { schema: 'failsafe', prettyErrors: false });
  const [error] = document.errors;
  if (error) {
    const line = Math.min(lineAt(error.pos[0]), lineCount - 1);
    return broken(line, `the front matter is not valid YAML (${error.message}). Mend that line.`, lineCount);
  }
  for (const { key, value } of isMap(document.contents) ? document.contents.items : []) {
    if (!isScalar(key)) continue;
    const texts = (isSeq(value) ? value.items : [value]).flatMap((item) =>
      isScalar(item) ? String(item.value ?? '') : [],
    );
    values.set(String(key.value).toLowerCase(), { texts, line: lineAt(key.range[0]) });
  }
  return { values, lineCount };
}

function offsetPastNesting(source: string): number {
  let depth = 0;
  for (const bracket of source.matchAll(/[[\]{}]/g)) {
    depth = '[{'.includes(bracket[0]) ? depth + 1 : Math.max(0, depth - 1);
    if (depth > limits.nesting) return bracket.index;
  }
  return source.search(
    new RegExp(`^(?: {${limits.nesting * limits.spacesPerLevel}} *\\S| *(?:[-?] +){${limits.nesting}})`, 'm'),
  );
}
