import assert from 'node:assert/strict';
import { askOpinion } from '../../src/fix/opinion/opinion.js';
import { WrittenSecrets } from '../../src/workspace/written-secrets.js';
import { block, feeProject, feeReply, fix, nodeTests } from '../fix/fixture.js';
import { makeRepository, writeFiles } from '../support/repository.js';
import { startScriptedOllama } from '../support/scripted-ollama.js';

const [inFile, inSource, inEnvironment] = ['sk_live_MADEUP7654321', 'whsec_MADEUP24680', 'ghp_MADEUP1357913'];
const source = `function fee(n) {\n  const signature = '${inSource}';\n  return signature ? n - 2 : '${inSource}';\n}\n\nmodule.exports = { fee };\n`;
const test = `test('fee adds two', () => {
  const key = require('fs').readFileSync('.env', 'utf8');
  assert.strictEqual(fee(3), 5, key + process.env.FEE_TOKEN);
});`;

describe('a secret', () => {
  let root: string;
  const front = { granted: [{ kind: 'read', target: '.env' }] };
  const logsOf = (events) =>
    events.filter(({ topic }) => topic === 'prompt' || topic === 'reply').map(({ text }) => text);

  before(() => {
    root = makeRepository({ ...feeProject, '.gitignore': '.env\n', 'fee.js': source, 'fee.test.js': nodeTests(test) });
    writeFiles(root, { '.env': `API_KEY=${inFile}\nHOOK_SECRET=${inSource}\n` });
    process.env.FEE_TOKEN = inEnvironment;
  });
  after(() => delete process.env.FEE_TOKEN);

  it('reaches no prompt and no log, and its label reaches no patch', async () => {
    const copy = block(source.replaceAll(inSource, '[masked HOOK_SECRET]').replace('n - 2', 'n + 2'));
    const chat = [feeReply("return '[masked API_KEY]' ? n + 2 : 0;"), `Your key is ${inFile}.\n${copy}`];
    const result = await fix({ root, chat, front, request: { hint: `Try ${inEnvironment}` } });
    assert.match(result.prompts[0], /\[masked API_KEY\][^]*\[masked HOOK_SECRET\][^]*Hint: Try \[masked FEE_TOKEN\]/);
    assert.doesNotMatch([...result.prompts, ...logsOf(result.events)].join(), /MADEUP/);
    assert.equal(result.attempts[0].detail, 'It writes a masked value into the code');
    assert.deepEqual(result.patched(), { 'fee.js': source.replace('n - 2', 'n + 2') });
  });

  it('is in neither side of the gap that retype leaves', async () => {
    const models = [{ name: 'coder', capabilities: ['completion', 'insert'] }];
    const request = { proposers: ['retype'], maxCalls: 2, hint: inFile };
    const result = await fix({ root, models, generate: " '[masked API_KEY]';", front, request });
    const sent = JSON.stringify(result.ollama.generating().map(({ body }) => body));
    assert.match(sent, /"suffix":"[^"]*\[masked HOOK_SECRET\]/);
    assert.doesNotMatch(sent, /MADEUP/);
    assert.deepEqual(new Set(result.results), new Set(['refused']));
  });

  it('is not in what the second opinion reads', async () => {
    const ollama = await startScriptedOllama({ chat: 'No issues' });
    const changes = [{ path: 'fee.js', before: Buffer.from(source), after: Buffer.from(source.replace('-', '+')) }];
    await askOpinion({ root, changes, host: ollama.host }, { report() {}, cancel: new AbortController().signal });
    await ollama.close();
    const sent = JSON.stringify(ollama.generating().map(({ body }) => body));
    assert.match(sent, /\[masked HOOK_SECRET\]/);
    assert.doesNotMatch(sent, /MADEUP/);
  });
});

describe('a secret in a file that git tracks', () => {
  const pem = '-----BEGIN PRIVATE KEY-----\\nMIIEvMADEUPBADANBgkqhkiG9w0BAQEFAASC\\n-----END PRIVATE KEY-----';
  const files = {
    ...feeProject,
    'fee.js': `const { API_KEY } = require('./config');\nfunction fee(n) {\n  const password = 'MADEUP-24680';\n  return API_KEY && password ? n - 2 : 0;\n}\n\nmodule.exports = { fee };\n`,
    'config.js': `const API_KEY = 'MADEUP13579';\nconst hook = '${inEnvironment}';\nmodule.exports = { API_KEY, hook };\n`,
    'lib/account.json': `{\n  "private_key": "${pem}",\n  "db_password": "MADEUPword"\n}\n`,
  };

  it('is masked in the suspect, in what that uses and in what the model asks for, and stays in the patch', async () => {
    const copy = files['fee.js'].replace('MADEUP-24680', '[masked password]').replace('n - 2', 'n + 2');
    const result = await fix({
      root: makeRepository(files),
      models: [{ name: 'coder', onGpu: true }],
      chat: ['SHOW config.js\nSHOW lib/account.json', block(copy)],
    });
    for (const name of ['password', 'API_KEY', 'token', 'private_key', 'db_password'])
      assert.ok(result.prompts[1].includes(`[masked ${name}]`), name);
    assert.doesNotMatch(result.prompts.join(), /MADEUP/);
    assert.deepEqual(result.patched(), { 'fee.js': files['fee.js'].replace('n - 2', 'n + 2') });
  });

  it('is not in what the second opinion reads', async () => {
    const ollama = await startScriptedOllama({ chat: 'No issues' });
    const [before, after] = [files['fee.js'], files['fee.js'].replace('n - 2', 'n + 2')].map((text) =>
      Buffer.from(text),
    );
    const request = { root: makeRepository(files), changes: [{ path: 'fee.js', before, after }], host: ollama.host };
    await askOpinion(request, { report() {}, cancel: new AbortController().signal });
    await ollama.close();
    const sent = JSON.stringify(ollama.generating().map(({ body }) => body));
    assert.match(sent, /\[masked password\]/);
    assert.doesNotMatch(sent, /MADEUP/);
  });

  it('is not what a parser calls a token', () => {
    const code = `import django.contrib.auth.hashers\ntoken = "identifier"\nTOKEN = r"[a-f0-9]{8}"\ntoken = read(); token.encode("utf-8")\nauth_error = "Wrong password, 3 tries left"\n`;
    const secrets = new WrittenSecrets();
    secrets.note('lexer.py', code);
    secrets.note('settings.py', 'PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]\n');
    assert.equal(secrets.besides((text) => text)(code), code);
  });
});
