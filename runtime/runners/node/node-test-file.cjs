// Runs in the process that `node --test` starts for one file. Node calls any such process that ends with 0 a pass.
const { writeFileSync } = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { request } = require('./report.cjs');

delete process.env.CLOSED_LOOP_REQUEST;
const file = process.argv[1];
let drained = false;
process.once('beforeExit', () => (drained = true));

process.on('exit', (code) => {
  const declaresTests = process.moduleLoadList.includes('NativeModule test');
  const { stack = '' } = new Error('process.exit() was called before the tests were over');
  const caller = /at process\.exit .*\n(.*)/.exec(stack)?.[1] ?? '';
  const byNode = caller.includes('node:internal/test_runner');
  const byScript = !declaresTests && [file, pathToFileURL(file).href].some((name) => caller.includes(name));
  const early = code === 0 && !drained && !byNode && !byScript;
  if (early) process.exitCode = 1;
  const ending = { file, declaresTests, early: early ? stack : undefined };
  writeFileSync(path.join(request.folder, `${process.pid}.ending`), JSON.stringify(ending));
});
