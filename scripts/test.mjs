// Usage: npm test [-- SUITE|FILE… --grep PATTERN --real-model]
import { parseArgs } from 'node:util';
import { buildProject } from './lab/project.mjs';
import { runScript, SetupError } from './lab/report.mjs';
import { planJobs } from './suites/jobs.mjs';
import { startInstalls } from './suites/needs.mjs';
import { runJobs } from './suites/run-jobs.mjs';

/** Enough to tell why a test failed from the end of a log. Its suite's output has the whole error. */
const shownMessageLength = 600;

await runScript(async () => {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: { grep: { type: 'string' }, 'real-model': { type: 'boolean' } },
  });
  const jobs = planJobs(positionals, { grep: values.grep, realModel: values['real-model'] });
  const built = buildProject();
  const prepare = startInstalls(jobs, built);
  await built;
  const results = await runJobs(jobs, prepare);

  const width = Math.max(...results.map(({ name }) => name.length));
  for (const { name, passed, failed, seconds } of results) {
    const columns = [failed > 0 ? 'FAILED' : 'ok    ', name.padEnd(width), `${seconds} s`.padStart(6)];
    console.log(columns.join('  ') + (passed > 0 ? `  ${passed} of ${passed + failed} tests` : ''));
  }

  for (const { title, message } of results.flatMap(({ failures }) => failures)) {
    console.log(`\nFAILED  ${title}\n${message.slice(0, shownMessageLength)}`);
  }

  const [passed, failed, skipped] = ['passed', 'failed', 'skipped'].map((count) =>
    results.reduce((sum, result) => sum + result[count], 0),
  );
  if (passed + failed === 0 && jobs.some((job) => job.isMocha)) throw new SetupError('No test ran. Check --grep.');
  console.log(`\n${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`);
  return failed > 0 ? 1 : 0;
});
