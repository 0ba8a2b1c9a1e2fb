// mocha runs tests in its own process. A rerun is clean where Node.js can forget all that they have loaded: CommonJS.
const Module = require('node:module');
const path = require('node:path');
const { isModuleNamespaceObject } = require('node:util').types;
const { request } = require('../report.cjs');
const { offTheClock, startClock } = require('./clock.cjs');
const SharedState = require('./shared-state.cjs');
const { folder, scriptsInProcess, takeTurns } = require('./turns.cjs');

const knownVersions = /^(6|7|8|9|10|11)\./;
/** Lines of a comment name types in the same way. */
const dynamicImport = /^(?!\s*(\/?\*|\/\/)).*\bimport\s*\(/m;
const globalsAtStart = new Set(Object.keys(globalThis));

module.exports = { keepWarm };

/** To be called before `mocha` loads its test files. Gives what is to be awaited when its run is over. */
function keepWarm(mocha) {
  const options = { ...mocha.options };
  const files = mocha.files.map((file) => path.resolve(file));
  const loaded = new Set();
  let doubt = doubtOf(mocha);
  let held, state;
  if (!doubt) {
    // A transpiler loads most of itself with its first file, and that part is to stay.
    files.forEach(transpile);
    held = scriptsInProcess();
    noteLoads();
    state = new SharedState();
    state.watchGlobals();
    for (const table of [require.cache, require.extensions, Module._pathCache]) state.watch(table, 0);
  }

  function noteLoads() {
    const { load, _compile: compile, require: requireFrom } = Module.prototype;
    Module.prototype.load = function (file) {
      loaded.add(file);
      offTheClock(folder, () => load.call(this, file));
      if (isModuleNamespaceObject(this.exports)) doubt ??= 'it loads ES modules';
    };
    Module.prototype._compile = function (code, ...rest) {
      if (dynamicImport.test(code)) doubt ??= 'it loads ES modules';
      startClock(folder);
      return compile.call(this, code, ...rest);
    };
    Module.prototype.require = function (name) {
      const exported = requireFrom.call(this, name);
      const file = loaded.has(this.filename) && Module._resolveFilename(name, this);
      if (held.has(file) && isOwn(file)) doubt ??= 'the set-up shares a module with the tests';
      else if (held.has(file)) state.watch(exported);
      return exported;
    };
  }

  async function run(stale) {
    // ts-node checks a file against the text of the others that it was last given.
    offTheClock(folder, () => stale.forEach(transpile));
    const next = new mocha.constructor(options);
    next.files = files;
    try {
      next.loadFiles();
    } catch {
      // The ordinary hook has reported it.
      return;
    }
    next.files = [];
    await new Promise((resolve) => next.run(resolve));
  }

  return () => {
    if (!files.every((file) => require.cache[file]?.loaded)) doubt ??= 'it loads ES modules';
    return takeTurns({ held, loaded, run, clean: () => doubt ?? state.restore() });
  };
}

function doubtOf({ options, version = '' }) {
  if (!knownVersions.test(version) || !options.spec) return 'the version is not known';
  if (options.parallel || options.delay) return 'it runs in another way';
  const addsGlobals = Object.keys(globalThis).some((name) => !globalsAtStart.has(name));
  const hasHooks = options.rootHooks || options.globalSetup?.length || options.globalTeardown?.length;
  return hasHooks || (addsGlobals && Object.keys(require.cache).some(isOwn)) ? 'the set-up has state' : undefined;
}

function isOwn(file) {
  return file.startsWith(request.root + path.sep) && !file.split(path.sep).includes('node_modules');
}

/** Takes a file through the project's transpiler, and does not run it. */
function transpile(file) {
  const module = Object.assign(new Module(file), { filename: file, _compile() {} });
  try {
    (require.extensions[path.extname(file)] ?? require.extensions['.js'])(module, file);
  } catch {
    // The run meets the same error, if it is one.
  }
}
