// jest gives each test file new globals and new modules, so a rerun needs only its runner.
const { readFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const Reporter = require('../jest.cjs');
const { offTheClock } = require('./clock.cjs');
const { keepScripts } = require('./jest-scripts.cjs');
const SharedState = require('./shared-state.cjs');
const { folder, scriptsInProcess, takeTurns } = require('./turns.cjs');

const knownVersions = /^(27|28|29|30)\./;
const idleWatcher = { isInterrupted: () => false, isWatchMode: () => false, on() {} };

/** jest loads this module as a reporter, after the ordinary one. */
module.exports = class Rerunner {
  tests = [];
  loaded = new Set();
  /** What jest has compiled in this process, by the time at which each file was written. */
  memories = new Set();

  constructor(globalConfig) {
    this.globalConfig = globalConfig;
  }

  async onTestFileStart(test) {
    const { config } = test.context;
    this.tests.push(test);
    this.doubt ??= doubtOf(config, this.globalConfig);
    if (this.doubt || this.state) return;
    keepScripts();
    this.state = new SharedState();
    this.noteLoads(Object.getPrototypeOf(await transformerOf(config)));
  }

  async onRunComplete() {
    if (this.tests.length === 0) return;
    // Where it ran in a worker, we have seen nothing.
    if (!this.loaded.has(this.tests[0].path)) this.doubt ??= 'the test was not loaded here';
    const clean = () => this.doubt ?? this.state.restore();
    await takeTurns({ held: scriptsInProcess(), loaded: this.loaded, run: (stale) => this.run(stale), clean });
  }

  noteLoads(prototype) {
    for (const name of ['transform', 'transformAsync']) {
      const apply = (transform, transformer, [file, options, source]) => {
        this.loaded.add(file);
        this.memories.add(transformer._cache.transformedFiles);
        // ts-jest hands jest the text that it remembers of a file, which may be an earlier candidate's.
        const text = file.split(path.sep).includes('node_modules') ? source : readFileSync(file, 'utf8');
        return transform.call(transformer, file, options, text);
      };
      prototype[name] = new Proxy(prototype[name], { apply });
    }
    prototype.transformSource = new Proxy(prototype.transformSource, {
      apply: (...call) => offTheClock(folder, () => Reflect.apply(...call)),
    });
  }

  async run(stale) {
    // The cache on disk stays. Its keys are the transformer's own, as in an ordinary run.
    for (const memory of this.memories) memory.clear();
    for (const { context } of this.tests) await tellTypeScript(context.config, stale);
    const reporter = new Reporter();
    const TestRunner = require(this.tests[0].context.config.runner).default;
    const runner = new TestRunner(this.globalConfig, {});
    runner.on('test-file-success', ([test, result]) => reporter.onTestResult(test, result));
    runner.on('test-file-failure', ([test, error]) =>
      reporter.onTestResult(test, { testFilePath: test.path, testResults: [], testExecError: error }),
    );
    await runner.runTests(this.tests, idleWatcher, { serial: true });
    reporter.onRunComplete();
  }
};

function doubtOf(config, globalConfig) {
  if (config.globalSetup || globalConfig.globalSetup) return 'it has a global set-up';
  const isUsual = /[\\/]jest-runner[\\/]build[\\/]index\.js$/.test(config.runner);
  const version = isUsual ? createRequire(config.runner)('../package.json').version : '';
  return knownVersions.test(version) ? undefined : 'the version is not known';
}

function transformerOf(config) {
  return createRequire(config.runner)('@jest/transform').createScriptTransformer(config);
}

/** ts-jest checks and compiles a file against the text of the others that it was last given. */
async function tellTypeScript(config, files) {
  if (!config.transform.some(([, transformer]) => transformer.includes('ts-jest'))) return;
  const transformer = await transformerOf(config);
  for (const file of files) {
    try {
      // The comment gets it past the cache.
      transformer.transformSource(file, `${readFileSync(file, 'utf8')}\n// ${Math.random()}`, { instrument: false });
    } catch {
      // The run meets the same error, if it is one.
    }
  }
}
