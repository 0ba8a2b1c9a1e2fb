import assert from 'node:assert/strict';
import { chooseModel } from '../../scripts/lab/choose-model.mjs';
import { labModel } from '../../scripts/lab/lab-model.mjs';
import { startScriptedOllama, type ScriptedOllama } from '../support/scripted-ollama.js';

describe('the model of npm start', () => {
  const hostBefore = process.env.OLLAMA_HOST;
  let ollama: ScriptedOllama;

  async function choose(models: string[], labOnly = false) {
    ollama = await startScriptedOllama({ models });
    process.env.OLLAMA_HOST = ollama.host;
    const { host, model } = await chooseModel({ labOnly });
    assert.equal(host, ollama.host);
    assert.ok(!ollama.requests.some(({ path }) => path === '/api/pull'));
    return model;
  }

  afterEach(async () => {
    await ollama.close();
    if (hostBefore === undefined) delete process.env.OLLAMA_HOST;
    else process.env.OLLAMA_HOST = hostBefore;
  });

  it('is a coding model that the user has', async () => {
    assert.equal(await choose(['llama3:8b', labModel, 'deepseek-coder:1.3b']), 'deepseek-coder:1.3b');
  });

  it('is the lab model, rather than a download', async () => {
    assert.equal(await choose(['llama3:8b', labModel]), labModel);
  });

  it('is the lab model when that is asked for', async () => {
    assert.equal(await choose([labModel, 'deepseek-coder:1.3b'], true), labModel);
  });
});
