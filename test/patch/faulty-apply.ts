// Applies changes with a fault at one step on the disk. Usage: node BUNDLE ROOT CHANGES kill|full STEP
import fs from 'node:fs/promises';
import { applyChanges } from '../../src/patch/apply.js';
import { fromStored } from '../../src/workspace/file-change.js';

const [root, changes, fault, step] = process.argv.slice(2);
let steps = 0;

function breakBefore(owner, name: string) {
  const original = owner[name];
  owner[name] = async function (...args) {
    if (++steps !== Number(step)) return original.apply(this, args);
    if (name === 'writeFile') await original.call(this, args[0].slice(0, args[0].length / 2));
    if (fault === 'kill') process.kill(process.pid, 'SIGKILL');
    throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
  };
}

async function main() {
  const handle = await fs.open(process.argv[1]);
  for (const name of ['writeFile', 'truncate']) breakBefore(Object.getPrototypeOf(handle), name);
  await handle.close();
  breakBefore(fs, 'rename');
  await applyChanges(root, JSON.parse(changes).map(fromStored)).catch((error) => console.log(error.message));
}

void main();
