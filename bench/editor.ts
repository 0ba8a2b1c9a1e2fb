// Measures activation and the longest block of the extension host, in the real editor.
// Usage: npm run build && npx tsx bench/editor.ts [--windows 5] [--built-ins]
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { addExtension, partsOf } from '../test/e2e/parts.js';
import { brokenFee, feeProject, feeReply, feeTest, until } from '../test/editor/fee-project.js';
import { openEditor } from '../test/support/editor.js';
import { makeFolder, makeRepository } from '../test/support/repository.js';
import { startScriptedOllama } from '../test/support/scripted-ollama.js';

const limits = { activationMs: 100, blockMs: 50 };
const { values } = parseArgs({
  options: { windows: { type: 'string', default: '5' }, 'built-ins': { type: 'boolean' } },
});
const windows = Number(values.windows);
if (!Number.isInteger(windows) || windows < 1) throw new Error('--windows takes a whole number from 1.');

const lines = (count: number, line: (index: number) => string) => Array.from({ length: count }, (_, at) => line(at));
const folder = makeRepository({
  ...Object.fromEntries(lines(2000, (index) => `notes/${index}.txt`).map((name) => [name, name])),
  ...feeProject,
  'fee.js': lines(3000, (index) => `const rate${index} = ${index};\n`).join('') + brokenFee,
  'fee.test.js': `${feeTest}console.log('A line of log.\\n'.repeat(50000));\n`,
});
const report = path.join(makeFolder(), 'gaps.csv');
const ollama = await startScriptedOllama({ chat: [feeReply('n * 2'), feeReply('n * 3'), feeReply('n + 2')] });
// The editor's own git and JavaScript support run in the same host, and the probe cannot tell their blocks from ours.
const quiet = values['built-ins'] ? {} : { 'git.enabled': false, 'files.associations': { '*.js': 'plaintext' } };
const settings = { 'closedLoop.host': ollama.host, 'closedLoop.proposers': ['rewrite'], ...quiet };
const editor = await openEditor({ folder, settings, env: { PROBE_REPORT: report } });
const ui = partsOf(editor.page);

try {
  const activationsMs = [];
  for (let window = 0; window < windows; window++) {
    if (window > 0) await editor.page.reload();
    activationsMs.push(await activationMs());
  }
  const blocks = await measureBlocks();
  const longestMs = Math.max(...blocks.slice(1).map((block) => block.longestMs));
  console.log(`${os.cpus()[0]?.model}, ${os.availableParallelism()} cores, load ${os.loadavg()[0].toFixed(1)}`);
  console.log(`Activation: ${activationsMs.join(', ')} ms (limit ${limits.activationMs})`);
  console.log(`Longest block: ${longestMs} ms (limit ${limits.blockMs})`);
  console.table(blocks);
  process.exitCode = Math.max(...activationsMs) < limits.activationMs && longestMs <= limits.blockMs ? 0 : 1;
} finally {
  await editor.screenshot('bench');
  await editor.close();
  await ollama.close();
}

/** VS Code's own figure: loading the code, and the call to `activate`. */
async function activationMs() {
  // The list of running extensions does not take in one that activates later.
  await editor.page.locator('.part.statusbar .statusbar-item', { hasText: 'All committed' }).waitFor();
  await editor.runCommand('Show Running Extensions');
  const row = editor.page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: /closed.loop/i });
  const text = await row.getByText(/Activation: \d+ms/).innerText();
  await editor.runCommand('Close All Editors');
  return Number(/\d+/.exec(text)?.[0]);
}

async function measureBlocks() {
  addExtension(editor.profileFolder, path.join(import.meta.dirname, 'editor-probe'));
  await until(() => fs.existsSync(report));
  // What the editor loads for a first file is not what is measured.
  await editor.openFile('fee.js');
  await sleep(8000);

  const command = (title: string, done: () => Promise<void>) => () => editor.runCommand(title).then(done);
  const steps = {
    'idle (control)': () => sleep(5000),
    'fix and review': command('Fix with local model', () => ui.tab('tested patch').waitFor({ timeout: 300_000 })),
    'second opinion': command('Get a second opinion', () => ui.row('Second opinion, advice').waitFor()),
    apply: command('Apply', () => ui.toast('Applied the patch').waitFor()),
    verify: command('Run the tests in a sandbox', () => ui.headline('Tests pass (').waitFor()),
    undo: command('Undo last fix', () => ui.toast('Took the fix back').waitFor()),
    doctor: command('Check setup (doctor)', () => ui.choice('sandbox').waitFor()),
  };
  const blocks = [];
  for (const [step, perform] of Object.entries(steps)) {
    const startMs = Date.now();
    await perform();
    // The session check follows a change a moment later.
    await sleep(2000);
    const gaps = fs
      .readFileSync(report, 'utf8')
      .trim()
      .split('\n')
      .map((line) => line.split(',').map(Number));
    const longest = (column: number) =>
      Math.round(Math.max(0, ...gaps.filter(([endMs]) => endMs >= startMs).map((gap) => gap[column])));
    blocks.push({ step, longestMs: longest(1), longestCpuMs: longest(2) });
  }
  return blocks;
}
