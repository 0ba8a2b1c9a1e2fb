import { readdirSync } from 'node:fs';

/** Nothing for a folder that is gone, or that we may not read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
