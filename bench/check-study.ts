// Replays the session check through a repository's history, then falsifies one claim in some of its entries.
// A repository in journals.tsv is replayed up to its listed commit, and any other up to HEAD.
// Usage: npx tsx bench/check-study.ts REPOSITORY [--stride N] [--offset N] [--falsify N] [--seed N] [--warnings]
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { audit, type Audit } from '../src/session/audit.js';
import { openProject } from '../src/session/project.js';
import { layoutOf } from '../src/workspace/config-layout.js';
import { candidatesIn, falsify } from './check-falsify.js';
import { journalsList, readList } from './lists.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    stride: { type: 'string', default: '2' },
    offset: { type: 'string', default: '0' },
    falsify: { type: 'string', default: '30' },
    seed: { type: 'string', default: '1' },
    warnings: { type: 'boolean' },
  },
});
if (!positionals[0]) throw new Error('Give the path of a repository that keeps a journal.');
const source = path.resolve(positionals[0]);
const audited = ['task_state', 'commits', 'files', 'test_integrity', 'tests'];
const git = (cwd: string, ...args: string[]) =>
  execFileSync('git', args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 30 });
const draw = (...about: unknown[]) =>
  createHash('sha256')
    .update(JSON.stringify([flags.seed, about]))
    .digest()
    .readUInt32BE();

// The replay borrows the objects and has no refs, so no check can see the future and the repository stays untouched.
const replay = fs.mkdtempSync(path.join(os.tmpdir(), 'closed-loop-study-'));
process.on('exit', () => fs.rmSync(replay, { recursive: true, force: true }));
git(replay, 'init', '-q');
git(replay, 'config', 'core.logAllRefUpdates', 'false');
fs.writeFileSync(
  path.join(replay, '.git/objects/info/alternates'),
  git(source, 'rev-parse', '--path-format=absolute', '--git-path', 'objects'),
);

const last = readList(journalsList).find(({ commit }) => isInSource(commit))?.commit ?? 'HEAD';
const adding = commitsThatAddAnEntry();
const chosen = adding.filter((_, index) => index % Number(flags.stride) === Number(flags.offset));
const counts = Object.fromEntries(
  audited.map((name) => [name, { pass: 0, fail: 0, warn: 0, skip: 0, found: 0, checked: 0 }]),
);
const falsifiable: string[] = [];
const entries = new Set<string>();
let excused = 0;
for (const commit of chosen) {
  checkOut(commit);
  const result = await check();
  const name = `${result.report.entry?.path} ${result.report.entry?.id}`;
  if (!entries.has(name) && candidatesIn(result).length > 0) falsifiable.push(commit);
  entries.add(name);
  for (const { name: checkName, status, claims, findings } of result.report.checks) {
    const count = counts[checkName];
    if (!count) continue;
    count[status]++;
    count.found += claims?.found ?? 0;
    count.checked += claims?.checked ?? 0;
    excused += findings.filter(({ message }) => message.includes('a squash or a rebase')).length;
    for (const { status: level, at, message } of findings) {
      if (level !== 'fail' && !(flags.warnings && checkName !== 'tests')) continue;
      const line = at && fs.readFileSync(path.join(replay, at.path), 'utf8').split('\n')[at.line - 1];
      console.log(`${level} ${commit.slice(0, 9)} ${checkName} ${at?.path}:${at?.line}\n  ${message}\n  > ${line}`);
    }
  }
}
console.log(`Up to ${last}:`);
console.log(`${chosen.length} of ${adding.length} commits that add an entry; ${entries.size} different entries judged`);
console.table(counts);
console.log(`${excused} finding(s) only warn because the entry came with a possible squash or rebase`);

const drawn = falsifiable.toSorted((a, b) => draw(a) - draw(b)).slice(0, Number(flags.falsify));
const victims = falsifiable.filter((commit) => drawn.includes(commit));
let caught = 0;
for (const commit of victims) {
  checkOut(commit);
  const honest = await check();
  const candidates = candidatesIn(honest);
  const candidate = candidates[draw(commit, 'claim') % candidates.length];
  const lie = falsify(replay, honest, candidate, draw(commit, 'lie'));
  const verdict = (await check()).report.checks.find((each) => each.name === candidate.check);
  const isCaught = verdict?.findings.some(({ status, message }) => status === 'fail' && message.includes(lie));
  if (isCaught) caught++;
  console.log(
    `${isCaught ? 'caught' : 'MISSED'} ${commit.slice(0, 9)} ${candidate.check} line ${candidate.line}: ${candidate.text} → ${lie}`,
  );
}
console.log(`${caught} of ${victims.length} falsified entries failed (${falsifiable.length} had a claim to falsify)`);

async function check(): Promise<Audit> {
  return audit(await openProject(replay));
}

function isInSource(commit: string) {
  return spawnSync('git', ['cat-file', '-e', commit], { cwd: source }).status === 0;
}

function checkOut(commit: string) {
  // A blob that the source lacks leaves its file out, which only git_clean sees.
  if (spawnSync('git', ['read-tree', '--reset', '-u', commit], { cwd: replay }).status !== 0) {
    git(replay, 'read-tree', '--reset', commit);
    spawnSync('git', ['checkout-index', '--all', '--force', '-u'], { cwd: replay });
    git(replay, 'clean', '-fdq');
  }
  git(replay, 'update-ref', '--no-deref', 'HEAD', commit);
  git(replay, 'update-ref', 'refs/remotes/origin/main', commit);
}

/** Oldest first: a new Markdown file in a journal folder, or more `##` headings in a file of many entries. */
function commitsThatAddAnEntry() {
  const { journals } = layoutOf({});
  const folders = journals.filter((place) => !place.endsWith('.md')).map((folder) => `${folder}/*.md`);
  const logs = journals.filter((place) => place.endsWith('.md'));
  const added = new Set(
    git(source, 'log', '--format=%H', '--no-renames', '--diff-filter=A', last, '--', ...folders).split('\n'),
  );
  for (const patch of git(source, 'log', '--format=%x00%H', '-p', '-U0', last, '--', ...logs).split('\0')) {
    if ((patch.match(/^\+## /gm)?.length ?? 0) > (patch.match(/^-## /gm)?.length ?? 0))
      added.add(patch.split('\n', 1)[0]);
  }
  return git(source, 'rev-list', '--reverse', last)
    .split('\n')
    .filter((commit) => commit && added.has(commit));
}
