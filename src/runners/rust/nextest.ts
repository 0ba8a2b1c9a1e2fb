import { writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Launch, Runner, Setup } from '../runner.js';
import { dropFlags } from '../shell.js';
import { cargoEnvironment, subcommandOf, targetFlags } from './cargo-test.js';
import { listenToNextest } from './nextest-output.js';

/** These would stop it early, try a red test again, or hide what the listener reads. */
const dropped = {
  switches: /^--(ff|nff|(no-)?fail-fast|no-?capture|no-output-indent)$/,
  withValue: /^--(max-fail|retries|color|show-progress|message-format|(final-)?status-level|(failure|success)-output)$/,
};
const added = [
  '--no-fail-fast',
  '--retries=0',
  '--final-status-level=none',
  '--failure-output=immediate',
  '--success-output=immediate',
];
/** It names a running test only once that is slow. A project's own limit comes before this one. */
const tellsOfSlowTests = '[profile.default]\nslow-timeout = "500ms"\n';
const noTestsExitCode = 4;

export const nextest: Runner = {
  name: 'cargo nextest',
  // It runs no doc tests, so it is no project's suite unless someone says so.
  detect: () => undefined,
  recognises: (words) => /^nextest (run|r)$/.test(subcommandOf(words).slice(0, 2).join(' ')),
  prepare,
  takesGuesses: 'file',
  traces: 'nothing',

  dialect: {
    start: /^(run|r)$/,
    harmless: /^--((no-)?fail-fast|locked|offline|frozen|release|no-?capture|hide-progress-bar)$/,
    harmlessWithValue: /^(-j|--(test-threads|retries|max-fail|(final-)?status-level|(failure|success)-output))$/,
  },
};

function prepare(launch: Launch): Setup {
  const { words, only, watch, scratch } = launch;
  if (!words) return {};
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  const own = dropFlags(words.slice(0, end), dropped.switches, dropped.withValue);
  // A test that a filter leaves out is listed as skipped too.
  own.push(...added, `--status-level=${only ? 'pass' : 'skip'}`, ...targetFlags(own, launch));
  if (only?.every(({ names }) => names.length > 0)) {
    const tests = only.flatMap(({ names }) => names.map((name) => `test(=${name.replace(/[\\/),]/g, '\\$&')})`));
    own.push('-E', tests.join('+'));
  }
  if (watch) {
    const file = path.join(scratch, 'nextest.toml');
    writeFileSync(file, tellsOfSlowTests);
    own.push(`--tool-config-file=closed-loop:${file}`);
  }
  return {
    words: [...own, ...dropFlags(words.slice(end), dropped.switches)],
    env: cargoEnvironment(launch),
    listener: listenToNextest(launch, nextest.name),
    mergesStreams: true,
    noTestsExitCode,
  };
}
