import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { answers, freePort, startServer } from '../../scripts/lab/server.mjs';
import { makeFolder } from '../support/repository.js';

describe('a server that the scripts start', () => {
  /** The listener is the command's child, as an editor's extension host and Ollama's runner are. */
  async function nestedServer() {
    const port = await freePort();
    const listen = `http.createServer((_, response) => response.end()).listen(${port}, '127.0.0.1');
      setTimeout(process.exit, 60000)`;
    return {
      name: 'The server',
      command: [process.execPath, '-e', `child_process.spawn(process.execPath, ['-e', ${JSON.stringify(listen)}])`],
      logFile: path.join(makeFolder(), 'log'),
      readyUrl: `http://127.0.0.1:${port}/`,
    };
  }

  async function assertEnds(url: string) {
    for (let tries = 0; tries < 100 && (await answers(url)); tries++) await sleep(100);
    assert.equal(await answers(url), false);
  }

  it('ends with its children when stopped', async () => {
    const options = await nestedServer();
    const server = await startServer(options);
    assert.ok(await answers(options.readyUrl));
    await server.stop();
    await assertEnds(options.readyUrl);
  });

  it('ends when its owner is killed', async () => {
    const options = await nestedServer();
    const module = new URL('../../scripts/lab/server.mjs', import.meta.url);
    const script = `const server = await (await import('${module}')).startServer(${JSON.stringify(options)});
      console.log('ready');
      await server.ended();`;
    const owner = spawn(process.execPath, ['--input-type=module', '-e', script]);
    await once(owner.stdout, 'data');
    assert.ok(await answers(options.readyUrl));
    owner.kill('SIGKILL');
    await assertEnds(options.readyUrl);
  });

  it('shows its log when it cannot start', async () => {
    const command = [process.execPath, '-e', 'console.error("the port is taken"); process.exit(1)'];
    await assert.rejects(startServer({ ...(await nestedServer()), command }), /did not start[^]*the port is taken/);
  });
});
