import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const made: string[] = [];
let madeBeforeTest = 0;
process.on('exit', () => removeFoldersAfter(0));

/** Mocha loads these. A sandbox looks through all of the temp folder, so what a test leaves there slows the later ones. */
export const mochaHooks = {
  beforeEach() {
    madeBeforeTest = made.length;
  },
  afterEach: () => removeFoldersAfter(madeBeforeTest),
};

function removeFoldersAfter(kept: number) {
  for (const folder of made.splice(kept)) fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}

/** A new folder that goes when the process ends, or else with the test that made it. */
export function makeFolder(parent = os.tmpdir()) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(parent, 'cl-test-')));
  made.push(folder);
  return folder;
}

export function writeFiles(root: string, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), content);
  }
}

export function git(root: string, ...args: string[]) {
  const settings = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false', 'core.autocrlf=false'];
  return execFileSync('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], {
    cwd: root,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
  });
}

/** Commits everything, and gives the new commit's hash. */
export function commit(root: string, message = 'Change files') {
  git(root, 'add', '-A');
  git(root, 'commit', '-q', '--allow-empty', '-m', message);
  return git(root, 'rev-parse', 'HEAD').trim();
}

/** A real repository with `files` as its only commit. */
export function makeRepository(files: Record<string, string | Buffer>) {
  const root = makeFolder();
  git(root, 'init', '-q', '-b', 'main');
  writeFiles(root, files);
  commit(root, 'Start');
  return root;
}

/** A hash of every name, mode, link and byte under `root`, ignored files and git's data included, receipts aside. */
export function hashTree(root: string) {
  const hash = createHash('sha256');
  const visit = (relative: string) => {
    if (relative === '.git/closed-loop') return;
    const file = path.join(root, relative);
    const stat = fs.lstatSync(file);
    hash.update(`${relative}\0${stat.mode}\0`);
    if (stat.isSymbolicLink()) hash.update(fs.readlinkSync(file));
    else if (stat.isFile()) hash.update(fs.readFileSync(file));
    else for (const name of fs.readdirSync(file).sort()) visit(path.posix.join(relative, name));
  };
  visit('');
  return hash.digest('hex');
}
