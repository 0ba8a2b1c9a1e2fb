import { parse, type ParseError } from 'jsonc-parser';
import { errorRows, withTree, type SyntaxNode } from '../../../../patch/syntax.js';
import { lineAt } from '../../../../workspace/text.js';
import type { SourceFile } from '../../../codebase.js';
import { changedRows } from '../../work.js';
import type { ErrorLeads, ErrorReader, Mend } from '../mend.js';
import { restoreAsync } from './lost-async.js';
import { findEdits } from './search.js';
import { tokensOf } from './tokens.js';

/** The line in which a compiler says that it could not parse. */
const complaint = new RegExp(
  [
    /\b(Syntax|Indentation|Tab|JSONDecode|Parse)Error\b|PARSE_ERROR|Parse failure|Failed to parse|invalid JS syntax/,
    /:\d+:\d+: ERROR: |\bTS1\d{3}\b/,
    /\.go:\d+:\d+: (syntax error|expected |missing '|newline in |.* not terminated)/,
    /\.java:[\d:]+ error: (.* expected$|illegal start|reached end of file|unclosed |not a statement|'else' without)/,
    /^error(\[E07(58|6[2356])\])?: (?!could not compile|cannot find|test failed)/,
  ]
    .map(({ source }) => source)
    .join('|'),
);
/** Where an error names no file, each changed one costs a parse. */
const mostFiles = 20;
const longestMessage = 300;

/** Mends a file that does not parse, by one small edit. */
export const readSyntaxError: ErrorReader = async (leads) => {
  const { failures, codebase, work, protection } = leads;
  const complaintsOf = (text: string): string[] =>
    text.split('\n').flatMap((line) => (complaint.test(line.slice(0, longestMessage)) ? line : []));
  const failure = failures.find(({ text }) => complaintsOf(text).length > 0);
  if (!failure) return [];
  const [message = ''] = complaintsOf(failure.text);
  const [innermost] = failure.frames;
  const paths = new Set([...failure.frames.slice(0, 1), ...work, ...failure.frames].map(({ path }) => path));
  for (const path of [...paths].slice(0, mostFiles)) {
    const file = protection.reasonFor(path) ? undefined : await codebase.file(path);
    const mends = file ? await mendsOf(file, path === innermost?.path ? innermost.row : undefined, message, leads) : [];
    if (mends.length > 0) return mends;
  }
  return [];
};

async function mendsOf(file: SourceFile, row: number | undefined, message: string, leads: ErrorLeads): Promise<Mend[]> {
  const { path, text, lines, language } = file;
  if (!language && !(path.endsWith('.json') && /json/i.test(message))) return [];
  const faultyRows = (code: string): Promise<number[]> =>
    language ? withTree(language, code, errorRows) : Promise.resolve(jsonErrorRows(code));
  const lostAsync = await restoreAsync(file, message);
  if (lostAsync) return [lostAsync];
  const named = row === undefined ? (await faultyRows(text)).slice(0, 1) : [row];
  if (named.length === 0) return [];

  const { old = '', hunks = [] } = leads.work.find((changed) => changed.path === path) ?? {};
  const before = old.split('\n');
  const oldLines = hunks.flatMap(({ start, end }) => before.slice(start, end));
  const family = language?.family ?? 'javascript';
  const keywords = language ? await withTree(language, '', keywordsOf) : ['true', 'false', 'null'];
  const edits = await findEdits(
    { family, lines, tokens: tokensOf(text, family), keywords },
    { message, named, changed: changedRows(leads.work, path), oldLines },
    async (code) => (await faultyRows(code)).length === 0,
  );
  return edits.map(({ rows, row: slip, why, cost }) => ({
    texts: new Map([[path, lines.flatMap((line, at) => rows.get(at) ?? line).join('\n')]]),
    why,
    at: { path, row: slip },
    cost: edits.length === 1 ? 1 : 2 + cost - (edits[0]?.cost ?? 0),
  }));
}

function keywordsOf({ tree: { language } }: SyntaxNode): string[] {
  const words = new Set(language.types.filter((type) => /^[a-z]{2,}$/.test(type)));
  return [...words].filter((word) => language.idForNodeType(word, false));
}

function jsonErrorRows(text: string): number[] {
  const errors: ParseError[] = [];
  parse(text, errors, { disallowComments: true });
  return errors.map(({ offset }) => lineAt(text, offset) - 1);
}
