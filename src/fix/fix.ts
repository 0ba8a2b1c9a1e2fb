import { ModelFault, type Model } from '../model/model.js';
import { connectModel } from '../model/connect.js';
import { messageOf } from '../workspace/user-error.js';
import { conclude } from './ending.js';
import { updateTests } from './intended/update-tests.js';
import { withRepair, type Ending, type Repair } from './repair.js';
import { readProblem, withProblem } from './problem.js';
import type { Proposer } from './propose/proposer.js';
import { chooseProposers } from './propose/proposers.js';
import type { FixFront, FixRequest } from './request.js';
import type { FixResult } from './result.js';
import { search } from './search/search.js';
import { Turns } from './search/turns.js';
import { withStaleCalls } from './signatures/ending.js';

/** Searches for a patch, and proves it. It changes nothing in the workspace, and throws only for an unknown proposer. */
export async function runFix(request: FixRequest, front: FixFront): Promise<FixResult> {
  const proposers = chooseProposers(request.proposers);
  return withRepair(request, front, (repair) => (request.intended ? keepChange : mendCode)(repair, proposers));
}

async function mendCode(repair: Repair, proposers: readonly Proposer[]): Promise<Ending> {
  const over = new AbortController();
  // It loads while the baseline runs.
  const loading = needsModel(proposers) ? loadModel(repair, AbortSignal.any([repair.signal, over.signal])) : undefined;
  // Its fault is thrown where the model is first needed. Green tests or another proposer may make it moot.
  loading?.catch(() => undefined);
  try {
    return await withProblem(repair, async (problem) => {
      repair.limit.reserveForProof(problem.judge.proofMs);
      const turns = new Turns(repair, proposers, loading);
      const found = await search(problem, turns);
      return withStaleCalls(await conclude(problem, found, turns.modelFault), problem, found.context?.cause);
    });
  } finally {
    over.abort();
  }
}

/** Every test that the change turned red is updated, so the whole suite runs first. Most need no model, so that loads late. */
async function keepChange(repair: Repair, proposers: readonly Proposer[]): Promise<Ending> {
  const problem = await readProblem(repair);
  if ('outcome' in problem) return problem;
  repair.limit.reserveForProof(problem.judge.proofMs);
  return updateTests(problem, needsModel(proposers) ? (signal) => loadModel(repair, signal) : undefined);
}

function needsModel(proposers: readonly Proposer[]): boolean {
  return proposers.some(({ calls }) => calls);
}

async function loadModel({ request, record }: Repair, signal: AbortSignal): Promise<Model> {
  try {
    const model = await connectModel({ ...request, signal });
    record.model = Object.assign(model.use, { name: model.name, host: model.host, server: model.server });
    await model.preload(signal);
    return model;
  } catch (error) {
    throw error instanceof ModelFault ? error : new ModelFault(messageOf(error), 'ollama-failed');
  }
}
