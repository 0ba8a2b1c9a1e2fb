import assert from 'node:assert/strict';
import fs from 'node:fs';
import { audit, type AuditOptions } from '../../src/session/audit.js';
import { openProject } from '../../src/session/project.js';
import type { Report } from '../../src/session/report.js';
import { scanContent } from '../../src/workspace/fingerprint.js';
import { recordReceipt } from '../../src/workspace/receipts.js';
import { commit, makeFolder, makeRepository, writeFiles } from '../support/repository.js';

export const entryPath = 'journal/2026-03-02/session-7c1e.md';
export const earlierPath = 'journal/2026-03-01/session-f00d.md';
export const twoTests =
  'def test_light():\n    assert postage(1) == 2\n\n\ndef test_heavy():\n    assert postage(9) == 5\n';

export const task = (state: string, rest = '') => `---\nstate: ${state}\n${rest}---\n\n# A task\n`;

/** An entry in the reference form. What I Did starts on line 10. */
export function entry({
  outcome = 'productive — parcels are priced by weight',
  category = 'billing',
  goal = 'Heavy parcels were priced as light ones.',
  work = '- Weighed three parcels\n- Compared their prices',
  verification = 'Priced the three parcels by hand.',
  learning = '- Scales round down',
  next = '- Price letters too',
} = {}) {
  return `# Session 7c1e\n\n**Outcome**: ${outcome}\n**Category**: ${category}\n\n## Why this work\n${goal}\n\n## What I Did\n${work}\n\n## Verification\n${verification}\n\n## Persisted Learning\n${learning}\n\n## Next\n${next}\n`;
}

const template = makeTemplate();

/** Source, tests and tasks; then an earlier entry; then, for this session, a change to src/postage.py. */
export function makeProject() {
  const root = makeFolder();
  fs.cpSync(template, root, { recursive: true });
  return root;
}

function makeTemplate() {
  const root = makeRepository({
    '.gitignore': 'out/\n*.log\n',
    'src/postage.py': 'RATE = 1\n',
    'src/label.py': 'SIZE = 1\n',
    'tests/test_postage.py': twoTests,
    'tasks/parcel-weight.md': task('done'),
    'tasks/letter-price.md': task('active'),
  });
  writeFiles(root, { [earlierPath]: entry({ goal: 'The first day.' }) });
  commit(root, 'Write the first entry');
  writeFiles(root, { 'src/postage.py': 'RATE = 2\n' });
  commit(root, 'Price by weight');
  fs.rmSync(`${root}/.git/hooks`, { recursive: true, force: true });
  return root;
}

export async function check(root: string, options?: AuditOptions) {
  return (await audit(await openProject(root), options)).report;
}

export function checkWith(root: string, parts: Parameters<typeof entry>[0]) {
  writeFiles(root, { [entryPath]: entry(parts) });
  return check(root);
}

export function statuses(report: Report) {
  return Object.fromEntries(report.checks.map(({ name, status }) => [name, status]));
}

export function assertCheck(report: Report, name: string, status: string, message = /./) {
  const found = report.checks.find((each) => each.name === name)!;
  assert.equal(found.status, status, found.message);
  assert.match(found.message, message);
}

export async function recordRun(root: string, outcome: 'green' | 'red' | 'timed-out', patch?: Record<string, string>) {
  const overlay = new Map(Object.entries(patch ?? {}).map(([name, text]) => [name, Buffer.from(text)]));
  await recordReceipt(root, {
    source: 'verify',
    command: 'pytest',
    outcome,
    tests: { passed: 2, failed: Number(outcome === 'red'), skipped: 0 },
    fingerprint: await (await scanContent(root, {})).fingerprint(overlay),
    patchedFiles: patch && Object.keys(patch),
  });
}
