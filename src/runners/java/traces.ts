import path from 'node:path';
import type { Classes } from './classes.js';

/** A class loader and a module may stand before the class, as in `app//shop.Fee.of(Fee.java:3)`. */
const frame = /^\s+at (?:[^\s/(]*\/){0,2}([^\s(]+)\.([^.(]+)\((?:([^:()]+):(\d+))?/;
const omission = /^\s+\.\.\. \d+ (more|common frames omitted)/;
/** What `toString` gives by default ends in a number that differs from run to run. */
const identity = /(?<=[\w;])@[\da-f]{5,8}\b/g;

/**
 * A stack trace with the project's frames alone, each once and with its file's path. The first cause goes first, since
 * the innermost place is where a reader starts. `near` is a root-relative file of the module that ran.
 */
export function readTrace(trace: string, classes: Classes, near: string): string {
  const seen = new Set<string>();
  const keepOwn = (line: string): string[] => {
    const [, className, method, fileName, row] = frame.exec(line) ?? [];
    if (!className) return omission.test(line) ? [] : [line];
    const file = fileName && classes.fileOf(className, near, fileName);
    if (!file || seen.has(`${file}:${row}`)) return [];
    seen.add(`${file}:${row}`);
    return [`    at ${className.replace(/.*\./, '')}.${method} (${path.join(classes.root, file)}:${row})`];
  };
  const errors = trace.replace(identity, '@…').split(/^Caused by: /m);
  return errors
    .reverse()
    .map((error) => error.trimEnd().split(/\r?\n/).flatMap(keepOwn).join('\n'))
    .join('\nWhich caused: ');
}
