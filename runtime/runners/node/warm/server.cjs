// Speaks src/runners/warm-protocol.ts, and runs none of the project's code: it hands each candidate to a child.
// A child's first turn is an ordinary run. It takes further ones only while turns.cjs finds that it is clean.
const { spawn } = require('node:child_process');
const { cpSync, existsSync, mkdtempSync, rmSync } = require('node:fs');
const path = require('node:path');
const { workerData } = require('node:worker_threads');
const { deadlineIn } = require('./clock.cjs');
const { post, receive } = require('./mailbox.cjs');

const { folder: home, words, env, ended } = workerData;
/** Any other file may be a setting, which a child has read long before. */
const code = /\.([cm]?[jt]sx?|vue|svelte)$/;
/** On Windows the processes that a Node.js has started end with it. */
const hasGroups = process.platform !== 'win32';

class Child {
  folder = mkdtempSync(path.join(home, 'child-'));
  turns = 0;
  /** The files of its last candidate. */
  changed = [];
  isGone = false;

  constructor() {
    const options = { env: { ...env, CLOSED_LOOP_SPARE: this.folder }, stdio: 'ignore', detached: hasGroups };
    this.process = spawn(process.execPath, words, options);
    this.exit = new Promise((resolve) => this.process.on('exit', resolve).on('error', resolve));
    this.exit.then(() => (this.isGone = true));
    this.ready = receive(this.folder, 'ready', () => this.isGone);
  }

  async run(request) {
    const isLate = deadlineIn(this.folder, request.timeoutMs);
    this.changed = request.changed;
    post(this.folder, `request-${++this.turns}`, request);
    const reply = await receive(this.folder, `reply-${this.turns}`, () => this.isGone || isLate());
    if (reply) return reply;
    if (!this.isGone) return { outcome: 'timed-out', isLast: true };
    if (this.turns > 1) return { outcome: 'unknown', note: 'the process ended', isLast: true };
    return { outcome: 'ran', note: 'new process', isLast: true };
  }

  async end() {
    try {
      process.kill(hasGroups ? -this.process.pid : this.process.pid, 'SIGKILL');
    } catch {
      // It has ended, and left nothing.
    }
    await this.exit;
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

let child, spare;

async function answer(request) {
  if (!request.changed.every((file) => code.test(file) && existsSync(file))) {
    return { outcome: 'unknown', note: 'a file is removed, or is no code' };
  }
  // A runner remembers where it has found a module.
  if (child && !child.changed.every((file) => existsSync(file))) await retire();
  if (!child) [child, spare] = [spare ?? new Child(), new Child()];
  const { isLast, ...reply } = await child.run(request);
  if (isLast) await retire();
  // After the reply the copy may hold anything, so the spare must have read all that it reads.
  await spare.ready;
  return reply;
}

async function retire() {
  await child.end();
  child = undefined;
}

/** The first reply is held against an ordinary run, so it has to come from a reused child, as later ones will. */
async function rehearse(request) {
  const folder = mkdtempSync(path.join(home, 'rehearsal-'));
  cpSync(request.folder, folder, { recursive: true });
  const reply = await answer({ ...request, folder });
  if (child) return answer(request);
  cpSync(folder, request.folder, { recursive: true });
  return reply;
}

async function serve() {
  for (let turn = 1; ; turn++) {
    const request = await receive(home, `request-${turn}`);
    const reply = await (turn === 1 ? rehearse : answer)(request);
    post(home, `reply-${turn}`, { ...reply, isCold: !child });
  }
}

serve().finally(() => {
  Atomics.store(ended, 0, 1);
  Atomics.notify(ended, 0);
});
