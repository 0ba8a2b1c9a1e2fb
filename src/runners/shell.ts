import path from 'node:path';
import { parse } from 'shell-quote';
import type { Step } from './test-plan.js';

/** The steps of `a && b && c`, or the whole text as one step without words if it uses other shell syntax. */
export function parseSteps(text: string, cwd: string): Step[] {
  const unread = [{ text, globs: [], env: {}, cwd }];
  if (/[$`\n]|(^|\s)~|%\w+%|(^|\s)[^\s'"]*\{[^\s'"]*,/.test(text.trim())) return unread;
  const commands: { words: string[]; globs: string[] }[] = [{ words: [], globs: [] }];
  for (const entry of parse(text, {}, { escape: process.platform === 'win32' ? '^' : '\\' })) {
    const command = commands[commands.length - 1];
    if (typeof entry === 'string') command?.words.push(entry);
    else if ('pattern' in entry && !/\s/.test(entry.pattern)) {
      command?.words.push(entry.pattern);
      command?.globs.push(entry.pattern);
    } else if ('op' in entry && entry.op === '&&') commands.push({ words: [], globs: [] });
    else return unread;
  }

  const steps: Step[] = [];
  for (const { words, globs } of commands) {
    const env = takeAssignments(words);
    const [program, target] = words;
    if (program === 'cd' && target && words.length === 2 && !path.isAbsolute(target)) {
      cwd = path.posix.join(cwd, target).replace(/\/$/, '');
    } else if (!program || shellOwn.test(program)) return unread;
    else steps.push({ text: joinWords(words, globs), words, globs, env, cwd });
  }
  return steps.length > 0 ? steps : unread;
}

/** Shell text in which each word stays one word, and only `globs` expand. */
export function joinWords(words: readonly string[], globs: readonly string[] = []): string {
  return words.map((word) => (globs.includes(word) ? quoteGlob(word) : quoteWord(word))).join(' ');
}

export function programName(word: string | undefined): string {
  return (word ?? '').replace(/^.*[\\/]/, '').replace(/\.(exe|cmd|bat|[cm]?js)$/i, '');
}

/** Drops flags, written as `--flag` or `--flag=value`, and as `--flag value` if they take one. */
export function dropFlags(words: readonly string[], flags: RegExp, takesValue = false): string[] {
  const isFlag = (word = ''): boolean => flags.test(word.replace(/=.*/s, ''));
  return words.filter((word, index) => {
    const before = words[index - 1];
    return !isFlag(word) && !(takesValue && isFlag(before) && !before?.includes('='));
  });
}

const shellOwn =
  /^(cd|export|set|unset|source|\.|exit|exec|eval|if|for|while|case|trap|ulimit|umask|time|command|read|wait|type|[!{:])$/;

/** Takes `A=1`, also behind `env` or `cross-env`, off the front of `words`. */
function takeAssignments(words: string[]): Record<string, string> {
  const env: Record<string, string> = {};
  for (;;) {
    const assignment = /^([A-Za-z_]\w*)=(.*)$/s.exec(words[0] ?? '');
    if (assignment?.[1]) env[assignment[1]] = assignment[2] ?? '';
    else if (!/^(env|cross-env)$/.test(words[0] ?? '') || !/^\w+=/.test(words[1] ?? '')) return env;
    words.shift();
  }
}

function quoteWord(word: string): string {
  if (process.platform === 'win32') return /^[\w@+=:,./\\-]+$/.test(word) ? word : `"${word.replaceAll('"', '""')}"`;
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function quoteGlob(glob: string): string {
  return process.platform === 'win32' ? glob : glob.replace(/[^\w@%+=:,./*?[\]-]/gu, '\\$&');
}
