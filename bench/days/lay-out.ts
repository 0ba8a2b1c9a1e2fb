import { changedFiles, layOutCommit } from '../commits/lay-out.js';
import type { Day } from './list.js';

/** Not the product's own rule, as it judges the product's patches. */
const testOrSnapshot = /(^|\/)(tests?|testdata|__snapshots__)\/|_test\.go$|\.snap$/;

export function isTest(file: string): boolean {
  return testOrSnapshot.test(file);
}

export function layOutDay(clone: string, { commit, kind }: Day, root: string): void {
  const work = changedFiles(clone, commit).filter((file) => isTest(file) === (kind === 'first'));
  layOutCommit(clone, commit, root, work);
}
