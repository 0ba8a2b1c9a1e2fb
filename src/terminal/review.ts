import { lstatSync } from 'node:fs';
import path from 'node:path';
import type { Opinion } from '../fix/opinion/opinion.js';
import { recordApply } from '../fix/record-apply.js';
import type { FixResult, Outcome, Proposal } from '../fix/result.js';
import { headlineOf } from '../fix/review-text.js';
import { applyChanges, readIfPresent } from '../patch/apply.js';
import { carryOver } from '../patch/carry-over.js';
import { savePatchFile } from '../patch/save.js';
import type { FileChange } from '../workspace/file-change.js';
import { messageOf, UserError } from '../workspace/user-error.js';
import { listSome } from '../workspace/wording.js';
import type { Keyboard } from './keyboard.js';
import { formatOpinion } from './opinion.js';
import { formatDiff, formatSections } from './proposal-text.js';
import { withFlags } from './remedies.js';
import { inert, painter, type Style } from './text.js';

interface Reviewer {
  keyboard: Keyboard;
  retest(changes: FileChange[]): Promise<FixResult>;
  consult(proposal: Proposal, isAsked: boolean): Promise<Opinion>;
  /** Whether the first patch gets a second opinion before the question. */
  consultsUnasked: boolean;
  /** Whether the user may keep their change, and have the tests updated instead. */
  mayBeMeant: boolean;
}

interface Decision {
  outcome: Outcome;
  choice?: 'applied' | 'update-tests';
}

/** Shows the proposals, and applies one if the user says so. A failed Apply asks again, so the patch is not lost. */
export async function review(result: FixResult, reviewer: Reviewer): Promise<Decision> {
  const { proposals, root = process.cwd() } = result;
  let { outcome } = result;
  let proposal = proposals[0];
  // The question offers that.
  const remedies = result.remedies?.filter(({ control }) => control !== 'intended');
  say(
    `\n${withFlags({ ...result, remedies })}`,
    outcome === 'fixed' && !proposal?.proof.stillRed.length ? 'green' : 'yellow',
  );
  if (proposal) show(proposal, result);
  if (proposal && reviewer.consultsUnasked) await showOpinion(proposal, reviewer, false);

  while (proposal) {
    const answer = await reviewer.keyboard.ask(question(proposals.length, reviewer.mayBeMeant));
    if (answer === undefined || /^(no?|q|quit)$/.test(answer)) break;
    if (reviewer.mayBeMeant && /^u(pdate)?$/.test(answer)) return { outcome, choice: 'update-tests' };
    const other = /^\d+$/.test(answer) ? proposals[Number(answer) - 1] : undefined;
    proposal = other ?? proposal;
    if (other) show(other, result);
    if (/^r(eview)?$/.test(answer)) await showOpinion(proposal, reviewer, true);
    try {
      if (/^s(ave)?$/.test(answer)) await save(proposal, root);
      if (/^y(es)?$/.test(answer)) {
        await apply(proposal, root);
        return { outcome: result.outcome, choice: 'applied' };
      }
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const retested = error.code === 'changed-since-tested' ? await retestOnDisk(proposal, root, reviewer) : undefined;
      if (retested?.proposals.length) return review(retested, { ...reviewer, consultsUnasked: false });
      say(withFlags(retested ?? error), 'red');
      outcome = 'error';
    }
  }
  say('The patch was not applied.');
  return { outcome };
}

function question(proposals: number, mayBeMeant: boolean): string {
  const meant = mayBeMeant ? '\nIf your change was meant, answer [u] to keep it and update the tests instead.' : '';
  const others = proposals > 1 ? `, 1-${proposals} to see another` : '';
  return `${meant}\nApply this patch? [y]es, [n]o, [s]ave to a file, [r] for a second opinion${others}:`;
}

function show(proposal: Proposal, result: FixResult): void {
  const paint = painter(process.stdout);
  const { proposals } = result;
  const headline = headlineOf(proposal.proof, result.outcome === 'partial');
  if (proposals.length > 1)
    say(`\nPatch ${proposals.indexOf(proposal) + 1} of ${proposals.length}. ${headline}`, 'bold');
  process.stdout.write(`\n${formatDiff(proposal.patch, paint)}\n${formatSections(proposal, result, paint)}`);
}

async function showOpinion(proposal: Proposal, reviewer: Reviewer, isAsked: boolean): Promise<void> {
  say('Asking the model for a second opinion. Ctrl-C skips it.', 'dim');
  process.stdout.write(formatOpinion(await reviewer.consult(proposal, isAsked), painter(process.stdout)));
}

async function apply({ changes, proof }: Proposal, root: string): Promise<void> {
  await applyChanges(root, changes);
  const patchedFiles = changes.map((change) => change.path);
  say(`Applied to ${patchedFiles.join(', ')}.`, 'green');
  if (proof.stillRed.length > 0) say(`Still red: ${listSome(proof.stillRed)}.`, 'yellow');
  try {
    const gap = await recordApply({ root, proof, patchedFiles });
    if (gap) say(`${gap} Run "closed-loop verify" to test what is here now.`, 'yellow');
  } catch (error) {
    say(`The test run may not be on record (${messageOf(error)}). Run "closed-loop verify".`, 'yellow');
  }
}

/** Tests the same edit on the files as they are now. Gives nothing where the user has changed the same lines. */
async function retestOnDisk(proposal: Proposal, root: string, reviewer: Reviewer): Promise<FixResult | undefined> {
  const changes = await Promise.all(
    proposal.changes.map(async (change) => carryOver(change, await readIfPresent(path.join(root, change.path)))),
  );
  if (!changes.every((change) => change !== undefined)) return undefined;
  say('A patched file has changed since the tests ran. Testing the same edit on the new content.', 'yellow');
  return reviewer.retest(changes);
}

/** At the root, since `git apply` in a subfolder skips the files outside it. */
async function save({ patch, patchEncoding }: Proposal, root: string): Promise<void> {
  let file = path.join(root, 'closed-loop.patch');
  for (let number = 2; lstatSync(file, { throwIfNoEntry: false }); number++)
    file = path.join(root, `closed-loop-${number}.patch`);
  await savePatchFile(file, Buffer.from(patch, patchEncoding), 'wx');
  say(`Saved as ${path.relative(process.cwd(), file)}.`);
}

function say(text: string, style?: Style): void {
  process.stdout.write(`${style ? painter(process.stdout)(style, inert(text)) : inert(text)}\n`);
}
