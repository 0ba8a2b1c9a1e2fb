import { diffArrays } from 'diff';

/** A file's text before and after something changed it. */
export type Change = [before: string, after: string];

const assertion = /\b(assert\w*|expect|raises|warns|fail|[tb]\.(Error|Fatal|Fail)\w*)\b/g;
const commentOrImport = /^\s*(#|\/\/|\/?\*|import\b|from \S+ import\b)/;

/** Whether each line that `part` adds or removes is one that `whole` adds or removes, but for spacing and quotes. */
export function isPartOf(part: Change, whole: Change): boolean {
  const all = changedLines(whole);
  return [...changedLines(part)].every((line) => all.has(line));
}

export function countAssertions(text: string): number {
  const code = text.split('\n').filter((line) => !commentOrImport.test(line));
  return code.join('\n').match(assertion)?.length ?? 0;
}

function changedLines([before, after]: Change): Set<string> {
  const changes = diffArrays(linesOf(before), linesOf(after)).filter(({ added, removed }) => added || removed);
  return new Set(changes.flatMap(({ added, value }) => value.map((line) => `${added ? '+' : '-'}${line}`)));
}

function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.replace(/\s+/g, '').replaceAll("'", '"'))
    .filter(Boolean);
}
