import { programName } from '../shell.js';

/** A command's words, split into the programs that only start the next one, and the program that does the work. */
export interface Unwrapped {
  wrappers: { kind: WrapperKind; words: string[] }[];
  words: string[];
}

/** `python` finds the project's interpreter, `node` finds its binaries, and `coverage` measures. */
export type WrapperKind = 'python' | 'node' | 'coverage' | 'other';

export function unwrap(command: readonly string[]): Unwrapped {
  const wrappers: Unwrapped['wrappers'] = [];
  let words = [...command];
  for (;;) {
    const line = [programName(words[0]), ...words.slice(1)].join(' ');
    const kind = openings.find(([opening]) => opening.test(line))?.[1];
    const start = words.findIndex((word, index) => index > 0 && startsProgram(word, words[index - 1] ?? ''));
    if (!kind || start < 0) return { wrappers, words };
    wrappers.push({ kind, words: words.slice(0, start) });
    words = words.slice(start);
  }
}

/** The name or the folder of the environment that `conda run` is given. */
export function condaEnvironment(wrapper: readonly string[]): string | undefined {
  if (!/^(conda|mamba|micromamba)$/.test(programName(wrapper[0]))) return undefined;
  const words = wrapper.flatMap((word) => word.split('='));
  return words.find((_word, index) => /^(-[np]|--name|--prefix)$/.test(words[index - 1] ?? ''));
}

const openings: [RegExp, WrapperKind][] = [
  [/^(uv|poetry|pdm|pipenv|conda|mamba|micromamba) run /, 'python'],
  [/^(npx|(npm|pnpm|yarn) exec|(pnpm|yarn)(?= [^-])(?! (run|add|dlx|workspaces?) )) /, 'node'],
  [/^(nyc|c8) /, 'coverage'],
  [/^(dotenv|env-cmd|env|nice|timeout|xvfb-run) /, 'other'],
];

const programs =
  /^(python[\d.]*|py\.?test|coverage|node|tsx|_?mocha|ts-mocha|jest|vitest|react-scripts|go|cargo|nyc|c8|tsc|eslint|prettier)$/;

function startsProgram(word: string, before: string): boolean {
  return (
    programs.test(programName(word)) &&
    !/^(--with|--python|--package|--group|--extra|--name|-[pnr]|--require)$/.test(before)
  );
}
