import { isDeepStrictEqual } from 'node:util';
import { parse, TomlError } from 'smol-toml';
import { UserError } from '../../workspace/user-error.js';
import { agents, isOurCommand } from './agents.js';

const { file } = agents.gptme;

/** TOML libraries drop comments, so the text is edited, and an edit counts only if it parses to what was meant. */
export function addTomlHook(text: string | undefined, eol: string, command: string): string {
  const { ours, others } = read(text ?? '');
  if (text && ours.length === 1 && ours[0] === command) return text;
  const clean = removeTomlHook(text ?? '');
  const fields = ['event = "session.end"', `command = ${JSON.stringify(command)}`];
  const gap = clean === '' ? '' : clean.endsWith('\n') ? eol : eol + eol;
  const candidates = [
    clean + gap + ['[[hooks.scripts]]', ...fields, ''].join(eol),
    ...[...clean.matchAll(/\bscripts\s*=\s*\[/g)].map(({ index, 0: opening }) =>
      splice(clean, index + opening.length, 0, `{ ${fields.join(', ')} }, `),
    ),
  ];
  const edited = candidates.find((candidate) => holds(candidate, [command], others));
  if (edited) return edited;
  throw new UserError(
    `${file} has "hooks" in a form that cannot be added to. Add this by hand:\n[[hooks.scripts]]\n${fields.join('\n')}`,
    'bad-hook-config',
  );
}

export function removeTomlHook(text: string): string {
  const { ours, others } = read(text);
  if (ours.length === 0) return text;
  const forms =
    /(?:(?<=\n)\r?\n)?^[ \t]*\[\[\s*hooks\.scripts\s*\]\].*(?:\r?\n[ \t]*\w+[ \t]*=.*)+(?:\r?\n)?|\{[^{}]*\},? ?/gm;
  const candidates = [...text.matchAll(forms)].map((match) => splice(text, match.index, match[0].length, ''));
  const edited = candidates.find((candidate) => holds(candidate, ours.slice(1), others));
  if (edited === undefined)
    throw new UserError(`The hook in ${file} has been rewritten. Remove it by hand.`, 'bad-hook-config');
  return removeTomlHook(edited);
}

function read(text: string): { ours: unknown[]; others: unknown } {
  try {
    const { hooks = {}, ...rest } = parse(text);
    const { scripts = [], ...otherHooks } = hooks as { scripts?: { command?: unknown }[] };
    const list = Array.isArray(scripts) ? scripts : [scripts];
    const ours = list.filter((script) => isOurCommand(script.command, 'gptme'));
    return {
      ours: ours.map((script) => script.command),
      others: [rest, otherHooks, list.filter((script) => !ours.includes(script))],
    };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new UserError(
      `${file}:${error.line}: ${error.message.split('\n', 1)[0]}. Mend that line. The file was left as it is.`,
      'bad-hook-config',
    );
  }
}

function holds(text: string, ours: unknown[], others: unknown): boolean {
  try {
    return isDeepStrictEqual(read(text), { ours, others });
  } catch {
    return false;
  }
}

function splice(text: string, start: number, length: number, inserted: string): string {
  return text.slice(0, start) + inserted + text.slice(start + length);
}
