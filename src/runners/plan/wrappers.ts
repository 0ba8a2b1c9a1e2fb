import type { Wrapper } from '../ecosystem.js';
import { ecosystems } from '../ecosystems.js';
import { lineOf, programName } from '../shell.js';

const wrappers: Wrapper[] = [
  ...ecosystems.flatMap(({ commands }) => commands?.wrappers ?? []),
  { opening: /^(dotenv|env-cmd|env|nice|timeout|xvfb-run) / },
];
/** A wrapper's flags whose value can be a program's name. */
const namingFlag = /^(--with|--python|--package|--group|--extra|--name|-[pnr]|--require)$/;

/** The first words of a command, by the program that they belong to, as far as those only start the next one. */
export function wrappersIn(words: readonly string[]): string[][] {
  const startsProgram = (word: string, index: number): boolean =>
    index > 0 &&
    !namingFlag.test(words[index - 1] ?? '') &&
    ecosystems.some(({ commands }) => commands?.programs?.test(programName(word)));
  const start = words.findIndex(startsProgram);
  return start > 0 && wrapperOf(words) ? [words.slice(0, start), ...wrappersIn(words.slice(start))] : [];
}

/** The wrapper that a command starts with. */
export function wrapperOf(words: readonly string[]): Wrapper | undefined {
  return wrappers.find(({ opening }) => opening.test(lineOf(words)));
}
