import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { removeFolder } from '../../scripts/lab/programs.mjs';
import { copySample } from '../../scripts/lab/sample.mjs';
import { copyCheckout } from '../support/lab-checkout.js';
import { assertShipped, packageModel, runNpm, userEnvironment } from '../support/lab-package.js';
import { commit, git, makeFolder } from '../support/repository.js';

const install = ['install', '--global', '--prefer-offline', '--no-audit', '--prefix'];

describe('the installed command', function () {
  this.timeout(600_000);
  let ollama: Awaited<ReturnType<typeof packageModel>>;
  before(async () => (ollama = await packageModel()));
  after(() => ollama.close());

  it('fixes a sample and gives the session verdict, when installed from npm pack', async () => {
    const checkout = copyCheckout({ withPackages: true });
    const prefix = makeFolder();
    await runNpm(checkout, 'pack');
    const tarball = fs.readdirSync(checkout).find((name) => name.endsWith('.tgz'))!;
    await runNpm(prefix, ...install, prefix, path.join(checkout, tarball));
    await assertWorks(prefix, checkout);
  });

  it('does the same when installed from a git URL', async () => {
    const checkout = copyCheckout({ withPackages: false });
    const prefix = makeFolder();
    git(checkout, 'init', '-q');
    commit(checkout);
    await runNpm(prefix, ...install, prefix, `git+${pathToFileURL(checkout)}`);
    await assertWorks(prefix, checkout);
  });

  async function assertWorks(prefix: string, checkout: string) {
    const [bin, lib] = process.platform === 'win32' ? ['', ''] : ['bin', 'lib'];
    assertShipped(path.join(prefix, lib, 'node_modules/closed-loop'), checkout);
    removeFolder(checkout);

    const sample = await copySample();
    const options = { cwd: sample, env: userEnvironment(), extendEnv: false, reject: false, stripFinalNewline: false };
    const closedLoop = (...args: string[]) => execa(path.join(prefix, bin, 'closed-loop'), args, options);

    const fix = await closedLoop(
      'fix',
      '--host',
      ollama.host,
      '--model',
      ollama.model,
      '--proposers',
      'rewrite,retype',
    );
    assert.equal(fix.exitCode, 0, fix.stderr);
    await execa('git', ['apply'], { cwd: sample, input: fix.stdout });
    await runNpm(sample, 'test');

    const open = await closedLoop('check');
    assert.match(open.stdout, /\[FAIL\] git_clean/);
    assert.equal(open.exitCode, 1);
    commit(sample, 'Add the price of the weight');
    const closed = await closedLoop('check');
    assert.match(closed.stdout, /\[PASS\] git_clean/);
    assert.equal(closed.exitCode, 0);
  }
});
