// While the watched thread is blocked, this one pauses it through the inspector, and writes down its stack and its test.
const { createHash } = require('node:crypto');
const { appendFileSync } = require('node:fs');
const { Session } = require('node:inspector');
const { SourceMap } = require('node:module');
const path = require('node:path');
const { setTimeout: delay } = require('node:timers/promises');
const { fileURLToPath } = require('node:url');
const { workerData } = require('node:worker_threads');

const { file, beats, sampleMs, valuesAfterMs = Infinity, threadId } = workerData;
// Deeper frames are a recursion, and say nothing new.
const mostFrames = 60;
const pollMs = 50;
const digestLength = 8;

void watch();

async function watch() {
  for (;;) {
    const count = Atomics.load(beats, 0);
    const isBlocked = () => Atomics.load(beats, 0) === count;
    await delay(sampleMs);
    if (isBlocked()) await sampleWhile(isBlocked);
  }
}

/** The debugger slows code down, so it stays only as long as the block does. */
async function sampleWhile(isBlocked) {
  const session = new Session();
  session.connectToMainThread();
  const { post, on } = threadId === 0 ? channelOf(session) : await channelToThread(session, isBlocked);
  const scripts = new Map();
  let [last, since] = [undefined, 0];
  on('Debugger.scriptParsed', (script) => scripts.set(script.scriptId, script));
  on('Debugger.paused', async ({ callFrames }) => {
    const own = callFrames.filter(({ location }) => fileOf(scripts.get(location.scriptId)));
    const { callFrameId } = own[0] ?? callFrames[0];
    const expression = `(${runningTest})()`;
    const answer = await post('Debugger.evaluateOnCallFrame', { callFrameId, expression, returnByValue: true });
    const test = answer?.exceptionDetails ? undefined : answer?.result?.value;
    const frames = own.slice(0, mostFrames).map((frame) => placeOf(frame, scripts.get(frame.location.scriptId)));
    const key = JSON.stringify(test ?? frames.at(-1)?.file);
    if (key !== last) [last, since] = [key, performance.now()];
    const forMs = performance.now() - since;
    if (forMs >= valuesAfterMs)
      for (const [at, frame] of frames.entries()) frame.values = await valuesOf(own[at], post);
    void post('Debugger.resume');
    if (isBlocked()) write({ test, frames, forMs });
  });
  void post('Debugger.enable');
  while (isBlocked()) {
    void post('Debugger.pause');
    for (let waited = 0; waited < sampleMs && isBlocked(); waited += pollMs) await delay(pollMs);
  }
  session.disconnect();
  write({ frames: [], forMs: 0 });
}

function channelOf(session) {
  return {
    post: (method, params) =>
      new Promise((resolve) => session.post(method, params, (_error, result) => resolve(result))).catch(() => {}),
    on: (method, listener) => session.on(method, ({ params }) => listener(params)),
  };
}

/** A worker thread is reached through the main one. */
async function channelToThread(session, isBlocked) {
  const main = channelOf(session);
  const waiting = new Map();
  let [sessionId, lastId] = [undefined, 0];
  main.on('NodeWorker.attachedToWorker', (attached) => {
    if (attached.workerInfo.title.startsWith(`[worker ${threadId}]`)) ({ sessionId } = attached);
  });
  main.on('NodeWorker.receivedMessageFromWorker', ({ message }) => {
    const { id, method, params, result } = JSON.parse(message);
    waiting.get(id ?? method)?.(id ? result : params);
  });
  void main.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
  while (!sessionId && isBlocked()) await delay(pollMs);
  return {
    post: (method, params) =>
      new Promise((resolve) => {
        waiting.set(++lastId, resolve);
        const message = JSON.stringify({ id: lastId, method, params });
        void main.post('NodeWorker.sendMessageToWorker', { sessionId, message });
      }),
    on: (method, listener) => waiting.set(method, listener),
  };
}

/** Runs in the paused code, whose globals may be those of jest's own context. mocha's hook reports by itself. */
function runningTest() {
  const titlesOf = (task, outer, isTop) =>
    !task || isTop(task) ? [] : [...titlesOf(task[outer], outer, isTop), task.name];
  const symbol = Object.getOwnPropertySymbols(globalThis).find(
    ({ description }) => description === 'JEST_STATE_SYMBOL',
  );
  const ofJest = symbol && globalThis[symbol].currentlyRunningTest;
  if (ofJest) {
    const { testPath } = globalThis[Symbol.for('$$jest-matchers-object')].state;
    return { runner: 'jest', file: testPath, titles: titlesOf(ofJest, 'parent', (block) => !block.parent) };
  }
  const { current, filepath } = globalThis.__vitest_worker__ ?? {};
  if (current && !current.tasks) {
    return {
      runner: 'vitest',
      file: filepath,
      titles: titlesOf(current, 'suite', (task) => task.filepath || !task.name),
    };
  }
  return globalThis[Symbol.for('closed-loop.running')]?.();
}

/** Digests, as a variable may hold a secret. */
async function valuesOf({ scopeChain }, post) {
  const values = {};
  for (const { object } of scopeChain.filter(({ type }) => type === 'local' || type === 'block').reverse()) {
    const call = { objectId: object.objectId, functionDeclaration: String(primitives), returnByValue: true };
    const answer = await post('Runtime.callFunctionOn', call);
    for (const [name, text] of (!answer?.exceptionDetails && answer?.result?.value) || []) {
      values[name] = createHash('sha256').update(text).digest('base64').slice(0, digestLength);
    }
  }
  return values;
}

/** Runs in the paused code, on a scope. An endless loop makes huge strings and numbers, which must not be copied. */
function primitives() {
  const longestString = 200;
  return Object.entries(Object.getOwnPropertyDescriptors(this)).flatMap(([name, { value }]) => {
    if (typeof value === 'string') return [[name, value.length > longestString ? `${value.length}` : value]];
    if (typeof value === 'bigint') return [[name, `${BigInt.asIntN(64, value)}`]];
    return typeof value === 'number' || typeof value === 'boolean' ? [[name, `${value}`]] : [];
  });
}

function fileOf(script) {
  const name = script?.url.startsWith('file:') ? fileURLToPath(script.url) : (script?.url ?? '');
  return path.isAbsolute(name) && !name.includes('node_modules') && !name.startsWith(__dirname) ? name : undefined;
}

/** Code that a runner has rewritten is never on disk, and carries its map. */
function placeOf({ functionName, location: { lineNumber, columnNumber } }, script) {
  const place = { file: fileOf(script), line: lineNumber + 1, column: columnNumber + 1, name: functionName };
  const encoded = /^data:.*?base64,(.*)/.exec(script.sourceMapURL ?? '')?.[1];
  if (!encoded) return place;
  script.map ??= new SourceMap(JSON.parse(Buffer.from(encoded, 'base64').toString()));
  const { originalLine, originalSource = '' } = script.map.findEntry(lineNumber, columnNumber);
  const isInPlace = originalLine !== undefined && path.basename(originalSource) === path.basename(place.file);
  return isInPlace ? { ...place, line: originalLine + 1 } : place;
}

function write(sample) {
  appendFileSync(file, `${JSON.stringify(sample)}\n`);
}
