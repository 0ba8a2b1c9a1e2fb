import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { languageOf } from '../../patch/languages.js';
import { upwards } from '../../runners/folder.js';

export interface Frame {
  path: string;
  /** From 0. */
  row: number;
}

/** Python's `File "a.py", line 3`, or any other language's `a.js:3` and `a.ts(3`. */
const framePattern =
  /File "([^"\n]+)", line (\d+)|(?:^|[(\t]|\bat |❯ |--> | {2}| (?=\S+:\d))(?:file:\/\/)?([^\n():]*?[^\s():]\.\w{1,6})[:(](\d+)/gm;
/** `framePattern` is slow on a very long line, such as a dumped value, and no frame lies that far in. */
const longLine = /^(.{500}).+$/gm;
/** Babel's `SyntaxError: a.js: Unexpected token (3:25)`. */
const babelPlace = /\bSyntaxError: (.+?\.\w+): .* \((\d+):\d+\)/g;
/** The JVM's `at a.b.C.run(C.java:3)` has the file's folders in its package, and Maven writes `C.java:[3,25]`. */
const jvmFrame = /\bat (?:[^\s/(]*\/){0,2}((?:\w+\.)*)[\w$]+\.[\w$<>]+\((\w+\.(?:java|kt):\d+)\)/g;
const mavenPlace = /(?<=\.java:)\[(?=\d+[,\]])/g;
const foreign = /(^|\/)(node_modules|site-packages|dist-packages|\.cargo|rustc|pkg\/mod)\/|^node:/;

/** The places in the project's files that a failure names, innermost first. */
export function framesIn(failure: string, files: readonly string[], near = ''): Frame[] {
  const frames: Frame[] = [];
  const resolved = new Map<string, string | undefined>();
  const text = failure
    .replace(longLine, '$1')
    .replace(babelPlace, 'at $1:$2')
    .replace(mavenPlace, '')
    .replace(jvmFrame, (_frame, folders: string, place: string) => `at ${folders.replaceAll('.', '/')}${place}`);
  for (const match of text.matchAll(framePattern)) {
    const named = match[1] ?? match[3] ?? '';
    if (!resolved.has(named)) resolved.set(named, resolveNamed(named, files, near));
    const path = resolved.get(named);
    if (path) frames.push({ path, row: Number(match[2] ?? match[4]) - 1 });
  }
  return frames[0]?.path.endsWith('.py') ? frames.reverse() : frames;
}

/** Runners print paths from the root, from a package, or as a bare name, and put words before them. */
function resolveNamed(named: string, files: readonly string[], near: string): string | undefined {
  const words = unescape(named).replaceAll('\\', '/').trim().split(' ');
  for (const tail of words.map((_, from) => words.slice(from).join(' '))) {
    const path = tail.replace(/^(\.\.?\/)+/, '');
    if (foreign.test(path)) return undefined;
    const matches = files.filter((file) => file === path || file.endsWith(`/${path}`));
    const meant = posix.join(baseOf(near, files), path);
    const best = matches.find((file) => file === meant) ?? matches.sort((a, b) => a.length - b.length)[0];
    if (best) return best;
  }
  return undefined;
}

/** The folder that a test's paths start from. Node's start from its package, where `a.js` is not `test/a.js`. */
function baseOf(test: string, files: readonly string[]): string {
  const folder = posix.dirname(test);
  if (languageOf(test)?.family !== 'javascript') return folder;
  return upwards(folder).find((one) => files.includes(posix.join(one, 'package.json'))) ?? folder;
}
