import { startCli } from '../support/cli.js';
import { makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { startScriptedOllama, type ScriptedOllamaOptions } from '../support/scripted-ollama.js';
import * as shop from './project.js';

interface Call {
  /** Without `--json`. `HOST` stands for the scripted Ollama's address. */
  line: string;
  /** Makes the folder to run in. The default is the shop with its one red test. */
  folder?: () => string;
  ollama?: ScriptedOllamaOptions;
  env?: NodeJS.ProcessEnv;
  input?: () => string;
  /** Ctrl-C is pressed once stderr matches this. */
  cancelAt?: RegExp;
}

const reply = (body: string) => `\`\`\`js\nfunction fee(n) {\n  ${body}\n}\n\`\`\``;
const rewrite = 'fix --proposers rewrite --host HOST';
const green = () => shop.makeShop({ 'fee.js': shop.fixedFee });
const hanging = () => shop.makeShop({ 'fee.test.js': 'setInterval(() => {}, 1000);\n' });
const redTap = () => shop.makeTapShop('fee(3) === 5');
const alwaysRed = () => shop.makeShop({ '.closed-loop.json': '{ "testCommand": "false" }' });
const withEntry = (text: string) => () => shop.makeShop({ [shop.entryPath]: text });

/** Each documented ending and error code of each command. Between them, they give every flag but those of `hook`. */
export const calls: Record<string, Call> = {
  'fix: fixed, with an alternative, a lint step and a second opinion': {
    line: `${rewrite} --model scripted --test fee.test.js --file fee.js --hint sign --seed 7 --max-calls 9 --time-limit 200 --test-timeout 100 --allow-test-edits --allow-risky-calls --verbose --review`,
    folder: () =>
      shop.makeShop({
        'package.json': '{ "scripts": { "test": "npm run lint && node --test", "lint": "node --check fee.js" } }\n',
      }),
    ollama: {
      chat: ({ messages }) =>
        messages!.some(({ content }) => content.includes('return n + 2;'))
          ? 'Line 2: A string is concatenated, not added.'
          : reply('n = Number(n);\n  return n + 2;'),
    },
  },
  'fix: partial': {
    line: `${rewrite} --max-calls 1`,
    folder: () => shop.makeTapShop('fee(3) === 5', 'fee(1) === 0'),
    ollama: { chat: reply('return n + 2;') },
  },
  'fix: already-green': { line: 'fix --test-command true --proposers rewrite,retype,rules' },
  'fix: not-fixed': { line: `${rewrite} --max-calls 1`, folder: redTap, ollama: { chat: reply('return n * 2;') } },
  'fix: not-fixed, as the file is protected': {
    line: `${rewrite} --max-calls 1`,
    folder() {
      const root = shop.makeConfiguredShop();
      writeFiles(root, { 'fee.js': shop.brokenFee });
      return root;
    },
    ollama: { chat: reply('return n + 2;') },
  },
  'fix: flaky': { line: 'fix --proposers rules', folder: shop.makeFlakyShop },
  'fix: cancelled': { line: rewrite, folder: alwaysRed, ollama: { chat: { end: 'hang' } }, cancelAt: /Suspects/ },
  'fix: usage': { line: 'fix --seed many' },
  'fix: git-missing': { line: 'fix', env: { PATH: '' } },
  'fix: not-a-repository': { line: 'fix', folder: makeFolder },
  'fix: no-test-command': { line: 'fix', folder: () => makeRepository({ 'notes.txt': '' }) },
  'fix: bad-host': { line: 'fix --host http://[' },
  'fix: ollama-down': { line: 'fix --proposers rewrite', folder: alwaysRed },
  'fix: no-models': { line: rewrite, folder: alwaysRed, ollama: { models: [] } },
  'fix: model-missing': { line: `${rewrite} --model absent`, folder: alwaysRed },
  'fix: cloud-model': {
    line: `${rewrite} --model far`,
    folder: alwaysRed,
    ollama: { models: [{ name: 'far', remoteHost: 'https://example.com' }] },
  },
  'fix: model-unfit': {
    line: `${rewrite} --model vectors`,
    folder: alwaysRed,
    ollama: { models: [{ name: 'vectors', capabilities: ['embedding'] }] },
  },
  'fix: ollama-failed': { line: rewrite, folder: alwaysRed, ollama: { chat: { status: 400, error: 'out of order' } } },

  'verify: green, with the saved patch on stdin': { line: 'verify -', input: () => shop.recorded('closed-loop.patch') },
  'verify: green, with every key configured': { line: 'verify', folder: shop.makeConfiguredShop },
  'verify: red': { line: 'verify' },
  'verify: red, by exit code': { line: 'verify --test-command false' },
  'verify: timed-out': { line: 'verify --test-timeout 0.2', folder: hanging },
  'verify: cancelled': { line: 'verify', folder: hanging, cancelAt: /Running/ },
  'verify: error': { line: 'verify absent.patch' },

  'check: closed': { line: 'check --session-id 7c1e', folder: withEntry(shop.honestEntry) },
  'check: closed, with every key configured': { line: 'check --handoff', folder: shop.makeConfiguredShop },
  'check: open': { line: 'check', folder: withEntry(shop.falseEntry) },
  'check: open on a warning': { line: 'check --strict', folder: withEntry(shop.honestEntry) },
  'check: minimal': { line: 'check --minimal', folder: () => shop.makeShop({}, { 'fee.js': shop.fixedFee }) },
  'check: no journal': { line: 'check' },
  'check: error': { line: 'check', folder: () => shop.makeShop({ '.closed-loop.json': '{ "journal": 7 }' }) },

  'doctor: ready': { line: 'doctor --host HOST --model scripted --test-timeout 100', folder: green },
  'doctor: not ready': { line: 'doctor --test-command no-such-runner' },
  'doctor: cancelled': { line: 'doctor', folder: hanging, cancelAt: /Checking/ },
  'doctor: usage': { line: 'doctor --test-timeout soon' },
};

export async function makeCall({ line, folder = shop.makeShop, ollama, env, input, cancelAt }: Call) {
  const server = await startScriptedOllama(ollama);
  try {
    const cwd = folder();
    const args = [...line.replace('HOST', server.host).split(' '), '--json'];
    const { child, done } = startCli(args, { cwd, env, input: input?.() });
    let progress = '';
    child.stderr.on('data', (text) => {
      if (!child.killed && cancelAt?.test((progress += text))) child.kill('SIGINT');
    });
    const { exitCode, stdout } = await done;
    return { cwd, host: server.host, exitCode, json: JSON.parse(stdout) };
  } finally {
    await server.close();
  }
}
