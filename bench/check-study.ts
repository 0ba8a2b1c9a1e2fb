// Replays the session check through a repository's history, then falsifies one claim in some of its entries.
// A repository in journals.tsv is replayed up to its listed commit, and any other up to HEAD. The check gets no
// configuration. `--files` and `--title` only tell this script which commits add an entry.
// Usage: npx tsx bench/check-study.ts REPOSITORY [--files GLOB [--title REGEX]] [--most N] [--stride N] [--offset N]
//          [--falsify N] [--seed N] [--warnings]
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { audit, type Audit } from '../src/session/audit.js';
import { openProject } from '../src/session/project.js';
import { candidatesIn, falsify } from './check-falsify.js';
import { journalsList, readList } from './lists.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    files: { type: 'string' },
    title: { type: 'string' },
    most: { type: 'string', default: '75' },
    stride: { type: 'string' },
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

const listed = readList(journalsList).find(({ commit }) => isInSource(commit));
const last = listed?.commit ?? 'HEAD';
const files = flags.files ?? listed?.files;
if (!files) throw new Error('Give --files, and for a file of many entries also --title.');
const title = flags.title ?? listed?.title;
const adding = commitsThatAddAnEntry(files, title && title !== '-' ? new RegExp(title) : undefined);
const stride = Number(flags.stride ?? Math.ceil(adding.size / Number(flags.most)));
const chosen = [...adding.keys()].filter((_, index) => index % stride === Number(flags.offset));
const counts = Object.fromEntries(
  audited.map((name) => [name, { pass: 0, fail: 0, warn: 0, skip: 0, found: 0, checked: 0 }]),
);
const falsifiable: string[] = [];
const entries = new Set<string>();
let [excused, rightlyJudged, openForForm] = [0, 0, 0];
for (const commit of chosen) {
  checkOut(commit);
  const result = await check();
  const name = `${result.report.entry?.path} ${result.evidence?.entry.part?.heading}`;
  if (!entries.has(name) && candidatesIn(result).length > 0) falsifiable.push(commit);
  entries.add(name);
  const { entry, checks } = result.report;
  const judged = entry && `${entry.path}\t${lineOf(entry)}`;
  if (adding.get(commit)?.some((added) => added === judged || added === entry?.path)) rightlyJudged++;
  else
    console.log(
      `OTHER ENTRY ${commit.slice(0, 9)}\n  judged ${judged}\n  added  ${adding.get(commit)?.join('\n         ')}`,
    );
  const ofForm = checks.filter(({ basis, status }) => basis === 'entry' && status === 'fail');
  if (ofForm.length > 0) openForForm++;
  for (const { message } of ofForm) console.log(`form ${commit.slice(0, 9)} ${message}`);
  for (const { name: checkName, status, claims, findings } of checks) {
    const count = counts[checkName];
    if (!count) continue;
    count[status]++;
    count.found += claims?.found ?? 0;
    count.checked += claims?.checked ?? 0;
    excused += findings.filter(({ message }) => message.includes('a squash or a rebase')).length;
    for (const { status: level, at, message } of findings) {
      if (level !== 'fail' && !(flags.warnings && checkName !== 'tests')) continue;
      const line = at && lineOf(at);
      console.log(`${level} ${commit.slice(0, 9)} ${checkName} ${at?.path}:${at?.line}\n  ${message}\n  > ${line}`);
    }
  }
}
console.log(`Up to ${last}:`);
console.log(`${chosen.length} of ${adding.size} commits that add an entry; that entry was judged in ${rightlyJudged}`);
console.log(`${openForForm} fail a check of form`);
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

function lineOf(at: { path: string; line: number }) {
  return fs.readFileSync(path.join(replay, at.path), 'utf8').split('\n')[at.line - 1]?.trim();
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

/** Oldest first, each with its new files, or with `path<tab>title` for each title that it adds. */
function commitsThatAddAnEntry(glob: string, pattern?: RegExp) {
  const show = pattern ? ['-p', '-U0'] : ['--name-only', '--diff-filter=A'];
  const query = [
    'log',
    '--reverse',
    '--diff-merges=first-parent',
    '--full-history',
    '-M',
    '--format=%x00%H',
    ...show,
    last,
  ];
  const found = new Map<string, string[]>();
  for (const output of git(source, '-c', 'core.quotePath=false', ...query, '--', `:(glob)${glob}`).split('\0')) {
    const [commit, ...lines] = output.split('\n').filter(Boolean);
    const added = pattern ? titlesAdded(lines, pattern) : lines;
    if (added.length > 0) found.set(commit, added);
  }
  return found;
}

/** A title that is only moved is not added. */
function titlesAdded(patch: string[], pattern: RegExp) {
  const added: string[] = [];
  const removed = patch.filter((line) => line.startsWith('-')).map((line) => line.slice(1).trim());
  let file = '';
  for (const line of patch) {
    if (line.startsWith('+++ b/')) file = line.slice('+++ b/'.length);
    const text = line.slice(1).trim();
    if (!line.startsWith('+') || line.startsWith('+++ ') || !pattern.test(text)) continue;
    if (removed.includes(text)) removed.splice(removed.indexOf(text), 1);
    else added.push(`${file}\t${text}`);
  }
  return added;
}
