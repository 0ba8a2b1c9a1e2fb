import { isRed, type LoadError, type TestResult, type TestRun } from '../../runners/test-run.js';

/** How each red part of a run fell, by test id. What has no id, such as a load error, stands under the empty one. */
export type Signature = Map<string, { status: string; text: string }>;

const saysMissing =
  /ENOENT|no such file|cannot find|can't (find|open)|not found|not ?exist|no module named|could(n't| not) (find|open|read|resolve)|failed to (load|resolve|read|open)|unable to (open|find|resolve)|no matching files|FileNotFound/i;
/** Addresses, durations, and the random names of temp files. */
const noise =
  /0x[0-9a-f]+|\d+(\.\d+)? ?m?s\b|duration_ms:? [\d.]+|\/tmp\/[^\s'":]+|goroutine \d+|thread '.*' \(\d+\)/gi;
/** Some patterns are slow on a very long line, and no message that we look for is one. */
const longestLine = 2000;
/** Hundreds of tests that lack one file all say the same. */
const mostMissingLines = 50;

/** What did not load, and the red tests in the same form. */
export function complaintsOf(run: TestRun): LoadError[] {
  const red = [...run.tests.filter(isRed), ...(run.types?.errors ?? [])].map(({ file, failure }) => ({
    file,
    message: failure ?? '',
  }));
  const failures = [...run.loadErrors, ...red];
  // A passing test may print anything, so the whole output counts only when nothing better is known.
  return failures.some(({ message }) => message.includes('\n')) ? failures : [...failures, { message: run.output }];
}

export function linesOf(text: string): string[] {
  return text.split('\n').filter((line) => line.length < longestLine);
}

/** The lines which say that something is missing. */
export function missingLines(run: TestRun): string {
  const lines = complaintsOf(run).flatMap(({ message }) => linesOf(message).filter((line) => saysMissing.test(line)));
  return lines.slice(0, mostMissingLines).join('\n');
}

export function signatureOf(run: TestRun, tests: readonly TestResult[]): Signature {
  const calm = (text = ''): string => text.replace(noise, '');
  const results = new Map(run.tests.map((test) => [test.id, test]));
  const signature: Signature = new Map(
    tests.map(({ id }) => [id, { status: results.get(id)?.status ?? 'absent', text: calm(results.get(id)?.failure) }]),
  );
  const typeErrors = tests.length === 0 ? (run.types?.errors ?? []) : [];
  const errors = [...run.loadErrors.map(({ message }) => message), ...typeErrors.map(({ id }) => id)].sort();
  // Skipped tests that run alone have another exit code than the run that they came from.
  const isFailed = tests.some(({ status }) => status === 'skipped') ? '' : run.exitCode !== 0;
  const status = `${isFailed} ${errors.length}`;
  return signature.set('', { status, text: calm(run.evidence === 'exit-code' ? run.output : errors.join('\n')) });
}

/** Whether `other` differs from `first` in something that `first` and its repeat `second` agree on. */
export function differs(other: Signature, first: Signature, second = first): boolean {
  return [...first].some(([id, { status, text }]) => {
    const [repeat, changed] = [second.get(id), other.get(id)];
    if (status !== repeat?.status) return false;
    return status !== changed?.status || (text === repeat.text && text !== changed.text);
  });
}
