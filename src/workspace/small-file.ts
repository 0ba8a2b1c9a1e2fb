import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from './user-error.js';

/** Refuses what would hang the read or fill the memory: a pipe, a device, or a file over the limit. */
export function readSmallFile(file: string, maxBytes: number, refuse: (problem: string) => Error): Buffer {
  let problem: string;
  try {
    const stat = fs.statSync(file);
    if (stat.isFile() && stat.size <= maxBytes) return fs.readFileSync(file);
    problem = stat.isFile() ? `is over the limit of ${inUnits(maxBytes)}. Shorten it.` : 'is not a file. Move it away.';
  } catch (error) {
    problem = `cannot be read (${messageOf(error)}). Check its permissions.`;
  }
  throw refuse(problem);
}

/** No reader ever sees a part of it. */
export function writeAtomically(file: string, content: string | Buffer, mode?: number): void {
  const part = `${file}.${randomBytes(4).toString('hex')}.part`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  try {
    fs.writeFileSync(part, content);
    if (mode !== undefined) fs.chmodSync(part, mode);
    fs.renameSync(part, file);
  } finally {
    fs.rmSync(part, { force: true });
  }
}

function inUnits(bytes: number): string {
  const kilobytes = bytes / 1024;
  return kilobytes < 1024 ? `${kilobytes} KB` : `${kilobytes / 1024} MB`;
}
