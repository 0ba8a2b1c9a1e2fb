const { readdirSync, readFileSync } = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { replaceArguments } = require('./arguments.cjs');
const { request, startReport, isSelected, namePattern, describeError } = require('./report.cjs');

module.exports = { attach };

/** Mocha has many starters, so this waits for the library itself to load. */
function attach(program) {
  if (/\/mocha\/bin\/_?mocha(\.js)?$/.test(program)) {
    const settings = readdirSync('.').filter((name) => /^(\.mocharc\.\w+|package\.json)$/.test(name));
    const watches = settings.some((name) => /\bwatch["']?\s*:\s*true/.test(readFileSync(name, 'utf8')));
    replaceArguments({ switches: /^(-w|--watch)$/, added: watches ? ['--no-watch'] : [] });
  }
  const { load } = Module.prototype;
  Module.prototype.load = function (file) {
    const result = load.call(this, file);
    if (/[\\/]mocha[\\/]lib[\\/]mocha\.c?js$/.test(file)) extend(this.exports.prototype);
    return result;
  };
}

function extend(prototype) {
  const { loadFiles, loadFilesAsync, run } = prototype;
  let outermost, write, loading, afterRun;

  function claim(mocha) {
    if (!process.env.CLOSED_LOOP_REQUEST) return mocha === outermost;
    outermost = mocha;
    write = startReport('mocha');
    mocha.bail(false);
    mocha.options.bail = false;
    mocha.suite.on('pre-require', (_context, file) => (loading = file));
    if (request.only) mocha.files = mocha.files.filter((file) => isSelected(path.resolve(file)) || setsUp(file));
    if (namePattern()) {
      mocha.grep(new RegExp(namePattern()));
      mocha.options.invert = false;
    }
    if (process.env.CLOSED_LOOP_TURNS) afterRun = require('./warm/mocha.cjs').keepWarm(mocha);
    return true;
  }

  function failToLoad(mocha, error) {
    if (mocha === outermost) write('load-error', { file: loading, message: describeError(error) });
    throw error;
  }

  prototype.loadFiles = function (...args) {
    claim(this);
    try {
      return loadFiles.apply(this, args);
    } catch (error) {
      return failToLoad(this, error);
    }
  };
  if (loadFilesAsync) {
    prototype.loadFilesAsync = function (...args) {
      claim(this);
      return loadFilesAsync.apply(this, args).catch((error) => failToLoad(this, error));
    };
  }
  prototype.run = function (...args) {
    if (claim(this)) {
      this._reporter = new Proxy(this._reporter, {
        construct(Reporter, [runner, ...rest]) {
          listen(runner, write);
          return new Reporter(runner, ...rest);
        },
      });
      const [finish] = args;
      const after = afterRun;
      afterRun = undefined;
      if (after) args[0] = (failures) => after().then(() => finish?.(failures));
    }
    return run.apply(this, args);
  };
}

/** Whether other files may depend on this one: it declares no tests, or has hooks or globals at its top level. */
function setsUp(file) {
  const text = readFileSync(file, 'utf8');
  const isShared = /^((before|after)(Each)?\(|(setup|suiteSetup)\(|global(This)?\.\w+ *=)/m.test(text);
  return isShared || !/\b(describe|context|suite|it|test|specify)(\.\w+)?\)? *\(/.test(text);
}

function listen(runner, write) {
  const results = new Map();
  const describe = (test) => ({ file: test.file ?? test.parent?.file ?? process.argv[1], titles: titlesOf(test) });
  const record = (test, status, failure) => {
    const key = test.id ?? test.__mocha_id__ ?? test;
    // A test can fail after it has passed, as when it calls back twice.
    if (results.get(key)?.status === 'failed') return;
    write('test', { ...describe(test), status, failure, durationMs: test.duration, replaces: results.get(key)?.index });
    results.set(key, { status, index: results.get(key)?.index ?? results.size });
  };
  const testsIn = (suite) => [...(suite?.tests ?? []), ...(suite?.suites ?? []).flatMap(testsIn)];

  runner.on('test', (test) => write('running', describe(test)));
  runner.on('pass', (test) => record(test, 'passed'));
  runner.on('pending', (test) => record(test, 'skipped'));
  runner.on('fail', (runnable, error) => {
    const failure = describeError(error);
    if (runnable.type === 'test') return record(runnable, 'failed', failure);
    const message = `${runnable.title}: ${failure}`;
    const pattern = runner._grep ?? /./;
    const isStopped = (test) =>
      !test.state && !test.isPending?.() && pattern.test(test.fullTitle()) !== !!runner._invert;
    const stopped = runnable.title.startsWith('"before') ? testsIn(runnable.parent).filter(isStopped) : [];
    for (const test of stopped) record(test, 'failed', message);
    if (stopped.length === 0) write('load-error', { file: runnable.file, message });
  });
  runner.once('end', () => write('end'));
}

function titlesOf(test) {
  if (test.titlePath) return test.titlePath();
  return test.parent ? [...titlesOf(test.parent), test.title] : [];
}
