import { fingerprintCommit } from '../workspace/fingerprint.js';
import type { Receipt } from '../workspace/receipts.js';
import type { Project } from './project.js';
import type { ReceiptState } from './report.js';

export interface LastRun {
  state: ReceiptState;
  /** The run on this content that decides the state, or for `stale` the last on any. */
  receipt?: Receipt;
  /** The red run is no suite of the project's, and all of those have passed since. */
  isAside?: boolean;
  /** With `part`: the folders whose whole suite has passed. */
  passedIn?: string[];
}

/** On the workspace as it is, or at a commit. */
export async function findLastRun(project: Project, commit?: string): Promise<LastRun> {
  const { repository, config, unsaved, receipts } = project;
  if (receipts.length === 0) return { state: 'none' };
  const fingerprint = commit
    ? await fingerprintCommit(repository, config, commit)
    : await (await project.content()).fingerprint(unsaved);
  const runs = receipts.filter((each) => each.fingerprint === fingerprint);
  if (runs.length > 0) return weigh(runs);
  // A patch that was only tried says nothing about the workspace, not even that it once was tested.
  const earlier = receipts.find((each) => each.source === 'apply' || !each.patchedFiles?.length);
  return earlier ? { state: 'stale', receipt: earlier } : { state: 'none' };
}

/** `quote` marks the command and the folder as code. */
export function describeRun({ outcome, command, extent, tests }: Receipt, quote = (text: string) => text): string {
  const place = extent && extent.folder !== '.' ? ` in ${quote(extent.folder)}` : '';
  const counts = tests.passed + tests.failed > 0 ? `: ${tests.passed} passed, ${tests.failed} failed` : '';
  return `${outcome === 'timed-out' ? 'timed out' : `was ${outcome}`} (${quote(command)}${place}${counts})`;
}

/** Runs on one content, newest first. One that was not green stands until the same tests have passed. */
function weigh(runs: Receipt[]): LastRun {
  const greenAfter = (run: Receipt): Receipt[] => runs.slice(0, runs.indexOf(run)).filter(isGreen);
  const standing = runs.filter((run) => !isGreen(run) && !isMadeGood(run, greenAfter(run)));
  const reds = standing.filter((run) => run.outcome === 'red');
  const isAside = (run: Receipt): boolean => run.extent?.whole === false && holdAllTests(greenAfter(run));
  const worst = reds.find((run) => !isAside(run)) ?? reds[0] ?? standing[0];
  if (worst) return { state: worst.outcome, receipt: worst, isAside: isAside(worst) };
  const greens = runs.filter(isGreen);
  const widest = greens.find((run) => holdAllTests([run])) ?? greens.find((run) => run.extent?.whole) ?? greens[0];
  if (holdAllTests(greens)) return { state: 'green', receipt: widest };
  const folders = greens.flatMap(({ extent }) => (extent?.whole && extent.folder !== '.' ? extent.folder : []));
  return { state: 'part', receipt: widest, passedIn: [...new Set(folders)].sort() };
}

function isMadeGood({ command, extent }: Receipt, greens: Receipt[]): boolean {
  const isRepeat = (run: Receipt): boolean =>
    run.command === command &&
    (!extent || (run.extent?.folder === extent.folder && (run.extent.whole || !extent.whole)));
  if (greens.some(isRepeat)) return true;
  return extent ? holdSuites(greens, extent.suites) : holdAllTests(greens.filter((run) => run.extent));
}

/** A receipt without an extent was written as one of the whole suite. */
function holdAllTests(greens: Receipt[]): boolean {
  return greens.some(({ extent }) => !extent || holdSuites(greens, extent.allSuites));
}

function holdSuites(greens: Receipt[], suites: string[]): boolean {
  const passed = greens.flatMap(({ extent }) => (extent?.whole ? extent.suites : []));
  return suites.length > 0 && suites.every((suite) => passed.includes(suite));
}

function isGreen(run: Receipt): boolean {
  return run.outcome === 'green';
}
