// Every Node.js of the test command loads this file. It attaches to the process that turns out to be a runner.
const { existsSync, realpathSync } = require('node:fs');
const path = require('node:path');
const { isMainThread } = require('node:worker_threads');
const { request } = require('./report.cjs');

const [, script = ''] = process.argv;
const program = (existsSync(script) ? realpathSync(script) : script).replaceAll('\\', '/');

if (process.env.CLOSED_LOOP_WATCH) require('./watch.cjs').attach(program, request !== undefined);

if (request && isMainThread) {
  if (process.env.NODE_TEST_CONTEXT) require('./node-test-file.cjs');
  else if (/\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)(\.js)?$/.test(program))
    attachRewriting(require('./jest.cjs'));
  else if (/\/vitest\/vitest\.mjs$/.test(program)) attachRewriting(require('./vitest.cjs'));
  else require('./mocha.cjs').attach(program);
}

/** A runner that rewrites code counts its own lines. Node counts those of a program that a test starts. */
function attachRewriting(runner) {
  if (request.coverage) process.env.NODE_V8_COVERAGE = path.join(request.folder, 'v8');
  runner.attach();
}
