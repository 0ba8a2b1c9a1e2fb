// The files that src/runners/warm-protocol.ts describes. The server talks to its children in the same way.
// Tests replace these with mocks, so they are taken now.
const { existsSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { setTimeout: delay } = require('node:timers/promises');

const { parse, stringify } = JSON;
const { now } = Date;

/** Candidates come in bursts. Between those, a slower look costs next to nothing. */
const pace = { busyMs: 1, idleMs: 10, idleAfterMs: 1000 };

module.exports = { post, receive, receiveBlocking };

function post(folder, name, message) {
  writeFileSync(join(folder, `${name}.tmp`), stringify(message));
  renameSync(join(folder, `${name}.tmp`), join(folder, `${name}.json`));
}

/** Nothing, if `isOver` comes first. */
async function receive(folder, name, isOver = () => false) {
  for (const start = now(); ; await delay(pauseMs(start))) {
    const wasOver = isOver();
    const message = read(folder, name);
    if (message || wasOver) return message;
  }
}

/** No timer or callback of this thread runs meanwhile. */
function receiveBlocking(folder, name) {
  const never = new Int32Array(new SharedArrayBuffer(4));
  for (const start = now(); ; Atomics.wait(never, 0, 0, pauseMs(start))) {
    const message = read(folder, name);
    if (message) return message;
  }
}

function read(folder, name) {
  const file = join(folder, `${name}.json`);
  return existsSync(file) ? parse(readFileSync(file, 'utf8')) : undefined;
}

function pauseMs(start) {
  return now() - start < pace.idleAfterMs ? pace.busyMs : pace.idleMs;
}
