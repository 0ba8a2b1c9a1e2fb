// Loaded before anything of the project's. The command's first Node.js becomes the server and never runs the command.
// Each child of the server is that same command, which waits here until there is a candidate.
const path = require('node:path');
const { isMainThread, Worker } = require('node:worker_threads');
const { post, receiveBlocking } = require('./mailbox.cjs');

const { CLOSED_LOOP_WARM: serverFolder, CLOSED_LOOP_SPARE: childFolder } = process.env;
delete process.env.CLOSED_LOOP_WARM;
delete process.env.CLOSED_LOOP_SPARE;

if (isMainThread && serverFolder) becomeServer();
else if (isMainThread && childFolder) awaitCandidate();

function becomeServer() {
  const ended = new Int32Array(new SharedArrayBuffer(4));
  const words = [...process.execArgv, ...process.argv.slice(1)];
  const workerData = { folder: serverFolder, words, env: { ...process.env }, ended };
  new Worker(path.join(__dirname, 'server.cjs'), { workerData, execArgv: [], env: {} });
  Atomics.wait(ended, 0, 0);
  process.exit(1);
}

function awaitCandidate() {
  // Node.js loads these slowly, and they read nothing of the project's.
  for (const name of ['node:assert', 'node:test', 'node:test/reporters']) require(name);
  post(childFolder, 'ready', {});
  const { folder } = receiveBlocking(childFolder, 'request-1');
  process.env.CLOSED_LOOP_REQUEST = path.join(folder, 'request.json');
  process.env.CLOSED_LOOP_TURNS = childFolder;
}
