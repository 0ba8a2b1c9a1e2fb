import { existsSync } from 'node:fs';
import path from 'node:path';
import { variantVariable, type BatchRecipe, type BatchRequest } from '../batch-recipe.js';
import { foldersOf, upwards } from '../folder.js';
import type { Launch, Runner, Setup } from '../runner.js';
import { dropFlags, programName } from '../shell.js';
import type { Rerun } from '../test-run.js';
import { storesSnapshots } from '../updating.js';
import { type CargoPackage, cargoPackages, readManifest } from './manifest.js';
import { listenToCargo } from './output.js';

const targetFlag = /^--(lib|bins?|tests?|examples?|bench(es)?|doc|all-targets)(=|$)/;

export const cargoTest: Runner = {
  name: 'cargo test',

  detect(folder) {
    if (!folder.files.includes('Cargo.toml')) return undefined;
    const { package: own, workspace } = readManifest(folder.project.root, folder.path);
    // Beside a root package, cargo would leave the workspace's other members out.
    return own && workspace?.members && !workspace['default-members'] ? 'cargo test --workspace' : 'cargo test';
  },

  recognises: (words) => /^(test|t)$/.test(subcommandOf(words)[0] ?? ''),

  prepare,
  batch,
  takesGuesses: 'file',
  traces: 'nothing',

  dialect: {
    start: /^(test|t)$/,
    harmless: /^--(no-fail-fast|locked|offline|frozen|release|no-?capture|show-output)$/,
    harmlessWithValue: /^(-j|--(jobs|test-threads))$/,
  },
};

/** The words after `cargo` and its toolchain. None for another program. */
export function subcommandOf(words: readonly string[]): string[] {
  return programName(words[0]) === 'cargo' ? words.slice(words[1]?.startsWith('+') ? 2 : 1) : [];
}

export function cargoEnvironment(launch: Launch): NodeJS.ProcessEnv {
  return {
    RUST_BACKTRACE: '1',
    // With the backtrace on, errors would carry one too, and print differently than the tests expect.
    RUST_LIB_BACKTRACE: launch.env.RUST_LIB_BACKTRACE ?? '0',
    CARGO_TERM_COLOR: 'never',
    // insta would otherwise obey a setting that lets it rewrite its snapshots, or pass without them.
    INSTA_UPDATE: storesSnapshots(launch.env) ? 'always' : 'no',
    INSTA_FORCE_PASS: '0',
  };
}

/** The flags to add to `words`, so that only the chosen tests are built. */
export function targetFlags(words: readonly string[], launch: Launch): string[] {
  return launch.only && !words.some((word) => targetFlag.test(word)) ? targetsOf(launch.only, launch) : [];
}

function prepare(launch: Launch): Setup {
  const { words, only } = launch;
  if (!words && foldersOf('Cargo.toml', launch.plan.manifests).length === 0) return {};
  const env = { ...cargoEnvironment(launch), ...(launch.watch?.isClose && { RUST_TEST_THREADS: '1' }) };
  const setup = { env, listener: listenToCargo(launch), mergesStreams: true };
  if (!words) return setup;

  const end = words.includes('--') ? words.indexOf('--') : words.length;
  const cargo = [...dropFlags(words.slice(0, end), /^(-q|--quiet|-v+|--verbose|--no-fail-fast)$/), '--no-fail-fast'];
  const harness = dropFlags(words.slice(end + 1), /^(-q|--quiet|--no-?capture|--show-output)$/, /^--format$/);
  cargo.push(...targetFlags(cargo, launch));
  // A doc test's name holds its line, which a patch moves.
  if (only?.every(({ names }) => names.length > 0 && names[0] !== '--doc')) {
    if (!harness.includes('--exact')) harness.push('--exact');
    harness.push(...only.flatMap((test) => test.names));
  }
  return { ...setup, words: [...cargo, '--', ...harness] };
}

function batch({ plan, step, tests }: BatchRequest): BatchRecipe | undefined {
  const site = { plan, root: plan.root };
  const [target] = targetsOf(tests, site);
  const owner = cargoPackages(site).find(({ folder }) => upwards(tests[0]?.unit ?? '').includes(folder));
  const { words } = step;
  if (!words || !owner || !target || target === '--doc') return undefined;
  const cargo = dropFlags(
    words.slice(0, words.includes('--') ? words.indexOf('--') : undefined),
    /^--(workspace|all)$/,
  );
  const manifest = `--manifest-path=${path.posix.relative(step.cwd, `${owner.folder}/Cargo.toml`)}`;
  return {
    // `extern crate` serves a crate that has no `std` of its own.
    isOn: (variant) =>
      `({ extern crate std as own; own::env::var_os("${variantVariable}").map_or(false, |on| on == "${variant}") })`,
    build: [...cargo.filter((word) => !targetFlag.test(word)), target, manifest, '--no-run', '--message-format=json'],
    arguments: ['--exact', ...tests.flatMap(({ names }) => names)],
    runIn: owner.folder,
    folderVariable: 'CARGO_MANIFEST_DIR',
  };
}

/** The flags that build only these tests' binaries. None, if one is unknown, or cargo would refuse them together. */
function targetsOf(only: Rerun[], launch: Pick<Launch, 'plan' | 'root'>): string[] {
  const packages = cargoPackages(launch);
  const targets = [...new Set(only.map((rerun) => targetOf(rerun, packages, launch.root)))];
  const isMixed = targets.length > 1 && targets.includes('--doc');
  return !isMixed && targets.every((target) => target !== undefined) ? targets : [];
}

function targetOf({ unit, names, isGuess }: Rerun, packages: CargoPackage[], root: string): string | undefined {
  if (names[0] === '--doc') return '--doc';
  const owner = packages.find(({ folder }) => upwards(unit).includes(folder));
  const inside = path.posix.relative(owner?.folder ?? '.', unit);
  const test = /^tests\/([^/]+?)(\.rs|\/main\.rs)$/.exec(inside)?.[1];
  if (test && !owner?.renamesTests) return `--test=${test}`;
  // Any module of the source is most likely the library's, where there is one.
  if (isGuess && inside.startsWith('src/') && existsSync(path.join(root, owner?.folder ?? '.', 'src/lib.rs')))
    return '--lib';
  return { 'src/lib.rs': '--lib', 'src/main.rs': '--bins' }[inside];
}
