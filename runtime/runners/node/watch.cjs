// Says what a process that runs tests is busy with, for src/runners/reports/live-report.ts. An endless loop blocks
// its thread, so watch-thread.cjs takes over whenever the beat that is set here stops.
const { createHook } = require('node:async_hooks');
const { openSync, readFileSync, writeSync } = require('node:fs');
const path = require('node:path');
const { threadId, Worker } = require('node:worker_threads');

// Tests replace these with mocks.
const { stringify } = JSON;
const now = performance.now.bind(performance);

const runnerWorker =
  /\/(jest-worker\/build\/.*processChild|tinypool\/dist\/.*process|vitest\/dist\/workers\/\w+)\.m?js$/;
const runsTestsItself =
  /\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test|mocha\/(bin\/_?mocha|lib\/cli\/cli))(\.js)?$/;
const beatMs = 100;

module.exports = { attach };

/** `isReporting` is false in a process that a runner or a test has started. */
function attach(program, isReporting) {
  // A thread has no program yet.
  const isWorker = threadId === 0 ? runnerWorker.test(program) : Boolean(process.env.VITEST);
  const isScript = threadId === 0 && !program.includes('/node_modules/') && !process.execArgv.includes('--test');
  if (!isWorker && !(isReporting && (isScript || runsTestsItself.test(program)))) return;
  const { folder, sampleMs, valuesAfterMs } = JSON.parse(process.env.CLOSED_LOOP_WATCH);
  const fileOf = (kind) => path.join(folder, `${process.pid}-${threadId}-${kind}.stacks`);
  const beats = new Int32Array(new SharedArrayBuffer(4));
  const onBeat = isScript && usesNodeTest(program) ? followNodeTest(program, fileOf('waiting')) : undefined;
  const beat = () => {
    Atomics.add(beats, 0, 1);
    onBeat?.();
  };
  setInterval(beat, beatMs).unref();
  const workerData = { file: fileOf('blocked'), beats, sampleMs, valuesAfterMs, threadId };
  const options = { workerData, execArgv: [], env: {}, stdout: true, stderr: true };
  try {
    new Worker(path.join(__dirname, 'watch-thread.cjs'), options).on('error', () => undefined).unref();
  } catch {
    // Node's permission model may refuse a thread. The tests then run unwatched.
  }
}

function usesNodeTest(program) {
  try {
    return Boolean(process.env.NODE_TEST_CONTEXT) || readFileSync(program, 'utf8').includes('node:test');
  } catch {
    return false;
  }
}

/** node:test tells of a test only when it has ended, and lets it wait for ever. Its root is the first such resource. */
function followNodeTest(program, file) {
  let root;
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== 'Test') return;
      root = resource;
      hook.disable();
    },
  }).enable();
  const isSuite = (test) => test.constructor.name === 'Suite';
  const runningIn = (test) => {
    const inner = test?.subtests?.find(({ startTime, endTime }) => startTime && !endTime);
    return inner ? [inner, ...runningIn(inner)] : [];
  };
  const describe = () => {
    const chain = runningIn(root);
    const tests = chain.filter((test) => !isSuite(test));
    if (tests.length === 0 || isSuite(chain.at(-1))) return undefined;
    const [titles, names] = [chain, tests.toReversed()].map((list) => list.map(({ name }) => name));
    const declared = chain.at(-1).loc?.file;
    return { runner: 'node:test', file: declared ?? program, titles, names };
  };
  Object.defineProperty(globalThis, Symbol.for('closed-loop.running'), { value: describe });

  const descriptor = openSync(file, 'a');
  let [last, since] = [undefined, now()];
  return () => {
    const test = describe();
    const key = stringify(test);
    if (key === last && !test) return;
    if (key !== last) [last, since] = [key, now()];
    writeSync(descriptor, `${stringify({ test, frames: [], forMs: now() - since })}\n`);
  };
}
