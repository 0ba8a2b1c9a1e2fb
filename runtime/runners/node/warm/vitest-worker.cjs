// Runs in a worker of vitest's. After a test file it undoes what the tests did, and leaves a mark if nothing remains.
const { ChildProcess } = require('node:child_process');
const { rmSync, writeFileSync } = require('node:fs');
const { isBuiltin } = require('node:module');
const path = require('node:path');
const { startClock } = require('./clock.cjs');

// A process that a test forks gets this file too, and no variable.
const mayBeKept = Boolean(process.env.CLOSED_LOOP_KEEP);
delete process.env.CLOSED_LOOP_KEEP;

const vitestItself = /[\\/]node_modules[\\/](vitest|@vitest[\\/][\w-]+)[\\/]dist[\\/]/;
let folder, state, required;

module.exports = { beforeTestFile };

if (mayBeKept) {
  const { removeAllListeners } = process;
  // Version 4 stops listening when it is told to stop.
  process.removeAllListeners = (...names) =>
    names[0] === 'message' ? process : removeAllListeners.apply(process, names);
}

function beforeTestFile(marks) {
  if (!folder) markPrograms();
  folder = marks;
  const { config, environment, onCleanup } = globalThis.__vitest_worker__;
  const isIsolated = config.poolOptions?.forks?.isolate ?? config.isolate;
  if (mayBeKept && !state && isIsolated && environment.name === 'node') {
    const SharedState = require('./shared-state.cjs');
    state = new SharedState();
    state.watchGlobals();
    required = Object.keys(require.cache).length;
    onCleanup?.(clean);
  }
  startClock(folder);
}

function markPrograms() {
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    const result = spawn.call(this, options);
    const mark = path.join(folder, `running-${this.pid}`);
    if (this.pid) writeFileSync(mark, '');
    this.once('exit', () => rmSync(mark, { force: true }));
    return result;
  };
}

async function clean() {
  const { evaluatedModules, moduleCache } = globalThis.__vitest_worker__;
  const modules = [...(evaluatedModules?.idToModuleMap ?? moduleCache)];
  // Node.js never forgets what it has loaded itself, such as a package, nor the state in it.
  if (!state || !modules.every(isForgettable) || Object.keys(require.cache).length !== required) return;
  const { vi } = globalThis.__vitest_index__;
  vi.useRealTimers().unstubAllGlobals().unstubAllEnvs();
  if (await state.restore()) return;
  state = undefined;
  if (evaluatedModules) for (const [, module] of modules) evaluatedModules.invalidateModule(module);
  else moduleCache.clear();
  writeFileSync(path.join(folder, `clean-${process.pid}`), '');
}

function isForgettable([id, module]) {
  const isCompiled = (module.meta ?? module).code !== undefined;
  return isCompiled || !module.exports || isBuiltin(id) || id.startsWith('mock:') || vitestItself.test(id);
}
