// Every Node.js of the test command loads this file. It attaches to the process that turns out to be a runner.
const { request } = require('./report.cjs');

if (request && require('node:worker_threads').isMainThread) {
  if (process.env.NODE_TEST_CONTEXT) require('./node-test-file.cjs');
}
