import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import iconv from 'iconv-lite';
import { realPathOf, within } from '../workspace/paths.js';
import { UserError } from '../workspace/user-error.js';

/** One way to read a patch. The text holds one Latin-1 character a byte. */
export interface Reading {
  text: string;
  /** For `git apply`. */
  flags: string[];
}

export interface PatchPlace {
  root: string;
  /** Where the user is, relative to the root; empty at the root. */
  folder: string;
  exists(rootRelative: string): boolean;
}

const plainHeader = /^--- ([^\t\n]+)(\t.*)?\n\+\+\+ ([^\t\n]+)(\t.*)?\n(?=@@ )/gm;
const headerLine = /^(diff |index |--- |\+\+\+ |@@ |\\ |(new|old|deleted) (file )?mode |(rename|copy) (from|to) )/;
// `diff -N` dates an absent file at the epoch, in local time.
const epoch = /^\t(1970-01-01|1969-12-31) \d\d:\d\d:00/;

/** The ways in which a saved patch may be meant, likeliest first. */
export function readingsOf(patch: Buffer, place: PatchPlace): Reading[] {
  const saved = decode(patch);
  const text = /^@@ .*\r$|^diff --git .*\r$/m.test(saved) ? saved.replaceAll('\r\n', '\n') : saved;
  const gitHeaders = text.match(/^diff --git .*/gm);
  if (!gitHeaders && text.search(plainHeader) < 0) {
    const cause = text.trim() ? 'is not a unified diff' : 'is empty';
    throw new UserError(`The patch ${cause}. Make one with "git diff" or "diff -u".`, 'bad-patch');
  }

  const rooted = gitHeaders ? text : text.replace(plainHeader, (...match: string[]) => rootedHeader(match, place));
  const lacksPrefixes = gitHeaders?.some((header) => /^diff --git (.+) \1$/.test(header));
  const flags = [
    lacksPrefixes ? '-p0' : '-p1',
    ...(/^@@ .*\n(?:[-+\\].*\r?\n)*[ \n]/m.test(text) ? [] : ['--unidiff-zero']),
  ];
  // git writes paths from the root, unless it is told otherwise.
  const folders = gitHeaders && place.folder ? [[], [`--directory=${place.folder}`]] : [[]];
  const readings = folders.flatMap((folder) => [
    { text: rooted, flags: [...flags, ...folder] },
    // Saving with either line end hides which one the patched files have.
    { text: withCrlfContent(rooted), flags: [...flags, ...folder] },
  ]);
  // Files of both kinds in one patch that was saved with CRLF.
  return text === saved ? readings : [...readings, { text: rooted, flags: [...flags, '--ignore-space-change'] }];
}

function decode(patch: Buffer): string {
  // Windows PowerShell redirects into UTF-16.
  const isUtf16 = /^(\xFF\xFE|\xFE\xFF)/.test(patch.toString('latin1', 0, 2));
  const bytes = isUtf16 ? Buffer.from(iconv.decode(patch, 'utf16')) : patch;
  const marked = bytes.toString('latin1').replace(/^\xEF\xBB\xBF/, '');
  const text = marked.startsWith('\x1B[')
    ? Buffer.from(stripVTControlCharacters(bytes.toString())).toString('latin1')
    : marked;
  return text.endsWith('\n') ? text : `${text}${/\r\n[^\n]*$/.test(text) ? '\r' : ''}\n`;
}

function withCrlfContent(text: string): string {
  const lines = text.split('\n');
  const isContent = (line: string, index: number): boolean =>
    /^[-+ ].*(?<!\r)$|^[-+ ]$/s.test(line) && !headerLine.test(line) && !lines[index + 1]?.startsWith('\\');
  return lines.map((line, index) => (isContent(line, index) ? `${line}\r` : line)).join('\n');
}

/** A plain diff names two files that its author had somewhere. This finds the one file of the workspace that it means. */
function rootedHeader([, from = '', fromDate = '', to = '', toDate = '']: string[], place: PatchPlace): string {
  const [before, after] = [nameOf(from, fromDate), nameOf(to, toDate)];
  const names = [before, after].filter((name) => name !== undefined).sort((a, b) => a.length - b.length);
  const hasPrefixes =
    before && after
      ? before !== after && stripped(before) === stripped(after)
      : /^([ab]|new|old)\//.test(names[0] ?? '');
  const spellings = hasPrefixes ? [...names.map(stripped), ...names] : [...names, ...names.map(stripped)];
  const candidates = [place.folder, '']
    .flatMap((folder) => spellings.map((name) => path.resolve(place.root, folder, name)))
    .flatMap((file) => within(place.root, file) ?? within(place.root, realPathOf(file)) ?? []);
  const leavesRoot =
    within(place.root, realPathOf(path.resolve(place.root, place.folder, spellings[0] ?? ''))) === undefined;
  const existing = before === undefined ? undefined : candidates.find(place.exists);
  const file = existing ?? (leavesRoot ? undefined : candidates[0]);
  if (!file) throw new UserError(`The patch names ${names[0]}, which is outside the workspace.`, 'bad-patch');

  const side = (prefix: string, name?: string): string =>
    name === undefined ? '/dev/null' : quoted(`${prefix}/${file}`);
  return `--- ${side('a', before)}\n+++ ${side('b', after)}\n`;
}

function nameOf(written: string, date: string): string | undefined {
  if (written === '/dev/null' || epoch.test(date)) return undefined;
  const inQuotes = /^"(.*)"$/.exec(written)?.[1];
  const unquoted = inQuotes?.replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
    code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : ({ t: '\t', n: '\n' }[code] ?? code),
  );
  return Buffer.from(unquoted ?? written.trimEnd().replaceAll('\\', '/'), 'latin1').toString();
}

/** Without its first folder, unless that says where the path starts. */
function stripped(name: string): string {
  return name.replace(/^(?!\.\.\/)[^/]+\//, '');
}

function quoted(name: string): string {
  const bytes = Buffer.from(name).toString('latin1');
  return `"${bytes.replace(/[^ !#-[\]-~]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`)}"`;
}
