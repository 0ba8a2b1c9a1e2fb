import { createPatch } from 'diff';
import { changedFiles, inLayout, layOutCommit, textAt } from '../commits/lay-out.js';
import { applyOffer, differenceFromAuthors, textIn, type Offer } from '../commits/offer.js';
import { assertFinished, runCommand } from '../fix-rate/measure.js';
import { languageOf } from '../../src/patch/languages.js';
import type { Talk } from '../talk.js';
import { isTest, layOutDay } from './lay-out.js';
import { countAssertions, isPartOf } from './lines.js';
import type { Day } from './list.js';
import { startAuthorsModel } from './scripted-model.js';
import { runChangedTests, type Tests } from './tests.js';

/** `meant` is measured with `--intended` and without. */
export type Mode = 'intended' | 'unflagged' | 'first';

export interface Run {
  cli: string;
  mode: Mode;
  flags: Record<string, string | number | undefined>;
  isScripted: boolean;
}

export interface Result {
  report: Offer;
  /** Of the whole command. */
  seconds: number;
  /** Absent with no offer. */
  patched?: Patched;
  /** Of the scripted model. */
  talk?: Talk;
}

/** What the best offer does, once it is applied. */
export interface Patched {
  files: string[];
  tests: Omit<Tests, 'output'>;
  lostAssertions: number;
  /** What a reader has to label. Empty where the patch has the authors' code or, with no flag, only takes theirs back. */
  difference: string;
}

export function measureDay(clone: string, day: Day, { cli, mode, flags, isScripted }: Run): Promise<Result> {
  const layOut = (root: string) => layOutDay(clone, day, root);
  return inLayout(layOut, async (root) => {
    const script = isScripted ? await startAuthorsModel(clone, day.commit) : undefined;
    try {
      const all = { ...flags, ...script?.flags, intended: mode === 'intended' || undefined };
      const { report, seconds } = await runCommand<Offer>(cli, 'fix', all, root);
      assertFinished(day.name, report, all.model !== undefined);
      const patched = report.patch ? await inspect(report, clone, day, mode, root) : undefined;
      return { report, seconds, patched, talk: script?.talk };
    } finally {
      await script?.close();
    }
  });
}

/** The task's own tests on the source that they were written for: the parent for `meant`, and the commit for `first`. */
export function runAsWritten(clone: string, day: Day): Promise<Tests> {
  return runWith(clone, day, day.kind === 'meant' ? [] : undefined);
}

/** Why the task breaks the rule of its kind, if it does. */
export async function faultOf(clone: string, day: Day): Promise<string | undefined> {
  const layOut = (root: string) => layOutDay(clone, day, root);
  const asLaidOut = await inLayout(layOut, (root) => runChangedTests(clone, day, root));
  if (asLaidOut.isGreen) return 'It is green as it is laid out.';
  const whole = await runWith(clone, day, undefined);
  if (!whole.isGreen || whole.passed === 0) return `The commit is not green:\n${whole.output}`;
  const parent = day.kind === 'meant' ? await runAsWritten(clone, day) : undefined;
  return parent && !parent.isGreen ? `The parent is not green:\n${parent.output}` : undefined;
}

function runWith(clone: string, day: Day, files: string[] | undefined): Promise<Tests> {
  const layOut = (root: string) => layOutCommit(clone, day.commit, root, files);
  return inLayout(layOut, (root) => runChangedTests(clone, day, root));
}

async function inspect(report: Offer, clone: string, day: Day, mode: Mode, root: string): Promise<Patched> {
  const files = applyOffer(report, root);
  const versions = files.map((file) => ({
    file,
    parent: textAt(clone, `${day.commit}^`, file),
    authors: textAt(clone, day.commit, file),
    offered: textIn(root, file),
  }));
  const lostAssertions = versions
    .filter(({ file }) => mode !== 'first' && isTest(file))
    .reduce((lost, { parent, offered }) => lost + Math.max(0, countAssertions(parent) - countAssertions(offered)), 0);

  let difference = '';
  if (mode === 'first') {
    const sources = changedFiles(clone, day.commit).filter((file) => !isTest(file) && languageOf(file));
    difference = await differenceFromAuthors(clone, day.commit, root, [...sources, ...files]);
  } else {
    for (const { file, parent, authors, offered } of versions) {
      // The work holds the authors' source and the parent's tests, and a patch may move either towards the other side.
      const [start, goal] = isTest(file) ? [parent, authors] : [authors, parent];
      if (isPartOf([start, offered], [start, goal])) continue;
      difference += createPatch(file, parent, authors, 'parent', 'authors');
      difference += createPatch(file, start, offered, 'work', 'offered');
    }
  }
  const { isGreen, passed } = await runChangedTests(clone, day, root);
  return { files, tests: { isGreen, passed }, lostAssertions, difference };
}
