import type { Model } from '../../model/model.js';
import { isRed } from '../../runners/test-run.js';
import type { FileChange } from '../../workspace/file-change.js';
import { count, listSome } from '../../workspace/wording.js';
import { sentences } from '../advice.js';
import { workText } from '../diagnose/describe.js';
import { errorText } from '../diagnose/error.js';
import { offer } from '../ending.js';
import type { Problem } from '../problem.js';
import { prove } from '../prove/prove.js';
import { addNote, type Ending } from '../repair.js';
import type { Note } from '../result.js';
import { withBudget } from '../search/budget.js';
import { raiseTimeLimit } from '../time-limit.js';
import { findMeantChange, type MeantChange } from './change.js';
import { Rounds, updater } from './rounds.js';
import { Sources } from './sources.js';
import type { Standing } from './standing.js';
import type { Update } from './update.js';

interface Progress {
  change: MeantChange;
  sources: Sources;
  rounds: Rounds;
}

const methods: Record<Update['kind'], string> = {
  call: 'calls follow the change',
  value: 'expected values are those that came',
  answer: 'assertions of a yes or a no are turned round',
  snapshot: 'the test runner stored its snapshots',
  model: 'the model rewrote a part',
};

const expectsNothing: Note = {
  kind: 'expects-nothing',
  message: 'A test now expects None, null or NaN, which is more often a slip in the code than meant.',
};
const saysOpposite: Note = {
  kind: 'says-opposite',
  message:
    'An assertion now says the opposite of what it said. Check that you meant that, and that its test is still well named.',
};

/** Keeps the user's change, and brings the tests that it turned red up to it. The source stays as it is. */
export async function updateTests(
  problem: Problem,
  loadModel?: (signal: AbortSignal) => Promise<Model>,
): Promise<Ending> {
  const { repair } = problem;
  let progress: Progress | undefined;
  let isOutOfTime = true;
  await withBudget(repair, (budget) =>
    budget.stoppable(async () => {
      const change = await findMeantChange(problem, budget.signal);
      if (change) {
        const sources = new Sources(problem, change, budget, loadModel && (() => loadModel(budget.signal)));
        progress = { change, sources, rounds: new Rounds(problem, change, sources, budget) };
        await progress.rounds.run();
      }
      isOutOfTime = false;
    }),
  );
  repair.front.cancel.throwIfAborted();
  const remedies = isOutOfTime && !repair.front.stopSearch?.aborted ? [raiseTimeLimit] : [];
  const standing = progress?.rounds.settled;
  if (!progress || !standing) {
    const message = isOutOfTime
      ? 'The search ended before any test was updated.'
      : 'No test was updated, as no change of yours was found without which the red tests pass. What they get may be a bug, so look for a fix instead.';
    return { outcome: 'not-fixed', message, remedies };
  }

  const left = whatIsLeft(problem, progress, standing);
  const ending = await proved(problem, progress, standing, left === '');
  if ('newTargets' in ending)
    return updateTests({ ...problem, judge: problem.judge.adding(ending.newTargets) }, loadModel);
  const errorCode = progress.sources.modelFault?.code;
  return {
    ...ending,
    message: sentences([ending.message, left]),
    remedies: [...new Set([...(ending.remedies ?? []), ...remedies])],
    errorCode,
  };
}

/** A crash can hide tests that only the proof shows to be red. */
async function proved(
  problem: Problem,
  { change, rounds }: Progress,
  { codebase, red, loads, symptoms }: Standing,
  mendsAll: boolean,
): Promise<Ending | { newTargets: Standing['red'] }> {
  const { repair } = problem;
  const green = change.outdated.filter(({ id }) => !red.some((test) => test.id === id));
  const changes = await codebase.changes(codebase.kept);
  if (changes.length === 0 || !loads || (green.length === 0 && symptoms.length > 0))
    return { outcome: 'not-fixed', message: 'No test could be updated.' };

  const kinds = new Set(rounds.settledUpdates.map(({ kind }) => kind));
  const method = [...kinds].map((kind) => methods[kind]).join(', and ') + (kinds.has('model') ? '' : ', with no model');
  const why = `The tests were out of date after ${workText(change.cause)}, which stays as it is`;
  const origin = { proposer: updater, method, attempt: repair.record.attempts.length, why };
  const judge = mendsAll ? problem.judge : problem.judge.narrowedTo(green);
  const proving = await prove({ ...problem, judge }, { texts: codebase.kept, changes, origin });
  if (proving.kind === 'fell') {
    const { newTargets = [], detail } = proving.verdict;
    return newTargets.length > 0
      ? { newTargets }
      : { outcome: 'not-fixed', message: `The updated tests do not hold in the whole suite. ${detail}.` };
  }
  if (proving.kind !== 'proved')
    return { outcome: proving.kind === 'unproven' ? 'not-fixed' : 'flaky', message: proving.message };

  if (changes.some(addsNothing)) addNote(repair, expectsNothing);
  if (kinds.has('answer')) addNote(repair, saysOpposite);
  return offer(repair, proving.proposals, mendsAll);
}

function addsNothing({ before, after }: FileChange): boolean {
  const amountIn = (bytes: Buffer | null): number =>
    String(bytes).match(/\b(None|null|undefined|NaN|nan)\b/g)?.length ?? 0;
  return amountIn(after) > amountIn(before);
}

function whatIsLeft(
  { judge: { baseline } }: Problem,
  { change, sources, rounds }: Progress,
  { symptoms, run }: Standing,
): string {
  const seen = [...baseline.targets, ...(baseline.unloaded.length > 0 ? baseline.pick(run.tests).filter(isRed) : [])];
  const others = [...new Set(seen.map(({ id }) => id))].filter((id) => !change.outdated.some((test) => test.id === id));
  const first = rounds.hasNoMore && symptoms[0] && (rounds.abandoned.get(symptoms[0].id) ?? symptoms[0]);
  return sentences([
    others.length > 0 &&
      `${count(others.length, 'red test')} did not pass before the change either, and so stayed as written: ${listSome(others)}.`,
    symptoms.length > 0 && !first && 'The search ended with outdated tests still red.',
    first &&
      `${first.name || 'A file'} needs more than a new expected value or call: ${errorText(first.text).replace(/\.$/, '')}.`,
    first && 'If the change is right there, edit that by hand. If not, look for a fix.',
    first && sources.modelFault && `The model was not used. ${sources.modelFault.message}`,
  ]);
}
