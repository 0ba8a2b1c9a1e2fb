// Runs in a child of the server, and lets its runner take one candidate after another.
const { Session } = require('node:inspector');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { redirect } = require('../report.cjs');
const { post, receiveBlocking } = require('./mailbox.cjs');

/** This child's own. Unlike the copy and the temp folder, it is not emptied between turns. */
const folder = process.env.CLOSED_LOOP_TURNS;
// A runner that a test starts is part of that test.
delete process.env.CLOSED_LOOP_TURNS;

/** Runners keep a little of every run. This is well below what the sandbox allows. */
const mostGrowthBytes = 400 * 1024 * 1024;

module.exports = { folder, takeTurns, scriptsInProcess };

/**
 * To be called when the runner's ordinary run is over. Returns only if the process cannot be used again.
 * - `held`: the files that the runner itself has loaded, and will not load again.
 * - `loaded`: the files that the last run has loaded anew.
 * - `run(stale)` runs the test again, and reports as ever. `stale` are the files that differ from the last run's.
 * - `clean()` undoes a run. It gives the reason if it cannot.
 */
async function takeTurns({ held, loaded, run, clean }) {
  let { changed } = receiveBlocking(folder, 'request-1');
  const isLoadedAnew = (file) => loaded.has(file) && !held.has(file);
  const doubt = (await clean()) ?? (changed.every(isLoadedAnew) ? undefined : 'a file was not loaded anew');
  if (doubt) {
    process.once('exit', () =>
      post(folder, 'reply-1', { outcome: 'ran', note: `new process: ${doubt}`, isLast: true }),
    );
    return;
  }
  post(folder, 'reply-1', { outcome: 'ran', note: 'new process' });
  const mostBytes = process.memoryUsage.rss() + mostGrowthBytes;

  async function take(request) {
    if (request.changed.some((file) => held.has(file))) return { outcome: 'unknown', note: 'the runner holds a file' };
    const stale = [...new Set([...changed, ...request.changed])];
    changed = request.changed;
    loaded.clear();
    redirect(request.folder);
    await run(stale);
    const leak = await clean();
    const isLast = Boolean(leak) || process.memoryUsage.rss() > mostBytes;
    if (!changed.every(isLoadedAnew)) return { outcome: 'unknown', note: 'a file was not loaded anew', isLast };
    return { outcome: 'ran', note: leak ? `reused, but ${leak}` : 'reused', isLast };
  }

  for (let turn = 2; ; turn++) {
    const request = receiveBlocking(folder, `request-${turn}`);
    const reply = await take(request).catch(() => ({ outcome: 'unknown', note: 'the runner failed', isLast: true }));
    post(folder, `reply-${turn}`, reply);
  }
}

/** The files that Node.js has loaded so far, by `require` or by `import`. A runner's own contexts are left out. */
function scriptsInProcess() {
  const files = new Set(Object.keys(require.cache));
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params: { url, isModule, executionContextAuxData } }) => {
    const isImported = isModule && executionContextAuxData?.isDefault && url.startsWith('file:');
    if (isImported) files.add(path.normalize(fileURLToPath(url)));
  });
  session.post('Debugger.enable');
  session.disconnect();
  return files;
}
