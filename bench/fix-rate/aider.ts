import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { resolveHost } from '../../src/model/host.js';
import { runProcess } from '../../src/workspace/process.js';
import { git, makeFolder, writeFiles } from '../../test/support/repository.js';
import { startRelay, type Relay } from './aider-relay.js';
import { emptyRow, verifyOutcome, type Row, type Settings, type Task } from './measure.js';

const [source, test] = ['solution.py', 'test_solution.py'];
/** A short traceback, as Aider sends all that the tests print, and the model reads slowly. */
const testCommand = 'python3 -B -m pytest -q --tb=short -p no:cacheprovider';
const contextTokens = 8192;
const startUpMs = 120_000;
const turnedOff = [
  ...['analytics', 'check-update', 'show-release-notes', 'show-model-warnings', 'detect-urls', 'auto-commits'],
  ...['dirty-commits', 'gitignore', 'suggest-shell-commands', 'pretty', 'fancy-input'],
];

/** Aider on a Python task, told the file and the failure. Its clock starts with its first request for text. */
export async function measureAider(task: Task, settings: Settings & { aider: string }): Promise<Row> {
  const cli = path.resolve(settings.cli);
  const open = await task.open(cli);
  const nothing = emptyRow(task);
  if (typeof open === 'string') return { ...nothing, outcome: 'left-out', message: open };
  const { root } = open;
  const relay = await startRelay(resolveHost(open.host ?? settings.host), settings.timeLimit);
  try {
    if (!fs.existsSync(path.join(root, source))) throw new Error('Aider is measured only on the Python tasks.');
    const { ending, output } = await runAider(root, relay, settings);
    const { calls, promptTokens, outputTokens, startedAt, fault } = relay.use;
    // A run without the model measures nothing, and must not be kept as a result.
    if (fault || startedAt === undefined || /^litellm\.\w+Error/m.test(output)) {
      throw new Error(`${task.id} did not run with the model: ${fault ?? output}`);
    }
    const seconds = Math.min(settings.timeLimit, (performance.now() - startedAt) / 1000);

    // Only the source counts: whatever else Aider wrote is gone before the verdict.
    const patch = git(root, 'diff', '--no-ext-diff', '--src-prefix=a/', '--dst-prefix=b/', 'HEAD', '--', source);
    const reset = () => [git(root, 'reset', '-q', '--hard'), git(root, 'clean', '-qfdx')];
    reset();
    if (patch) await execa('git', ['apply'], { cwd: root, input: patch });
    const outcome = patch && (await verifyOutcome(cli, root)) === 'green' ? 'fixed' : 'not-fixed';
    reset();
    const message = `Aider ${ending === 'exited' ? 'ended' : 'was cut off'} with ${patch ? 'an' : 'no'} edit to ${source}.`;
    const model = { calls, promptTokens, outputTokens };
    return {
      ...nothing,
      outcome,
      message: `${message}\n\n${output}`,
      seconds,
      proposer: 'aider',
      attempts: calls,
      promptTokens,
      outputTokens,
      patch: outcome === 'fixed' ? patch : undefined,
      ...(await open.assess({ outcome, message, patch, suspects: [], attempts: [], notes: [], model })),
    };
  } finally {
    relay.close();
    await open.close();
  }
}

async function runAider(root: string, relay: Relay, { aider, model, seed, timeLimit }: Settings & { aider: string }) {
  const home = makeFolder();
  const name = `ollama_chat/${model}`;
  const limits = { max_input_tokens: contextTokens, max_output_tokens: contextTokens, max_tokens: contextTokens };
  const free = { input_cost_per_token: 0, output_cost_per_token: 0 };
  writeFiles(home, {
    // The benchmark's own time limit for tests, which would only distract it.
    '.aiderignore': 'conftest.py\n',
    '.aider.model.metadata.json': JSON.stringify({
      [name]: { ...limits, ...free, litellm_provider: 'ollama_chat', mode: 'chat' },
    }),
    // Under this name the parameters are added to Aider's own settings for the model, so its edit format stays.
    '.aider.model.settings.yml': JSON.stringify([
      { name: 'aider/extra_params', extra_params: { num_ctx: contextTokens, seed } },
    ]),
  });
  const env = {
    PATH: process.env.PATH,
    LANG: 'C.UTF-8',
    HOME: home,
    USERPROFILE: home,
    // These keep the user's Python, and its pytest, within reach from the new home.
    PYENV_ROOT: process.env.PYENV_ROOT,
    PYTHONUSERBASE: process.env.PYTHONUSERBASE ?? path.join(os.homedir(), '.local'),
    BROWSER: 'true',
    OLLAMA_API_BASE: relay.url,
    LITELLM_LOCAL_MODEL_COST_MAP: 'True',
    HF_HUB_OFFLINE: '1',
    HTTP_PROXY: relay.url,
    HTTPS_PROXY: relay.url,
    NO_PROXY: '127.0.0.1',
  };
  const red = await runProcess({ command: testCommand, cwd: root, env, timeoutMs: startUpMs });
  if (!/\b\d+ (failed|error)/.test(red.output)) throw new Error(`The tests do not run for Aider: ${red.output}`);
  const message = `This test fails. Fix the bug in ${source}, and do not change the test.\n\n${red.output}`;
  const command = [
    fs.existsSync(aider) ? path.resolve(aider) : aider,
    ...['--model', name, '--file', source, '--read', test, '--message', message],
    ...['--test-cmd', testCommand, '--auto-test', '--yes-always', '--disable-playwright'],
    ...['--aiderignore', path.join(home, '.aiderignore')],
    // With its default for this window, it would spend the model's time on summaries of the chat.
    ...['--max-chat-history-tokens', String(contextTokens / 2)],
    ...turnedOff.map((feature) => `--no-${feature}`),
  ];
  return runProcess({ command, cwd: root, env, timeoutMs: startUpMs + timeLimit * 1000, signal: relay.timeUp });
}
