import path from 'node:path';
import { readText } from '../folder.js';
import type { Launch } from '../runner.js';
import { isTestPath } from '../test-paths.js';
import type { Rerun } from '../test-run.js';
import { jvmSource, packageIn } from './classes.js';

/** Windows takes a command line of 8,191 characters. */
const mostChars = 4000;

/** The tests to run, each as `Class` or `Class#method`. None, if no filter can name them: all are then run. */
export function selectorsOf({ only = [], root }: Launch): string[] {
  const lists = only.map((rerun) => (rerun.names.length > 0 ? rerun.names : classesOf(rerun, root)));
  const all = new Set(lists.flat());
  const selectors = [...all].filter((one) => !one.includes('#') || !all.has(one.replace(/#.*/, '')));
  return lists.every((list) => list.length > 0) && selectors.join().length <= mostChars ? selectors : [];
}

/** None for a folder: a filter for all its classes would also run those that the build leaves out. */
function classesOf({ unit }: Rerun, root: string): string[] {
  if (!jvmSource.test(unit) || !isTestPath(unit)) return [];
  const source = readText(root, unit);
  const name = [packageIn(source), path.posix.parse(unit).name].filter(Boolean).join('.');
  return source.includes('@Nested') ? [name, `${name}$*`] : [name];
}
