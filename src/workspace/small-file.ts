import { readFileSync, statSync } from 'node:fs';
import { messageOf } from './user-error.js';

/** Refuses what would hang the read or fill the memory: a pipe, a device, or a file over the limit. */
export function readSmallFile(file: string, maxBytes: number, refuse: (problem: string) => Error): Buffer {
  let problem: string;
  try {
    const stat = statSync(file);
    if (stat.isFile() && stat.size <= maxBytes) return readFileSync(file);
    problem = stat.isFile() ? `is over the limit of ${inUnits(maxBytes)}. Shorten it.` : 'is not a file. Move it away.';
  } catch (error) {
    problem = `cannot be read (${messageOf(error)}). Check its permissions.`;
  }
  throw refuse(problem);
}

function inUnits(bytes: number): string {
  const kilobytes = bytes / 1024;
  return kilobytes < 1024 ? `${kilobytes} KB` : `${kilobytes / 1024} MB`;
}
