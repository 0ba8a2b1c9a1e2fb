import { ModelFault, type Model } from '../model/model.js';
import { connectModel } from '../model/connect.js';
import { messageOf } from '../workspace/user-error.js';
import { conclude } from './ending.js';
import { withRepair, type Repair } from './repair.js';
import { withProblem } from './problem.js';
import { chooseProposers } from './propose/proposers.js';
import type { FixFront, FixRequest } from './request.js';
import type { FixResult } from './result.js';
import { search } from './search/search.js';
import { Turns } from './search/turns.js';

/** Searches for a patch, and proves it. It changes nothing in the workspace, and throws only for an unknown proposer. */
export async function runFix(request: FixRequest, front: FixFront): Promise<FixResult> {
  const proposers = chooseProposers(request.proposers);
  return withRepair(request, front, async (repair) => {
    const over = new AbortController();
    const needsModel = proposers.some(({ calls }) => calls);
    const loading = needsModel ? loadModel(repair, AbortSignal.any([repair.signal, over.signal])) : undefined;
    // Its fault is thrown where the model is first needed. Green tests or another proposer may make it moot.
    loading?.catch(() => undefined);
    try {
      return await withProblem(repair, async (problem) => {
        repair.limit.reserveForProof(problem.judge.proofMs);
        const turns = new Turns(repair, proposers, loading);
        return conclude(problem, await search(problem, turns), turns.modelFault);
      });
    } finally {
      over.abort();
    }
  });
}

/** It loads while the baseline runs. */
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
