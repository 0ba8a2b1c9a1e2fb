import type { CodeLine } from '../../patch/code-lines.js';
import { plainCode, sizeOf, type LineEdit } from '../../patch/line-edit.js';
import type { Hunk } from '../../patch/line-hunks.js';
import { listSome } from '../../workspace/wording.js';
import type { Failure } from '../failure.js';
import type { Note } from '../result.js';
import { isTelling, literalsIn, literalsOfTest, resultsIn } from './literals.js';
import type { PatchedFile } from './patched-file.js';

/** Enough of the test's values to show the likeness. */
const mostEchoesListed = 4;
/** Code is gutted where less than this share of it is left. Tidying keeps more. */
const guttedShare = 0.25;
const comparison = /(^| )(===?|!==?|in|is|case)( |\(|\[|$)|\.(includes|has|equals|startsWith|startswith)\(/;

/** Signs, read with no model, that a green patch only fits the tests. Any of them sends the search on for a better one. */
export async function findRisks(files: readonly PatchedFile[], failures: readonly Failure[]): Promise<Note[]> {
  const literals = new Set((await Promise.all(failures.map(literalsOfTest))).flat());
  const editsTheTest = ({ path, edit }: PatchedFile): boolean =>
    failures.some(
      ({ test }) =>
        test?.file.path === path && edit.removed.some(({ row }) => row >= test.startRow && row <= test.endRow),
    );
  return files
    .filter((file) => !editsTheTest(file))
    .flatMap((file) => [fitted(file, literals), swallows(file), deletes(file)])
    .filter((note) => note !== undefined);
}

function fitted({ path, edit }: PatchedFile, ofTests: Set<string>): Note | undefined {
  const old = new Set(literalsIn(edit.removed));
  const echoes = (lines: CodeLine[]): string[] =>
    [...new Set(literalsIn(lines))].filter((literal) => ofTests.has(literal) && !old.has(literal));
  const compares = edit.added.filter((line) => {
    const code = plainCode([line], { strings: false }).replace(/\bfor\b.*? in\b/g, '');
    const isMatchArm = path.endsWith('.rs') && code.includes('=>');
    return isMatchArm || comparison.test(code);
  });
  const all = echoes(edit.added);
  const results = resultsIn(edit.added).filter((literal) => ofTests.has(literal));
  const isMapping = results.some((result) => echoes(compares).some((input) => input !== result));
  const addsCase =
    echoes(compares).length > 0 && (all.some(isTelling) || isMapping) && sizeOf(edit.added) > sizeOf(edit.removed);
  const hardCodes =
    resultsIn(edit.removed).length === 0 && results.some((result) => isTelling(result) && !old.has(result));
  // One of the test's values can be a coincidence.
  const isFitted = addsCase || hardCodes || all.filter(isTelling).length >= 2;
  if (!isFitted) return undefined;
  const message = `It looks fitted to the test: ${path} now repeats the test's own ${listSome(all, mostEchoesListed)}.`;
  return { kind: 'fitted', message };
}

function swallows({ path, edit }: PatchedFile): Note | undefined {
  const [before, after] = [plainCode(edit.removed, { strings: false }), plainCode(edit.added, { strings: false })];
  const gain = (pattern: RegExp): number => (after.match(pattern)?.length ?? 0) - (before.match(pattern)?.length ?? 0);
  const grows = (pattern: RegExp): boolean => gain(pattern) > 0;
  const shrinks = (pattern: RegExp): boolean => gain(pattern) < 0;
  const catches =
    grows(/\b(except|catch|recover|suppress|unwrap_or_default)\b/g) || grows(/\bexcept (:|(Base)?Exception\b)/g);
  const dropsErr =
    shrinks(/\berr\b/g) && grows(/[,=] nil\b|\breturn nil\b|\b_ :?=/g) && !/\berrors?\.|Errorf/.test(after);
  const dropsQuestionMark = shrinks(/\?/g) && grows(/\.(unwrap_or\w*|ok)\(/g);
  const dropsResult = (path.endsWith('.go') && dropsErr) || (path.endsWith('.rs') && dropsQuestionMark);
  if (!(catches || dropsResult) || /\b(raise|throw|panic)\b/.test(after)) return undefined;
  return { kind: 'swallows-error', message: `It catches an error in ${path} and does not pass it on.` };
}

function deletes({ path, edit }: PatchedFile): Note | undefined {
  const moved = new Set(edit.added.map((line) => plainCode([line])));
  const isStatement = (line: CodeLine): boolean =>
    line.tokens.some((token) => token.kind !== 'sign' && token.text !== 'pass');
  const guts = ({ start, end, newStart, newEnd }: Hunk): boolean => {
    const removed = edit.before.slice(start, end).filter((line) => isStatement(line) && !moved.has(plainCode([line])));
    const added = edit.after.slice(newStart, newEnd).filter(isStatement);
    return removed.length > added.length && sizeOf(added) < guttedShare * sizeOf(removed);
  };
  const shrinks = sizeOf(edit.added) < sizeOf(edit.removed);
  if (!(shrinks && edit.hunks.some(guts)) && !stopsRaising(path, edit)) return undefined;
  const message = `It removes code from ${path} that no test seems to need: check that nothing else does.`;
  return { kind: 'deletes-behaviour', message };
}

/** Go and Rust return their errors, and a promise rejects with its own. */
function stopsRaising(path: string, { removed, added }: LineEdit): boolean {
  const [before, after] = [plainCode(removed, { strings: false }), plainCode(added, { strings: false })];
  const raises = /\b(raise|throw|panic|assert|bail|Err[A-Z]\w*)\b|\b(Errorf|errors\.New|Err|reject)\(/;
  const passesOn = (path.endsWith('.go') && /\berr\b/.test(after)) || (path.endsWith('.rs') && after.includes('?'));
  return raises.test(before) && !raises.test(after) && !passesOn;
}
