import os from 'node:os';
import { isLoopback } from './host.js';

export interface InstalledModel {
  name: string;
  sizeBytes: number;
}

/** The share of memory that a model may take. The rest is for its window, the editor and the tests. */
const memoryShare = 0.6;
/** Between the usual 8 GB, where the larger default would crowd the machine, and 16 GB. */
const roomyMemoryBytes = 12e9;

/** The model to pull on a machine that has none for code, with the size of its download. */
export function defaultModel(memoryBytes: number): { name: string; sizeBytes: number } {
  return memoryBytes < roomyMemoryBytes
    ? { name: 'qwen2.5-coder:1.5b', sizeBytes: 986e6 }
    : { name: 'qwen2.5-coder:7b', sizeBytes: 4.7e9 };
}

/** Best first: those that fit in memory, then coding models, then those that take instructions, then the largest. */
export function rankModels(models: readonly InstalledModel[], memoryBytes: number): InstalledModel[] {
  const fitting = models.filter((model) => fitsInMemory(model, memoryBytes));
  const tooLarge = models.filter((model) => !fitting.includes(model));
  const isBase = ({ name }: InstalledModel): boolean => /\bbase\b/i.test(name);
  fitting.sort(
    (a, b) =>
      Number(isCodingModel(b)) - Number(isCodingModel(a)) ||
      Number(isBase(a)) - Number(isBase(b)) ||
      b.sizeBytes - a.sizeBytes,
  );
  return [...fitting, ...tooLarge.sort((a, b) => a.sizeBytes - b.sizeBytes)];
}

export function isCodingModel({ name }: InstalledModel): boolean {
  return /(?<!en|de)code|coding|devstral/i.test(name);
}

export function fitsInMemory({ sizeBytes }: InstalledModel, memoryBytes: number): boolean {
  return sizeBytes <= memoryBytes * memoryShare;
}

/** Another machine's memory is unknown, so whatever its owner installed is taken to fit. */
export function memoryAt(host: string): number {
  return isLoopback(host) ? os.totalmem() : Infinity;
}
