// Every Node.js of the test command loads this file. It attaches to the process that turns out to be a runner.
const { existsSync, realpathSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');
const { request } = require('./report.cjs');

if (request && isMainThread) {
  const [, script = ''] = process.argv;
  const program = (existsSync(script) ? realpathSync(script) : script).replaceAll('\\', '/');
  if (process.env.NODE_TEST_CONTEXT) require('./node-test-file.cjs');
  else if (/\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)(\.js)?$/.test(program))
    require('./jest.cjs').attach();
  else if (/\/vitest\/vitest\.mjs$/.test(program)) require('./vitest.cjs').attach();
  else require('./mocha.cjs').attach(program);
}
