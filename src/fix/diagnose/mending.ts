import { hunksBetween } from '../../patch/line-hunks.js';
import type { Codebase, Texts } from '../codebase.js';
import { readFailures } from '../failure.js';
import type { Frame } from '../locate/trace.js';
import type { TriedMend } from './cause.js';
import { errorText } from './error.js';
import type { ErrorLeads, Mend } from './errors/mend.js';
import { readErrors } from './errors/readers.js';
import type { Trials } from './trials.js';
import { workIn } from './work.js';

/** Each is a run of the targets. Later mends are guesses. */
const mostTrials = 10;
/** One error hides the next, but seldom more than a few. */
const longestChain = 3;
/** A dearer mend is a guess, and another error is then more likely its own doing than a second slip. */
const dearestToFollow = 2;

/** A dearer one is no likelier than a template. */
const dearestAtOnce = 1.6;

/** Between mends that differ by less, only the ranking's guess has chosen. */
const nearTie = 0.25;

/**
 * The first mend that turns the targets green, with those of the errors behind it. Or else the first that got further.
 * `putOff` is given those that are only guesses, untried.
 */
export async function findMend(
  leads: ErrorLeads,
  trials: Trials,
  putOff?: (guess: Mend) => void,
  left = { trials: mostTrials },
  depth = 1,
): Promise<TriedMend | undefined> {
  const errors = new Set(leads.failures.map(({ text }) => errorText(text)));
  let furthest: TriedMend | undefined;
  for await (const [read, runnerUp] of readErrors(leads)) {
    const mend = { ...read, at: await placeOf(read, leads.codebase) };
    if (putOff && mend.cost > dearestAtOnce) {
      putOff(mend);
      continue;
    }
    if (left.trials-- <= 0) break;
    if (mend.cost <= dearestToFollow) trials.announce(mend, leads.codebase);
    const tried = await trials.edit(mend, leads.codebase);
    if (!tried) continue;
    const { verdict, texts } = tried;
    if (verdict.result === 'passed')
      return { ...mend, texts, isGreen: true, rival: await rivalOf(mend, runnerUp, leads, trials) };
    if (verdict.result !== 'still-red' || mend.cost > dearestToFollow || furthest) continue;

    const codebase = leads.codebase.keeping(texts);
    const failures = await readFailures(codebase, verdict.run, verdict.red, leads.protection.isTest);
    if (verdict.green.length === 0 && failures.some(({ text }) => errors.has(errorText(text)))) continue;
    const further = { ...leads, codebase, failures, work: await workIn(codebase, leads.work) };
    const next = depth < longestChain ? await findMend(further, trials, undefined, left, depth + 1) : undefined;
    const why = next && next.why !== mend.why ? `${mend.why}, and ${next.why}` : mend.why;
    if (next?.isGreen) return { ...mend, why, texts: next.texts, isGreen: true };
    furthest = { ...mend, why, texts: next?.texts ?? texts, isGreen: false, left: next?.left ?? verdict };
  }
  return furthest;
}

/** A mend that leaves the error's line as it is, as a new import does, has its slip where it writes. */
async function placeOf({ texts, at }: Mend, codebase: Codebase): Promise<Frame> {
  const path = texts.has(at.path) ? at.path : ([...texts.keys()][0] ?? at.path);
  const hunks = hunksBetween((await codebase.text(path))?.split('\n') ?? [], texts.get(path)?.split('\n') ?? []);
  const editsIt = path === at.path && hunks.some(({ start, end }) => start <= at.row && at.row < end);
  return editsIt || !hunks[0] ? at : { path, row: hunks[0].start };
}

/** The line that a mend nearly as likely would write, if the targets pass with that too. */
async function rivalOf(
  mend: Mend,
  other: Mend | undefined,
  { codebase }: ErrorLeads,
  trials: Trials,
): Promise<string | undefined> {
  if (!other || other.cost - mend.cost >= nearTie) return undefined;
  const tried = await trials.edit(other, codebase);
  return tried?.verdict.result === 'passed' ? rivalLine(mend.texts, other.texts, codebase) : undefined;
}

/** The first line that `rival` writes and `chosen` does not. */
export async function rivalLine(chosen: Texts, rival: Texts, codebase: Codebase): Promise<string | undefined> {
  const [path, text] = [...rival].find(([file, own]) => own !== chosen.get(file)) ?? [''];
  const [own, lines] = [chosen.get(path)?.split('\n'), text?.split('\n') ?? []];
  const hunks = hunksBetween((await codebase.text(path))?.split('\n') ?? [], lines);
  const written = hunks.flatMap(({ newStart, newEnd }) => lines.slice(newStart, newEnd));
  return (written.find((line) => !own?.includes(line)) ?? written[0])?.trim();
}
