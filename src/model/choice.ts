import os from 'node:os';
import { isLoopback } from './host.js';
import type { InstalledModel } from './installed.js';

/** The model to pull on a machine that has none for code, with the size of its download. */
export function defaultModel(memoryBytes: number): { name: string; sizeBytes: number } {
  return memoryBytes < 12e9
    ? { name: 'qwen2.5-coder:1.5b', sizeBytes: 986e6 }
    : { name: 'qwen2.5-coder:7b', sizeBytes: 4.7e9 };
}

/** Best first: those that fit in memory, then coding models, then those that take instructions, then the largest. */
export function rankModels(models: readonly InstalledModel[], memoryBytes: number): InstalledModel[] {
  const merit = (model: InstalledModel): number =>
    fitsInMemory(model, memoryBytes) ? 4 + (isCodingModel(model) ? 2 : 0) + (/\bbase\b/i.test(model.name) ? 0 : 1) : 0;
  return models.toSorted(
    (a, b) => merit(b) - merit(a) || (merit(a) > 0 ? b.sizeBytes - a.sizeBytes : a.sizeBytes - b.sizeBytes),
  );
}

export function isCodingModel({ name }: InstalledModel): boolean {
  return /(?<!en|de)code|coding|devstral/i.test(name);
}

/** The rest is for the model's window, the editor and the tests. */
export function fitsInMemory({ sizeBytes }: InstalledModel, memoryBytes: number): boolean {
  return sizeBytes <= memoryBytes * 0.6;
}

/** Another machine's memory is unknown, so whatever its owner installed is taken to fit. */
export function memoryAt(host: string): number {
  return isLoopback(host) ? os.totalmem() : Infinity;
}
