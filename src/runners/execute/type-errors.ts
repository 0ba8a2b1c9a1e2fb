import { createHash } from 'node:crypto';
import path from 'node:path';
import type { ProcessResult } from '../../workspace/process.js';
import { shortened } from '../../workspace/wording.js';
import type { Complaint } from '../checker.js';
import { checkers } from '../ecosystems.js';
import { readText, relativeTo } from '../folder.js';
import type { PlannedStep } from '../test-plan.js';
import type { TypeErrorResult } from '../test-run.js';

/** A message spells out whole types, and a name has to fit a line. */
const longest = { name: 160, failure: 2000 };

/** What a checker's step found in the copy at `root`. None, if it passed or broke down. */
export function typeErrorsOf(step: PlannedStep, run: ProcessResult, root: string): TypeErrorResult[] {
  const checker = checkers.find(({ name }) => name === step.checker);
  if (run.ending !== 'exited' || !checker?.errorExitCodes.includes(run.exitCode ?? 0)) return [];
  const lines = new Map<string, string[]>();
  // go vet tells of an error once for the package, and once for its tests.
  const told = checker.read(run.output.replaceAll('\r\n', '\n'));
  const keyOf = ({ file, line, column, message }: Complaint): string =>
    [path.normalize(file), line, column, message].join();
  return [...new Map(told.map((one) => [keyOf(one), one])).values()].map((complaint) => {
    const { line, column, hidesOthers } = complaint;
    const absolute = path.resolve(root, step.cwd, complaint.file);
    const file = relativeTo(root, absolute) ?? complaint.file;
    if (!lines.has(file)) lines.set(file, readText(absolute).split('\n'));
    const code = lines.get(file)?.[line - 1]?.trim() ?? '';
    const message = complaint.message.replaceAll(root + path.sep, '');
    // Some messages name another line, which moves too.
    const name = shortened(message.replace(/\n.*/s, '').replace(/(?<=\bline|\.go):? ?\d+(:\d+)?/g, ''), longest.name);
    return {
      id: `${checker.name}: ${file}: ${name}`,
      name,
      file,
      line,
      status: 'failed',
      failure: shortened(`${file}:${line}${column ? `:${column}` : ''}: ${message}`, longest.failure),
      checker: checker.name,
      codeKey: createHash('sha1').update(code).digest('hex'),
      hidesOthers,
    };
  });
}

/**
 * Tells apart the errors that one file has in the same words. Each keeps the id that it has in `earlier`: by the code of
 * its line, or else by its order. No id holds a line's number, so edits above it change nothing.
 */
export function identified(
  errors: readonly TypeErrorResult[],
  earlier: readonly TypeErrorResult[] = [],
): TypeErrorResult[] {
  const stemOf = ({ checker, file, name }: TypeErrorResult): string => `${checker}: ${file}: ${name}`;
  const free = new Map<string, TypeErrorResult[]>();
  for (const error of earlier) free.set(stemOf(error), [...(free.get(stemOf(error)) ?? []), error]);
  const counts = new Map([...free].map(([stem, alike]) => [stem, alike.length]));

  const ids = new Map<TypeErrorResult, string>();
  for (const isExact of [true, false]) {
    for (const error of errors.filter((one) => !ids.has(one))) {
      const alike = free.get(stemOf(error)) ?? [];
      const index = alike.findIndex(({ codeKey }) => !isExact || codeKey === error.codeKey);
      for (const { id } of index < 0 ? [] : alike.splice(index, 1)) ids.set(error, id);
    }
  }
  // A message spells types out, so a patch elsewhere can reword an error on a line that it left alone.
  for (const error of errors.filter((one) => !ids.has(one))) {
    const taken = new Set(ids.values());
    const twin = earlier.find(
      ({ id, file, codeKey, name }) =>
        !taken.has(id) && file === error.file && codeKey === error.codeKey && unquoted(name) === unquoted(error.name),
    );
    if (twin) ids.set(error, twin.id);
  }
  const freshId = (stem: string): string => {
    const count = (counts.get(stem) ?? 0) + 1;
    counts.set(stem, count);
    return count > 1 ? `${stem} #${count}` : stem;
  };
  return errors.map((error) => ({ ...error, id: ids.get(error) ?? freshId(stemOf(error)) }));
}

function unquoted(message: string): string {
  return message.replace(/'[^']*('|$)|"[^"]*("|$)/g, '');
}
