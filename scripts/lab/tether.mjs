// Runs the command in its arguments, and ends it with all its children once stdin closes.
// The pipe closes however its other end dies, SIGKILL included.
import { spawn, spawnSync } from 'node:child_process';

const graceMs = 3000;
const [program, ...args] = process.argv.slice(2);
const child = spawn(program, args, { detached: process.platform !== 'win32', stdio: ['ignore', 'inherit', 'inherit'] });

child.on('error', (error) => {
  console.error(error.message);
  process.exit(127);
});
child.on('exit', (code) => {
  signalTree('SIGKILL');
  process.exit(code ?? 1);
});
process.stdin.resume().on('close', () => {
  signalTree('SIGTERM');
  setTimeout(() => signalTree('SIGKILL'), graceMs);
});

function signalTree(signal) {
  if (process.platform === 'win32') {
    if (child.exitCode === null) spawnSync('taskkill', ['/pid', String(child.pid), '/t', '/f']);
    return;
  }
  try {
    process.kill(-child.pid, signal);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}
