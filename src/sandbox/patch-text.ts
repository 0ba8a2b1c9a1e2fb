import { decodeForEditing, markedEncodingOf } from '../workspace/decode.js';
import { toRawPath } from '../workspace/git-status.js';
import { UserError } from '../workspace/user-error.js';

/** One way to hand a patch to `git apply`, which says whether it fits. The text holds one character a byte. */
export interface PatchReading {
  text: string;
  flags: string[];
}

const gitHeader = /^diff --git (.*)/m;
const plainHeaders = /^--- ([^\t\n]+).*\n\+\+\+ ([^\t\n]+).*\n(?=@@ )/gm;
const hunkWithContext = /^@@ .*\n(?:[-+\\].*\r?\n)*[ \n]/m;
const headerWithCrlf = /^(@@|diff --git) .*\r$/m;

/** The ways in which a saved patch may be meant, likeliest first. `folder` is where the user is, from the root. */
export function readingsOf(patch: Buffer, root: string, folder: string): PatchReading[] {
  const saved = asSaved(patch);
  const text = headerWithCrlf.test(saved) ? saved.replaceAll('\r\n', '\n') : saved;
  const isOfGit = gitHeader.test(text);
  const flags = [hasPrefixes(text) ? '-p1' : '-p0', ...(hunkWithContext.test(text) ? [] : ['--unidiff-zero'])];
  // git writes paths from the root unless it is told otherwise, and diff writes them from where it ran.
  const starts = folder ? [[], [`--directory=${folder}`]] : [[]];
  if (!isOfGit) starts.reverse();
  // Saving with either line end hides which one the patched files have.
  const texts = [...new Set(isOfGit ? [text] : [text, withFirstNames(text, root)])].flatMap((one) => [
    one,
    withCrlf(one),
  ]);
  const readings = starts.flatMap((start) => texts.map((one) => ({ text: one, flags: [...flags, ...start] })));
  // Files of both kinds in one patch that was saved with CRLF.
  return text === saved ? readings : [...readings, { text, flags: [...flags, '--ignore-space-change'] }];
}

/** Without a byte order mark, a patch is the bytes of the files that it changes, whatever their encoding. */
function asSaved(patch: Buffer): string {
  const bytes = markedEncodingOf(patch) ? Buffer.from(decodeForEditing(patch, badPatch).text) : patch;
  const raw = bytes.toString('latin1');
  // eslint-disable-next-line no-control-regex -- the colours of `git diff --color`
  const text = raw.startsWith('\x1B[') ? raw.replace(/\x1B\[[\d;]*m/g, '') : raw;
  if (text.endsWith('\n')) return text;
  return text + (/\r\n[^\n]*$/.test(text) ? '\r\n' : '\n');
}

/** Whether names start with a folder that is no part of the path: `a/` and `b/`, or the two trees that were compared. */
function hasPrefixes(text: string): boolean {
  const namesOfGit = gitHeader.exec(text)?.[1];
  if (namesOfGit) return !/^(.+) \1$/.test(namesOfGit);
  const [header] = text.matchAll(plainHeaders);
  if (!header) {
    const cause = text.trim() ? 'is not a unified diff' : 'is empty';
    throw badPatch(`${cause}. Make one with "git diff" or "diff -u", saved as UTF-8.`);
  }
  const [, from = '', to = ''] = header;
  if (from.startsWith('./') || (from.startsWith('a/') && to.startsWith('b/'))) return true;
  if (from === '/dev/null' || to === '/dev/null') return [from, to].some((name) => /^"?([ab]|old|new)\//.test(name));
  const belowFirstFolder = (name: string): string => name.replace(/^[^/]+\//, '/');
  return from !== to && belowFirstFolder(from) === belowFirstFolder(to);
}

/** git patches the second of the two files that a plain diff names, but `diff -u file /tmp/edited` means the first. */
function withFirstNames(text: string, root: string): string {
  return text.replace(plainHeaders, (header, from: string, to: string) => {
    const name = from.replace(`${toRawPath(root)}/`, '');
    return [from, to].includes('/dev/null') ? header : `--- ${name}\n+++ ${name}\n`;
  });
}

function badPatch(problem: string): UserError {
  return new UserError(`The patch ${problem}`, 'bad-patch');
}

/** The line before "\ No newline at end of file" has no line end of its own. */
function withCrlf(text: string): string {
  return text.replace(/(?<!\r)\n(?!\\)/g, '\r\n');
}
