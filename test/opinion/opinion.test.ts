import assert from 'node:assert/strict';
import { askOpinion } from '../../src/fix/opinion/opinion.js';
import { runCli, startCli } from '../support/cli.js';
import { hashTree } from '../support/repository.js';
import { startScriptedOllama, stoppedOllamaHost } from '../support/scripted-ollama.js';
import { feeReply, feeSource, makeFeeProject } from '../terminal/fee-project.js';

const names = ['correctness', 'security', 'tests', 'maintainability'];
const change = (before, after, path = 'fee.js') => ({ path, before: Buffer.from(before), after: Buffer.from(after) });

describe('a second opinion', () => {
  let server, root;
  const prompts = () => server.generating().map(({ body }) => body.messages[0].content);
  before(() => (root = makeFeeProject({ '.gitignore': 'secret.txt\n', 'secret.txt': 'test("hid", KEY)\n' })));
  afterEach(() => server?.close());

  async function ask(script, request = {}) {
    server = await startScriptedOllama(script);
    const changes = [change(feeSource('return n - 2;'), feeSource('return n + 2;'))];
    const front = { report() {}, cancel: new AbortController().signal };
    return structuredClone(await askOpinion({ root, changes, host: server.host, ...request }, front));
  }

  it('merges what says the same about one line, and keeps the rest apart', async () => {
    const { findings, personas, gaps } = await ask({
      chat: [
        'Line 2: A string n is concatenated, not added.',
        'Line 2: strings are concatenated and not added\nLine 6: The label is unchanged.',
        'No issues.',
        { chunks: ['Line 2: Name the magic'], end: 'length' },
      ],
    });
    const at = { path: 'fee.js', line: 2, code: 'return n + 2;', removed: false };
    assert.deepEqual([personas, gaps], [names, []]);
    assert.deepEqual(findings, [
      { ...at, message: 'A string n is concatenated, not added.', personas: ['correctness', 'security'] },
      { ...at, message: 'Name the magic…', personas: ['maintainability'] },
    ]);
  });

  it('makes a warning only of the finding that a run bears out', async () => {
    const place = { path: 'fee.js', symbol: 'fee', line: 1, endLine: 3 };
    const ran = { call: 'fee(0)', before: 'returned `-2`', after: 'raises TypeError', ending: 'raised' };
    const message = '`fee(0)` returned `-2`, and now raises TypeError';
    const behaviour = { compared: 9, changed: 1, calls: [{ ...place, ...ran, message, note: 'breaks-a-call' }] };
    const chat = 'Line 2: Zero throws a TypeError.\nLine 2: Name the magic number.';
    const { findings } = await ask({ chat }, { behaviour });
    assert.deepEqual(
      findings.map(({ borneOutBy }) => borneOutBy),
      [message, undefined],
    );
  });

  it('ties a finding to code that was only removed', async () => {
    const changes = [change(feeSource('check(n);\n  return n;'), feeSource('return n;'))];
    const { findings } = await ask({ chat: 'Line 2: The check is gone.' }, { changes });
    assert.deepEqual([findings.length, findings[0].code, findings[0].removed], [1, 'check(n);', true]);
  });

  it("fits a large patch into the model's window, and says what went unread", async () => {
    const lines = Array.from({ length: 3000 }, (_, index) => `const value${index} = ${index};\n`);
    const { findings, gaps } = await ask(
      { chat: 'Line 1: Unused.\nLine 3000: Never shown.', models: [{ name: 'small', contextLength: 2048 }] },
      { changes: [change('', lines.join(''))] },
    );
    assert.ok(prompts().every((prompt) => prompt.length < 3 * 2048));
    assert.deepEqual([findings.map(({ line }) => line), gaps.length], [[1], 1]);
    assert.match(gaps[0], /2,\d\d\d changed lines went unread/);
  });

  it('reads no git-ignored test into a prompt', async () => {
    await ask({ chat: 'None.' }, { tests: [{ id: 'hid', name: 'hid', file: 'secret.txt', line: 1 }] });
    assert.match(prompts()[0], /hid/);
    assert.doesNotMatch(prompts()[0], /KEY/);
  });

  for (const [ending, script, request, answered, gap] of [
    ['a fault', { chat: ['Line 2: Odd.', { status: 500, error: 'out of memory' }] }, {}, 1, /out of memory/],
    ['the time limit', { chat: ['Line 2: Odd.', { end: 'hang' }] }, { timeLimitMs: 1500 }, 1, /time limit/],
    ['the limit on calls', { chat: 'Line 2: Odd.' }, { maxCalls: 2 }, 2, /limit on calls left 2/],
    ['a broken reply', { chat: [{ end: 'broken' }, 'Line 2: Odd.'] }, {}, 3, /correctness persona gave no/],
    ['a cloud model', {}, { model: 'big:cloud' }, 0, /runs in the cloud/],
  ]) {
    it(`keeps what was said, and names ${ending}`, async () => {
      const { findings, personas, gaps } = await ask(script, request);
      assert.deepEqual([personas.length, findings[0]?.personas ?? []], [answered, personas]);
      assert.match(gaps.join(' '), gap);
    });
  }

  describe('as fix --review', () => {
    async function rewriting(...opinions) {
      server = await startScriptedOllama({ chat: [feeReply('return n + 2;'), ...opinions] });
      return ['fix', '--review', '--host', server.host, '--proposers', 'rewrite'];
    }

    it('adds its findings and calls to the JSON, from prompts that differ only at their end', async () => {
      const before = hashTree(root);
      const { exitCode, stdout } = await runCli([...(await rewriting('Line 2: Wrong!')), '--json'], { cwd: root });
      const { outcome, review, model } = JSON.parse(stdout);
      assert.deepEqual([exitCode, outcome, model.calls, hashTree(root)], [0, 'fixed', 5, before]);
      assert.deepEqual([review.findings.length, review.findings[0].personas], [1, names]);

      const parts = prompts()
        .slice(1)
        .map((prompt) => prompt.split(/You are the (\w+) reviewer.*$/));
      assert.deepEqual([parts.map(([, name]) => name), new Set(parts.map(([shared]) => shared)).size], [names, 1]);
      assert.match(parts[0][0], /function fee\(n\)[^]*- +return n - 2;\n2 \+ +return n \+ 2;[^]*fee\(3\), 5/);
      assert.equal(new Set(server.generating().map(({ body }) => body.options.num_ctx)).size, 1);
    });

    it('stays within --max-calls, and prints what the model wrote as text', async () => {
      const args = [...(await rewriting('Line 2: \x1b[2JWrong.')), '--max-calls', '3'];
      const { exitCode, stdout, stderr } = await runCli(args, { cwd: root });
      assert.deepEqual([exitCode, server.generating().length], [0, 3]);
      assert.match(stderr, /fee\.js:2 \(correctness, security\): \\x1b\[2JWrong/);
      assert.match(stdout, /^diff --git[^]*n \+ 2/);
      assert.doesNotMatch(stdout, /Wrong/);
    });

    it('still prints the patch after a cancel', async () => {
      const chat = (_, index) =>
        index === 0 ? feeReply('return n + 2;') : (run.child.kill('SIGINT'), { end: 'hang' });
      server = await startScriptedOllama({ chat });
      const run = startCli(['fix', '--review', '--host', server.host, '--proposers', 'rewrite'], { cwd: root });
      const { exitCode, stdout, stderr } = await run.done;
      assert.equal(exitCode, 0);
      assert.match(stdout, /n \+ 2/);
      assert.match(stderr, /no second opinion\. It was cancelled/);
    });

    it('still gives the patch of the rules with Ollama down', async () => {
      const args = ['fix', '--review', '--json', '--proposers', 'rules', '--host', await stoppedOllamaHost()];
      const { exitCode, stdout } = await runCli(args, { cwd: root });
      const { outcome, errorCode, review } = JSON.parse(stdout);
      assert.deepEqual([exitCode, outcome, errorCode, review.personas], [0, 'fixed', undefined, []]);
      assert.match(review.message, /No model server is running/);
    });
  });
});
