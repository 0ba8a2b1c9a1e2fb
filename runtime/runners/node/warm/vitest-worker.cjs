// Runs in a worker of vitest's. After a test file it undoes what the tests did, and leaves a mark if nothing remains.
const { writeFileSync } = require('node:fs');
const { isBuiltin } = require('node:module');
const path = require('node:path');
const { startClock } = require('./clock.cjs');

// A process that a test forks gets this file too, and no variable.
const { folder, mayBeKept } = JSON.parse(process.env.CLOSED_LOOP_WORKER ?? '{}');
delete process.env.CLOSED_LOOP_WORKER;

const vitestItself = /[\\/]node_modules[\\/](vitest|@vitest[\\/][\w-]+)[\\/]dist[\\/]/;
let state, required;

if (folder) {
  const { removeAllListeners } = process;
  // Version 4 stops listening when it is told to stop.
  process.removeAllListeners = (...names) =>
    names[0] === 'message' ? process : removeAllListeners.apply(process, names);
  process[Symbol.for('closed-loop.test-file')] = beforeTestFile;
}

function beforeTestFile() {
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
