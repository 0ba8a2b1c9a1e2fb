import { isCode, languageOf } from '../patch/languages.js';
import type { Checker } from './checker.js';
import type { Ecosystem } from './ecosystem.js';
import { go } from './go/go.js';
import { java } from './java/java.js';
import { node } from './node/node.js';
import { python } from './python/python.js';
import type { Runner } from './runner.js';
import { rust } from './rust/rust.js';

/** Of two with as many files in a folder, the earlier is tried first. */
export const ecosystems: readonly Ecosystem[] = [python, node, go, rust, java];

export const runners: readonly Runner[] = ecosystems.flatMap((ecosystem) => ecosystem.runners);

export const checkers: readonly Checker[] = ecosystems.flatMap((ecosystem) => ecosystem.checkers ?? []);

export function ecosystemOf(file: string): Ecosystem | undefined {
  return ecosystems.find(({ sources }) => sources.test(file));
}

/** Code that people write, in a language that patch/ knows or that an ecosystem claims. */
export function isSource(file: string): boolean {
  return isCode(file) || (!languageOf(file) && ecosystemOf(file) !== undefined);
}

export function runnerNamed(name: string | undefined): Runner | undefined {
  return runners.find((runner) => runner.name === name);
}
