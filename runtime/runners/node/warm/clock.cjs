// A test's time limit is meant for the test. A mark in a child's folder stops the server's clock while the runner
// compiles or starts a worker, which can take many times as long.
const { existsSync, rmSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');

module.exports = { stopClock, startClock, offTheClock, deadlineIn };

function stopClock(folder) {
  writeFileSync(join(folder, 'stopped'), '');
}

function startClock(folder) {
  rmSync(join(folder, 'stopped'), { force: true });
}

function offTheClock(folder, work) {
  stopClock(folder);
  try {
    return work();
  } finally {
    startClock(folder);
  }
}

/** Gives a function that is to be asked often whether the time is up. */
function deadlineIn(folder, leftMs) {
  let askedAt = Date.now();
  return () => {
    if (!existsSync(join(folder, 'stopped'))) leftMs -= Date.now() - askedAt;
    askedAt = Date.now();
    return leftMs < 0;
  };
}
