import { cargoPackages, listenToCargo } from './output.js';
import { readIn } from '../folder.js';
import type { Launch, Runner } from '../runner.js';
import { dropFlags, programName } from '../shell.js';

export const cargoTest: Runner = {
  name: 'cargo test',
  language: 'rust',

  detect(folder) {
    if (!folder.files.includes('Cargo.toml')) return undefined;
    const manifest = readIn(folder, 'Cargo.toml');
    // Beside a root package, cargo would leave the workspace's other members out.
    const hasMembers =
      /^\[package\]/m.test(manifest) && /^members\s*=/m.test(manifest) && !/^default-members/m.test(manifest);
    return hasMembers ? 'cargo test --workspace' : 'cargo test';
  },

  recognises: (words) =>
    programName(words[0]) === 'cargo' && /^(test|t)$/.test(words[words[1]?.startsWith('+') ? 2 : 1] ?? ''),

  prepare(launch) {
    if (!launch.words && !launch.manifests.some((file) => file.endsWith('Cargo.toml'))) return undefined;
    launch.env.RUST_BACKTRACE = '1';
    // With the backtrace on, errors would carry one too, and print differently than the tests expect.
    launch.env.RUST_LIB_BACKTRACE ??= '0';
    launch.env.CARGO_TERM_COLOR = 'never';
    // insta would otherwise obey a setting that lets it rewrite its snapshots, or pass without them.
    Object.assign(launch.env, { INSTA_UPDATE: 'no', INSTA_FORCE_PASS: '0' });
    launch.mergeStreams = true;
    if (launch.words) {
      const end = launch.words.includes('--') ? launch.words.indexOf('--') : launch.words.length;
      const cargo = [
        ...dropFlags(launch.words.slice(0, end), /^(-q|--quiet|-v+|--verbose|--no-fail-fast)$/),
        '--no-fail-fast',
      ];
      const harness = dropFlags(
        dropFlags(launch.words.slice(end + 1), /^(-q|--quiet|--no-?capture|--show-output)$/),
        /^--format$/,
        true,
      );
      launch.words = launch.only ? narrow(cargo, harness, launch) : [...cargo, '--', ...harness];
    }
    return listenToCargo(launch);
  },
};

function narrow(cargo: string[], harness: string[], launch: Launch): string[] {
  const only = launch.only ?? [];
  const packages = cargoPackages(launch);
  const targets = only.map(({ unit, names }) => {
    if (names[0] === '--doc') return '--doc';
    const owner = packages.find(({ folder }) => folder === '.' || unit.startsWith(`${folder}/`));
    const inside = owner?.folder === '.' ? unit : unit.slice((owner?.folder.length ?? 0) + 1);
    const test = /^tests\/([^/]+?)(\.rs|\/main\.rs)$/.exec(inside)?.[1];
    if (test && !owner?.renamesTests) return `--test=${test}`;
    return inside === 'src/lib.rs' ? '--lib' : inside === 'src/main.rs' ? '--bins' : undefined;
  });
  const distinct = [...new Set(targets)];
  const chosen = cargo.some((word) => /^--(lib|bins?|tests?|examples?|bench(es)?|doc|all-targets)(=|$)/.test(word));
  const canChoose = !chosen && !targets.includes(undefined) && (distinct.length === 1 || !targets.includes('--doc'));
  const selectors = canChoose ? distinct.filter((target) => target !== undefined) : [];
  // A doc test's name holds its line, which a patch moves.
  const byName = only.every(({ names }) => names.length > 0 && names[0] !== '--doc');
  const names = byName
    ? [...(harness.includes('--exact') ? [] : ['--exact']), ...only.flatMap((test) => test.names)]
    : [];
  return [...cargo, ...selectors, '--', ...harness, ...names];
}
