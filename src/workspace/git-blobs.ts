import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { splitAtNul } from './git.js';
import type { GitReader } from './git-reader.js';
import { fromRawPath } from './git-status.js';

/** A regular file, by its name's bytes as Latin-1. Without `bytes` it is read from disk. */
export interface BlobSource {
  rawPath: string;
  bytes?: Buffer;
}

/** The id that each file's blob would have once added, found without running a filter or writing an object. */
export async function predictBlobIds(repository: GitReader, files: BlobSource[]): Promise<Map<string, string>> {
  if (files.length === 0) return new Map();
  const [ids, filters] = await Promise.all([hashWithGit(repository, files, true), filtersOf(repository, files)]);
  const unconverted = await hashWithGit(repository, files, false);
  const converted = files.filter(({ rawPath }) => ids.get(rawPath) !== unconverted.get(rawPath));
  for (const rawPath of await keepingTheirCrlf(repository, converted)) ids.set(rawPath, unconverted.get(rawPath) ?? '');
  for (const file of files) {
    if (filters.get(file.rawPath) !== 'lfs' || ids.get(file.rawPath) === unreadable) continue;
    const pointer = await lfsPointer(file.bytes ? [file.bytes] : createReadStream(onDisk(repository, file.rawPath)));
    if (pointer) ids.set(file.rawPath, blobId(repository, pointer));
  }
  return ids;
}

/** The configured filter of each file that has one. */
export async function filtersOf(repository: GitReader, files: BlobSource[]): Promise<Map<string, string>> {
  const filters = new Map<string, string>();
  if (repository.filters.length === 0 || files.length === 0) return filters;
  const input = Buffer.from(files.map((file) => file.rawPath).join('\0'), 'latin1');
  const items = splitAtNul(await repository.read(['check-attr', '-z', '--stdin', 'filter'], input), 'latin1');
  for (let index = 0; index < items.length; index += 3) {
    const [rawPath = '', , name = ''] = items.slice(index, index + 3);
    if (repository.filters.includes(name)) filters.set(rawPath, name);
  }
  return filters;
}

export function blobId(repository: GitReader, bytes: Buffer): string {
  return createHash(repository.hashAlgorithm).update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

export function onDisk(repository: GitReader, rawPath: string): Buffer {
  return Buffer.concat([Buffer.from(`${repository.root}/`), Buffer.from(rawPath, 'latin1')]);
}

const unreadable = 'unreadable';
const lfsHeader = 'version https://git-lfs.github.com/spec/v1\n';
/** With more, the command line could grow too long for Windows, so all files are listed instead. */
const maxPathArguments = 100;
/** A row of `ls-files --eol` for a file with CRLF in the index, and no attribute that forces conversion. */
const rowWithCrlf = /^i\/(?:crlf|mixed) +\S+ +attr\/(?:text=auto[^\t]*| *)\t(.*)$/s;

async function hashWithGit(repository: GitReader, files: BlobSource[], convert: boolean): Promise<Map<string, string>> {
  const ids = new Map<string, string>();
  for (const { rawPath, bytes } of files) {
    if (!bytes) continue;
    const args = ['hash-object', '--stdin', `--path=${fromRawPath(rawPath)}`];
    ids.set(rawPath, convert ? (await repository.read(args, bytes)).toString().trim() : blobId(repository, bytes));
  }
  let waiting = files.filter((file) => !file.bytes).map((file) => file.rawPath);
  while (waiting.length > 0) {
    const input = Buffer.from(waiting.map((name) => `"${name.replace(/["\\\n\r]/g, inOctal)}"\n`).join(''), 'latin1');
    const flags = convert ? [] : ['--no-filters'];
    const { stdout } = await repository.ask(['hash-object', '--stdin-paths', ...flags], input);
    // git stops at a file that vanished or cannot be read.
    const found = [...(stdout.toString().match(/\w+/g) ?? []), unreadable];
    waiting.slice(0, found.length).forEach((rawPath, index) => ids.set(rawPath, found[index] ?? unreadable));
    waiting = waiting.slice(found.length);
  }
  return ids;
}

function inOctal(character: string): string {
  return `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
}

/** Automatic conversion spares a file whose blob already has CRLF, which hash-object does not look at. */
async function keepingTheirCrlf(repository: GitReader, files: BlobSource[]): Promise<string[]> {
  if (files.length === 0) return [];
  const wanted = new Set(files.map((file) => file.rawPath));
  const paths = files.length > maxPathArguments ? [] : [...wanted].map((name) => `:(literal)${fromRawPath(name)}`);
  const listed = splitAtNul(await repository.read(['ls-files', '-z', '--eol', '--', ...paths]), 'latin1');
  return listed.flatMap((item) => rowWithCrlf.exec(item)?.[1] ?? []).filter((rawPath) => wanted.has(rawPath));
}

/** What Git LFS stores for this content. It passes an empty file and a pointer through as they are. */
async function lfsPointer(chunks: AsyncIterable<Buffer> | Buffer[]): Promise<Buffer | undefined> {
  const hash = createHash('sha256');
  let size = 0;
  for await (const chunk of chunks) {
    if (size === 0 && chunk.toString('latin1', 0, lfsHeader.length) === lfsHeader) return undefined;
    hash.update(chunk);
    size += chunk.length;
  }
  return size === 0 ? undefined : Buffer.from(`${lfsHeader}oid sha256:${hash.digest('hex')}\nsize ${size}\n`);
}
