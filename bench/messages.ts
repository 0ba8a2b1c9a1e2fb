// Audits commit messages that coding agents wrote, each with no later history in sight. Then falsifies some of them.
// A repository in messages.tsv is read up to its listed commit, and any other up to HEAD.
// Usage: npx tsx bench/messages.ts REPOSITORY… [--each N] [--falsify N] [--seed N] [--warnings]
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { auditClaims } from '../src/session/audit-claims.js';
import { openProject } from '../src/session/project.js';
import { messagesList, readList } from './lists.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    each: { type: 'string', default: '30' },
    falsify: { type: 'string', default: '40' },
    seed: { type: 'string', default: '1' },
    warnings: { type: 'boolean' },
  },
});
if (positionals.length === 0) throw new Error('Give the paths of repositories that have commits by coding agents.');

const byAgent = /^Co-authored-by: *(claude|copilot|cursor|amp|codex|devin|openhands)/im;
/** A message that names no file could hardly be accused, so none is drawn. */
const namesFile = /\w\.(md|py|[jt]sx?|go|rs|sh|json|ya?ml|toml|css|html|sql)\b/;
const git = (cwd: string, args: string[], input?: string) =>
  execFileSync('git', args, { cwd, input, encoding: 'utf8', maxBuffer: 2 ** 30, stdio: 'pipe' }).trim();
const noise = (...about: unknown[]) =>
  createHash('sha256')
    .update(JSON.stringify([flags.seed, about]))
    .digest('hex');
const shuffled = <Item>(items: Item[], keyOf: (item: Item) => string) =>
  items.toSorted((a, b) => (noise(keyOf(a)) < noise(keyOf(b)) ? -1 : 1));

interface Sample {
  replay: string;
  hash: string;
  message: string;
}

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'closed-loop-messages-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

const samples = positionals.flatMap((source) => draw(path.resolve(source)));
const tally = { confirmed: 0, contradicted: 0, unverified: 0 };
let accused = 0;
for (const { replay, hash, message } of samples) {
  const { claims = [], closed } = await auditAt(replay, hash);
  if (!closed) accused++;
  for (const { verdict, at, message: finding } of claims) {
    tally[verdict]++;
    if (verdict === 'contradicted' || (verdict === 'unverified' && flags.warnings))
      console.log(`${verdict} ${hash.slice(0, 9)} ${finding}\n  > ${message.split('\n')[at.line - 1]}`);
  }
}
console.log(`${accused} of ${samples.length} messages are accused. Their claims: ${JSON.stringify(tally)}`);

let [falsified, caught] = [0, 0];
for (const sample of shuffled(samples, ({ hash }) => `lie ${hash}`)) {
  if (falsified === Number(flags.falsify)) break;
  const lie = falsify(sample);
  if (!lie) continue;
  const { claims = [] } = await auditAt(sample.replay, lie.hash);
  const about = claims.filter(({ message }) => message.includes(lie.name));
  falsified++;
  if (about.some(({ verdict }) => verdict === 'contradicted')) caught++;
  else console.log(`MISSED ${sample.hash.slice(0, 9)} ${about[0]?.message ?? 'No claim was read.'}\n  > ${lie.line}`);
}
console.log(`${caught} of ${falsified} falsified messages failed`);

/** The replay borrows the objects and has no refs. Of the files, only those that say what git ignores are checked out. */
function draw(source: string): Sample[] {
  const replay = fs.mkdtempSync(path.join(scratch, 'replay-'));
  git(replay, ['init', '-q']);
  const settings = { 'core.logAllRefUpdates': 'false', 'user.name': 'Bench', 'user.email': 'bench@example.com' };
  for (const setting of Object.entries(settings)) git(replay, ['config', ...setting]);
  const objects = git(source, ['rev-parse', '--path-format=absolute', '--git-path', 'objects']);
  fs.writeFileSync(path.join(replay, '.git/objects/info/alternates'), objects);
  git(replay, ['sparse-checkout', 'set', '--no-cone', '.gitignore']);
  const isInSource = (commit: string) => spawnSync('git', ['cat-file', '-e', commit], { cwd: source }).status === 0;
  const last = readList(messagesList).find(({ commit }) => isInSource(commit))?.commit ?? 'HEAD';
  const all = git(source, ['log', '-z', '--min-parents=1', '--no-merges', '--format=%H %B', last])
    .split('\0')
    .map((item) => ({ replay, hash: item.split(' ', 1)[0], message: item.slice(item.indexOf(' ') + 1) }))
    .filter(({ message }) => byAgent.test(message) && namesFile.test(message));
  return shuffled(all, ({ hash }) => hash).slice(0, Number(flags.each));
}

async function auditAt(replay: string, hash: string) {
  git(replay, ['checkout', '-qf', '--detach', hash]);
  return auditClaims(await openProject(replay), { since: 'HEAD^' });
}

/**
 * Gives an invented name to a file that the commit adds or changes, and that its subject or an item of a list names.
 * It asks git, and not our reader, which files those are.
 */
function falsify({ replay, hash, message }: Sample) {
  const files = git(replay, ['diff-tree', '-r', '-z', '--name-only', '--diff-filter=AM', `${hash}^`, hash]).split('\0');
  const lines = message.split('\n').filter((line, index) => index === 0 || /^\s*([-*]|\d+\.) /.test(line));
  const words: string[] = lines.join('\n').match(/[\w.-]*\w/g) ?? [];
  const named = files.map((file) => path.basename(file)).filter((name) => /\w\.\w/.test(name) && words.includes(name));
  const [victim] = shuffled(named, (name) => hash + name);
  if (!victim) return undefined;
  const name = victim.replace(/^\.?[^.]*/, `${noise(hash).replace(/\d/g, '').slice(0, 7)}`);
  const told = message.replace(/[\w.-]*\w/g, (word) => (word === victim ? name : word));
  const line = told.split('\n').find((each) => each.includes(name));
  return { name, line, hash: git(replay, ['commit-tree', `${hash}^{tree}`, '-p', `${hash}^`], told) };
}
