import assert from 'node:assert/strict';
import { execa } from 'execa';
import { copyCheckout } from '../support/lab-checkout.js';
import { sampleReply } from '../support/lab-package.js';
import { startScriptedOllama } from '../support/scripted-ollama.js';

describe('npm start', () => {
  it('says how much it will pull, pulls it, and prints the verified diff', async () => {
    const layer = (completed: number) => ({ status: 'pulling', digest: 'a', total: 4e9, completed });
    const pull = [layer(2e9), layer(4e9), { status: 'success' }];
    const ollama = await startScriptedOllama({ models: [], pull, chat: sampleReply });
    try {
      const { stdout, stderr } = await execa(process.execPath, ['scripts/start.mjs'], {
        cwd: copyCheckout({ withPackages: true }),
        env: { OLLAMA_HOST: ollama.host },
      });
      assert.match(stderr, /Pulling qwen2\.5-coder:\S+ \(a download of ([\d.]+ [MG]B)[^]*50% of \1/);
      assert.match(stdout, /^- {2}return basePrice - weightPrice;\n\+ {2}return basePrice \+ weightPrice;$/m);
    } finally {
      await ollama.close();
    }
  }).timeout(300_000);
});
