import path from 'node:path';
import { parse } from 'shell-quote';
import type { PlannedStep, Step } from './test-plan.js';

/** Variables, substitutions, several lines, `~`, Windows' `%NAME%`, and `{a,b}`. */
const needsShell = /[$`\n]|(^|\s)~|%\w+%|(^|\s)[^\s'"]*\{[^\s'"]*,/;
const shellOwn =
  /^(cd|export|set|unset|source|\.|exit|exec|eval|if|for|while|case|trap|ulimit|umask|time|command|read|wait|type|[!{:])$/;

/** The steps of `a && b && c`, or the whole text as one step without words if it uses other shell syntax. */
export function parseSteps(text: string, start: string): Step[] {
  const unread = [{ text, globs: [], env: {}, cwd: start }];
  const steps: Step[] = [];
  let cwd = start;
  for (const command of commandsIn(text)) {
    const { env, words } = splitAssignments(command.words);
    const [program, target] = words;
    if (program === 'cd' && target && words.length === 2 && !path.isAbsolute(target)) {
      cwd = path.posix.join(cwd, target).replace(/\/$/, '');
    } else if (!program || shellOwn.test(program)) return unread;
    else steps.push({ text: joinWords(words, command.globs), words, globs: command.globs, env, cwd });
  }
  return steps.length > 0 ? steps : unread;
}

/** For a step that has no words of its own, what stands between its spaces. */
export function wordsOf({ words, text }: Step): string[] {
  return words ?? text.trim().split(/\s+/);
}

/** The program that does a step's work, and its arguments. */
export function callOf(step: PlannedStep): string[] {
  return wordsOf(step).slice(step.wrappers.flat().length);
}

/** The step as it would be typed. */
export function withEnv({ env, text }: Step): string {
  return [...Object.entries(env).map(([name, value]) => `${name}=${joinWords([value])}`), text].join(' ');
}

/** The words on one line, with the program's bare name first. */
export function lineOf([program, ...args]: readonly string[]): string {
  return [programName(program), ...args].join(' ');
}

/** Shell text in which each word stays one word, and only `globs` expand. */
export function joinWords(words: readonly string[], globs: readonly string[] = []): string {
  return words.map((word) => (globs.includes(word) ? quoteGlob(word) : quoteWord(word))).join(' ');
}

export function programName(word: string | undefined): string {
  return (word ?? '').replace(/^.*[\\/]/, '').replace(/\.(exe|cmd|bat|[cm]?js)$/i, '');
}

/** Drops flags written as `--flag` or `--flag=value`, and those of `withValue` also as `--flag value`. */
export function dropFlags(words: readonly string[], flags: RegExp, withValue?: RegExp): string[] {
  const nameOf = (word: string): string => word.replace(/=.*/s, '');
  const isValue = (before = ''): boolean => !before.includes('=') && Boolean(withValue?.test(before));
  return words.filter(
    (word, index) => !flags.test(nameOf(word)) && !withValue?.test(nameOf(word)) && !isValue(words[index - 1]),
  );
}

/** The commands between `&&`. None, if the text has any other operator. */
function commandsIn(text: string): { words: string[]; globs: string[] }[] {
  if (needsShell.test(text.trim())) return [];
  const commands = [{ words: [] as string[], globs: [] as string[] }];
  for (const entry of parse(text, {}, { escape: process.platform === 'win32' ? '^' : '\\' })) {
    const command = commands.at(-1);
    if (typeof entry === 'string') command?.words.push(entry);
    else if ('pattern' in entry && !/\s/.test(entry.pattern)) {
      command?.words.push(entry.pattern);
      command?.globs.push(entry.pattern);
    } else if ('op' in entry && entry.op === '&&') commands.push({ words: [], globs: [] });
    else return [];
  }
  return commands;
}

/** Splits `A=1`, also behind `env` or `cross-env`, off the front of a command. */
function splitAssignments(command: string[]): { env: Record<string, string>; words: string[] } {
  const env: Record<string, string> = {};
  for (const [index, word] of command.entries()) {
    const [, name, value = ''] = /^([A-Za-z_]\w*)=(.*)$/s.exec(word) ?? [];
    const setsNext = /^(env|cross-env)$/.test(word) && /^\w+=/.test(command[index + 1] ?? '');
    if (name) env[name] = value;
    else if (!setsNext) return { env, words: command.slice(index) };
  }
  return { env, words: [] };
}

function quoteWord(word: string): string {
  if (process.platform === 'win32') return /^[\w@+=:,./\\-]+$/.test(word) ? word : `"${word.replaceAll('"', '""')}"`;
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function quoteGlob(glob: string): string {
  return process.platform === 'win32' ? glob : glob.replace(/[^\w@%+=:,./*?[\]-]/gu, '\\$&');
}
