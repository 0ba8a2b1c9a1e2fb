import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { planTests } from '../../src/runners/plan/plan.js';
import { isGreen, type TestRun } from '../../src/runners/test-run.js';
import { Sandbox, type SandboxOptions } from '../../src/sandbox/sandbox.js';
import { loadConfig } from '../../src/workspace/config.js';
import { hashTree, makeFolder, makeRepository } from '../support/repository.js';

export const timeoutMs = 100_000;

// Every fixture has the same fault: `area` adds where it should multiply.
export const jsArea = 'exports.area = (w, h) => w + h;\n';
export const pyArea = 'def area(w, h):\n    return w + h\n';
export const jsTest = (from: string, first = '') =>
  `const assert = require('node:assert');\nconst fs = require('node:fs');\n` +
  `require('node:test')('area', () => {\n  ${first}\n  assert.equal(require('${from}').area(3, 4), 12);\n});\n`;
export const nodeProject = {
  '.gitignore': 'node_modules/\n',
  'package.json': '{ "scripts": { "test": "node --test" } }',
  'area.js': jsArea,
  'area.test.js': jsTest('./area.js'),
};

export const makeNodeProject = (files: Record<string, string | Buffer> = {}) =>
  makeRepository({ ...nodeProject, ...files });

/** The change that puts `operator` in the place of the faulty one. */
export function withOperator(root: string, file: string, operator: string) {
  const before = fs.readFileSync(path.join(root, file));
  assert.match(before.toString(), /w \+ h/);
  return { path: file, before, after: Buffer.from(before.toString().replace('w + h', `w ${operator} h`)) };
}

export function setEnv(values: NodeJS.ProcessEnv) {
  for (const [name, value] of Object.entries(values)) {
    if (value === undefined) Reflect.deleteProperty(process.env, name);
    else process.env[name] = value;
  }
}

/**
 * Gives each test a temp folder of its own behind a symbolic link, as on macOS, and fails it if anything is left there.
 * Bubblewrap is off, so that `unshare` is tested as widely. The other suites use it.
 */
export function isolateSandboxes() {
  const place = { temp: '' };
  let saved: NodeJS.ProcessEnv;
  beforeEach(() => {
    saved = { ...process.env };
    const folder = makeFolder();
    place.temp = path.join(folder, 'real');
    fs.mkdirSync(place.temp);
    fs.symlinkSync('real', path.join(folder, 'link'));
    setEnv({ TMPDIR: path.join(folder, 'link'), CLOSED_LOOP_BUBBLEWRAP: '0' });
  });
  afterEach(() => {
    setEnv({ ...Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined])), ...saved });
    assert.deepEqual(sandboxesIn(place.temp), []);
  });
  return place;
}

export const sandboxesIn = (temp: string) => fs.readdirSync(temp).filter((name) => name.startsWith('closed-loop-'));

export type OpenOptions = Partial<SandboxOptions> & { command?: string };

export async function openSandbox(root: string, { command, ...options }: OpenOptions = {}) {
  const config = await loadConfig(root);
  return Sandbox.create({ root, config, plan: await planTests({ root, folder: root, config, command }), ...options });
}

/** Also asserts that the workspace, with its ignored files and git data, ends as it began. */
export async function inSandbox(root: string, options: OpenOptions, use: (sandbox: Sandbox) => Promise<unknown>) {
  const before = hashTree(root);
  const sandbox = await openSandbox(root, options);
  try {
    await use(sandbox);
  } finally {
    await sandbox.dispose();
  }
  assert.equal(hashTree(root), before, 'the workspace changed');
}

export const assertGreen = (run: TestRun) => assert.ok(isGreen(run), `${run.problem?.message}\n${run.output}`);

/** Red on the assertion, with the area that the code under test really gave. */
export function assertRed(run: TestRun, area: number) {
  const text = [run.output, ...run.tests.map((test) => test.failure)].join('\n');
  assert.ok(!isGreen(run) && !run.problem, `${run.problem?.message}\n${text}`);
  assert.match(text, new RegExp(`(?<![\\w-])${area} (==|!=) 12|(got|left:) ${area}\\b`));
}

/** The right patch is green and a wrong one is red. The unpatched run comes last, where left-over state would show. */
export function assertVerdicts(root: string, file: string, options: OpenOptions = {}) {
  return inSandbox(root, options, async (sandbox) => {
    assertRed(await sandbox.run({ changes: [withOperator(root, file, '-')], timeoutMs }), -1);
    assertGreen(await sandbox.run({ changes: [withOperator(root, file, '*')], timeoutMs }));
    assertRed(await sandbox.run({ timeoutMs }), 7);
  });
}

/** The output of a shell command in a clean sandbox. */
export async function shell(sandbox: Sandbox, command: string) {
  const result = await sandbox.runCheck({ command, cwd: '.' }, { timeoutMs });
  assert.equal(result.exitCode, 0, result.output);
  return result.output;
}
