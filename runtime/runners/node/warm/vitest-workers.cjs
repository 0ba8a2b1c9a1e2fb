// To start a worker is most of the cost of a rerun. One that vitest-worker.cjs has found clean is not ended when vitest
// is done with it, and is handed back when vitest asks for a new one.
const childProcess = require('node:child_process');
const { existsSync, readdirSync, rmSync, writeFileSync } = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const path = require('node:path');
const { stopClock } = require('./clock.cjs');
const { folder } = require('./turns.cjs');

const workerHook = path.join(__dirname, 'vitest-worker.cjs');
const workerProgram = /[\\/](vitest[\\/]dist[\\/]workers[\\/]forks|tinypool[\\/]dist[\\/]entry[\\/]process)\.js$/;
/** To look at a worker costs time too, so it stops where one after another was not clean. */
const mostFailuresInRow = 3;

module.exports = { keepWorkers, hasStrays };

/** Whether a program that a test started has outlived its worker. */
function hasStrays() {
  return readdirSync(folder).some((name) => name.startsWith('running-'));
}

function keepWorkers(projects) {
  // It cannot lie beside this file: vitest would load it only once where that is in `node_modules`.
  const setup = path.join(folder, 'setup.js');
  const [file, place] = [workerHook, folder].map((text) => JSON.stringify(text));
  const call = `createRequire(${file})(${file}).beforeTestFile(${place});`;
  writeFileSync(setup, `import { createRequire } from 'node:module';\n${call}\n`);
  for (const { config } of projects) config.setupFiles.unshift(setup);

  const { fork } = childProcess;
  const idle = new Map();
  let failures = 0;

  childProcess.fork = (program, args, options) => {
    if (!workerProgram.test(program)) return fork(program, args, options);
    stopClock(folder);
    const kind = JSON.stringify([options.execArgv, { ...options.env, TINYPOOL_WORKER_ID: undefined }]);
    const worker = idle.get(kind)?.connected ? idle.get(kind) : start(program, args, options);
    idle.delete(kind);
    const listeners = worker.eventNames().map((name) => [name, worker.rawListeners(name)]);
    const mark = path.join(folder, `clean-${worker.pid}`);

    worker.kill = (signal) => {
      delete worker.kill;
      failures = existsSync(mark) ? 0 : failures + 1;
      if (failures > 0 || idle.has(kind)) return worker.kill(signal);
      rmSync(mark);
      for (const listener of worker.rawListeners('exit')) listener.call(worker, 0, null);
      worker.removeAllListeners();
      for (const [name, own] of listeners) for (const listener of own) worker.on(name, listener);
      idle.set(kind, worker);
      return true;
    };
    return worker;
  };
  syncBuiltinESMExports();

  function start(program, args, options) {
    if (failures >= mostFailuresInRow) return fork(program, args, options);
    const execArgv = [...options.execArgv, '--require', workerHook];
    return fork(program, args, { ...options, execArgv, env: { ...options.env, CLOSED_LOOP_KEEP: '1' } });
  }
}
