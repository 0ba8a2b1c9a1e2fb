const fs = require('node:fs');

const tickMs = 2;
const shortestMs = 5;
// Older editors can only give the whole process's time, which counts its other threads too.
const cpuUsage = (since) => (process.threadCpuUsage ?? process.cpuUsage)(since);

/** Appends `end time, gap, CPU time` in milliseconds for each late tick. Every extension shares this loop. */
exports.activate = () => {
  const report = fs.createWriteStream(process.env.PROBE_REPORT, { flags: 'a' });
  let [last, cpu] = [performance.now(), cpuUsage()];
  setInterval(() => {
    const gapMs = performance.now() - last;
    const { user, system } = cpuUsage(cpu);
    if (gapMs >= shortestMs) report.write(`${Date.now()},${gapMs},${(user + system) / 1000}\n`);
    [last, cpu] = [performance.now(), cpuUsage()];
  }, tickMs);
};
