import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { makeTempFolder, run } from '../lab/programs.mjs';
import { say, SetupError } from '../lab/report.mjs';

/** Only against a hang: many times what the longest suite takes on two shared cores. */
const jobLimitMs = 1_800_000;
/** Beside the editor's lane. A suite often waits for a timer or the disk, so there is one lane more than cores. */
const plainLanes = Math.min(os.availableParallelism(), 4);
/** These start first, so that no lane is left alone with one at the end. */
const longSuites = ['fix', 'sandbox', 'runners', 'confinement', 'terminal', 'package'].map((name) => `test/${name}`);

/** Runs the jobs side by side, but never two editors at once, and the real model last and alone. */
export async function runJobs(jobs, prepare) {
  const results = [];
  const drain = async (...queues) => {
    for (const queue of queues) {
      while (queue.length > 0) results.push(await runJob(queue.shift(), prepare, jobs.length === 1));
    }
  };

  const [checks, plain, editor, model] = ['nothing', 'tools', 'editor', 'model'].map((kind) =>
    jobs.filter(({ needs }) => needs === kind),
  );
  const place = ({ name }) =>
    [...longSuites, name].findIndex((suite) => name === suite || name.startsWith(`${suite} `));
  plain.sort((a, b) => place(a) - place(b));
  const lanes = Array.from({ length: plainLanes }, () => drain(checks, plain));
  await Promise.all([drain(editor, plain), ...lanes]);
  await drain(model);
  return results;
}

async function runJob(job, prepare, isAlone) {
  const failure = { name: job.name, passed: 0, failed: 1, skipped: 0, failures: [], seconds: 0 };
  let env;
  try {
    env = await prepare(job);
  } catch (error) {
    say(`${job.name} cannot run:\n${error instanceof SetupError ? error.message : error.stack}`);
    return failure;
  }

  say(`Running ${job.name}`);
  const countsFile = path.join(makeTempFolder('counts'), 'counts.json');
  const started = Date.now();
  const { exitCode, output } = await run([process.execPath, ...job.args], {
    env: { ...process.env, ...env, SUITE_COUNTS: countsFile },
    timeout: jobLimitMs,
    ...(isAlone && { stdio: ['ignore', 'inherit', 'inherit'] }),
  });
  const seconds = Math.round((Date.now() - started) / 1000);
  console.log(`--- ${job.name} ${exitCode === 0 ? 'passed' : 'FAILED'} in ${seconds} s\n${output}`);

  if (!job.isMocha) return { ...failure, seconds, failed: exitCode === 0 ? 0 : 1 };
  // A suite that died, or that exited before its end, has failed whatever it had counted.
  if (!fs.existsSync(countsFile)) return { ...failure, seconds };
  const counts = JSON.parse(fs.readFileSync(countsFile, 'utf8'));
  return { ...failure, seconds, ...counts, failed: Math.max(counts.failed, exitCode === 0 ? 0 : 1) };
}
