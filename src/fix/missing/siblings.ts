import { posix } from 'node:path';
import { upwards } from '../../runners/folder.js';
import { isPackageIndex } from '../../runners/test-files/modules.js';
import type { IsTest } from '../../runners/test-files/test-files.js';
import { isRunnerConfiguration } from '../../runners/test-paths.js';
import type { Codebase, SourceFile } from '../codebase.js';
import { similarity, stemsOf } from '../words.js';

/** Enough to tell a habit from one file's whim. */
const mostSiblings = 4;

/** The files that a new one should be like: those of its kind that lie nearest, and of those the ones named most alike. */
export async function siblingsOf(path: string, codebase: Codebase, isTest: IsTest): Promise<SourceFile[]> {
  const { ext, name } = posix.parse(path);
  const folders = upwards(posix.dirname(path));
  const isOfKind = (other: string): boolean =>
    other !== path && other.endsWith(ext) && !isTest(other) && !isRunnerConfiguration(other);
  const distance = (other: string): number => {
    const own = upwards(posix.dirname(other));
    const shared = own.findIndex((folder) => folders.includes(folder));
    const isPlumbing = isPackageIndex(other) || /(^|\/)(doc|lib|mod|main|__main__|\w+-info)\.\w+$/.test(other);
    const alike = similarity(name, posix.parse(other).name, (text) => [...stemsOf(text)]);
    return shared + folders.indexOf(own[shared] ?? '.') + Number(isPlumbing) - alike / 2;
  };
  const ranked = codebase.files.filter(isOfKind).map((other) => ({ other, distance: distance(other) }));
  const nearest = ranked.sort((a, b) => a.distance - b.distance).slice(0, mostSiblings);
  const files = await Promise.all(nearest.map(({ other }) => codebase.file(other)));
  return files.filter((file) => file !== undefined).filter(({ text }) => text.trim());
}
