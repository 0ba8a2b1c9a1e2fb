import type { IsTest } from '../../runners/test-files/test-files.js';
import { shortened } from '../../workspace/wording.js';
import { namedError } from '../condense.js';
import type { Failure } from '../failure.js';
import type { Frame } from '../locate/trace.js';

/** A failure in one line, and the innermost place in the project that it names. */
export interface ErrorLine {
  text: string;
  at?: Frame;
}

/** As much as a row of a view or a line of a terminal holds. */
const longestText = 200;
/** How the runners start the line that names an error, the surest first. */
const openings = [
  namedError,
  /^(E\s+\S|panic: |error(\[\w+\])?: |Error:\s)/,
  // Go prints a test's log in the same way as its complaints.
  /^\S+\.go:\d+: .*\b(got|want|expect|error|fail|should)/i,
  /^\S+\.\w+:\d+(:\d+)?: (?!in \S+$)\S/,
];
/** Lines that only say where, or whose turn it was. */
const aside = /^(at |[-=]{3} |[─━]{3}|# |thread '.*panicked at |note: |Traceback |File "|ERRORS:$|[|^~\s]*$)/;
const values = /^((expected|received|actual|left|right)\b[\w ]*:|[-+] ?[^-+\s])/i;
/** What was expected, and what came. */
const mostValues = 2;

/** That of the first failure that the source itself raised, since an assertion says less. Or else that of the first. */
export function chiefError(failures: readonly Failure[], isTest: IsTest): ErrorLine {
  const chief = failures.find(({ frames: [innermost] }) => innermost && !isTest(innermost.path)) ?? failures[0];
  if (!chief) return { text: 'The test command fails' };
  const { frames, test, text } = chief;
  const said = errorText(text);
  const ownLine = text.split('\n').find((line) => /^\s*\S+\.go:\d+: /.test(line) && line.includes(said));
  const own = frames.find(({ row }) => ownLine?.includes(`.go:${row + 1}: `));
  return { text: said, at: own ?? frames[0] ?? (test && { path: test.file.path, row: test.startRow }) };
}

export function errorText(failure: string): string {
  const lines = failure
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => !aside.test(line));
  // Python prints the error that ended the test last, after any that was being handled.
  const isChained = /^(During handling|The above exception|ImportError: Failed to import test)/m.test(failure);
  const indexOf = (opening: RegExp): number => lines[isChained ? 'findLastIndex' : 'findIndex']((l) => opening.test(l));
  const index = openings.map(indexOf).find((found) => found >= 0) ?? 0;
  const head = (lines[index] ?? 'The test fails').replace(/^E\s+|^\S+\.\w+:\d+(:\d+)?: /, '');
  const rest = lines.slice(index + 1);
  const told = rest
    .filter((line) => values.test(line) && !/^[-+] (expected|actual|received)/i.test(line))
    .slice(0, mostValues);
  const [isOpen, details] = [head.endsWith(':'), told.join('; ')];
  const text = isOpen ? `${head} ${details || (rest[0] ?? '')}` : [head, ...told].join('; ');
  return shortened(text.replace(/\s+/g, ' ').trim(), longestText);
}
