import { subjectOf, type Stall } from '../../runners/stall.js';
import type { TestRun } from '../../runners/test-run.js';
import { shortened } from '../../workspace/wording.js';
import type { Scene } from './scene.js';

const longestCode = 80;
/** The way from a test to its loop. More are a recursion. */
const mostFrames = 12;

/** The run, with its hang told as a failure. It holds no time, which would differ from prompt to prompt. */
export function withHangTold(run: TestRun, stall: Stall, scene: Scene): TestRun {
  const frames = scene.frames
    .slice(0, mostFrames)
    .map(({ file, line, name }) => `    at ${name || '?'} (${file}:${line})`);
  // Python's stacks are read from the outside in.
  if (scene.frames[0]?.file.endsWith('.py')) frames.reverse();
  const failure = [`${subjectOf(stall)} does not end${whereOf(stall, scene)}`, ...frames].join('\n');
  return {
    ...run,
    tests: run.tests.map((test) => (test.isHung ? { ...test, failure } : test)),
    loadErrors: run.loadErrors.map((error) => (error.isHung ? { ...error, message: failure } : error)),
    output: run.evidence === 'exit-code' ? failure : run.output,
  };
}

function whereOf({ frames }: Stall, { doing, code }: Scene): string {
  if (!code) return '.';
  const quoted = `\`${shortened(code, longestCode)}\``;
  if (frames.length === 0) return ` since the change to ${quoted}`;
  return `: it ${{ spins: 'spins in', waits: 'waits at', works: 'runs on in', sleeps: 'waits at' }[doing]} ${quoted}`;
}
