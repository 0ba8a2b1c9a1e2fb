import type { Ecosystem } from '../ecosystem.js';
import { cargoTest } from './cargo-test.js';
import { nextest } from './nextest.js';
import { rustSandbox } from './sandbox.js';

const unavailable = /no matching package named `(.+?)` found|failed to (?:download|get) `(.+?)`/;
const otherToolchain =
  /requires rustc \d[\d.]*\d|feature `edition\d+` is required|toolchain '\S+' is not installed|lock file version `?\d+`? (?:requires|was found)/;
const useOfEffects = /^\s*(?:pub )?use [^;]*\b(?:fs|process|net)\b[^;]*;/gm;

export const rust: Ecosystem = {
  name: 'rust',
  sources: /\.rs$/,
  runners: [cargoTest, nextest],
  manifests: /(^|\/)Cargo\.toml$/,
  testFiles: /(^|\/)tests\/[^/]*\.rs$/,
  commands: { programs: /^cargo$/, tools: { check: /^cargo (clippy|fmt)/, chore: /^cargo audit( |$)/ } },
  faults: {
    missingDependency(text) {
      const name = unavailable.exec(text)?.slice(1).find(Boolean);
      return name && `"${name}" is not available. Run "cargo fetch", then try again.`;
    },
    needsSetup(text) {
      const complaint = otherToolchain.exec(text)?.[0];
      return complaint && `The project needs another Rust toolchain ("${complaint}"). Install it with rustup`;
    },
  },
  sandbox: rustSandbox,
  canaries: {
    files: /\.rs$/,
    failing: (source, _mark, word) => Buffer.concat([source, Buffer.from(`\ncompile_error!("${word}");\n`)]),
  },
  effects: {
    calls:
      /\b(?:fs::(?!read|metadata|File\b)\w+|File::(?:create\w*|options)|OpenOptions|DirBuilder|remove_(?:file|dir\w*)|Command|Tcp\w+|Udp\w+|Unix(?:Stream|Datagram)|libc|extern "C"|reqwest|ureq|hyper|sqlx|diesel|rusqlite|postgres|redis)\b/,
    imported(words, source) {
      const isUsed = (name: string): boolean =>
        name === '*' || (words.has(name) && !/^(fs|File|self|read\w*)$/.test(name));
      const line = source.match(useOfEffects)?.find((use) => use.match(/\w+(?=\s*[,;}])|\*/g)?.some(isUsed));
      return line?.trim().replace(/\s+/g, ' ');
    },
  },
};
