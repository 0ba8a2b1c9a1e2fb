import type { Model } from '../model/model.js';
import { connectModel } from '../model/ollama.js';
import { messageOf, UserError } from '../workspace/user-error.js';
import { conclude } from './ending.js';
import { readProblem } from './problem.js';
import { proposers } from './propose/proposers.js';
import type { FixFront, FixRequest } from './request.js';
import type { FixResult } from './result.js';
import { withRun, type Run } from './job.js';
import { search } from './search/search.js';

/** The whole loop. It changes nothing in the workspace, and never throws. */
export function runFix(request: FixRequest, front: FixFront): Promise<FixResult> {
  return withRun(request, front, async (run) => {
    const over = new AbortController();
    const needsModel = proposers.some(
      ([name, { needsModel }]) => needsModel && (request.proposers?.includes(name) ?? true),
    );
    const model = needsModel ? loadModel(run, AbortSignal.any([front.cancel, over.signal])) : undefined;
    try {
      const problem = await readProblem(run);
      return 'outcome' in problem ? problem : await conclude(problem, await search(problem, model));
    } finally {
      over.abort();
    }
  });
}

/** It loads while the baseline runs. A fault is kept for later, as green tests or `rules` may make it moot. */
async function loadModel({ request, record }: Run, signal: AbortSignal): Promise<Model | UserError> {
  try {
    const model = await connectModel({ host: request.host, model: request.model, signal });
    record.model = Object.assign(model.use, { name: model.name, host: model.host });
    await model.preload(signal);
    return model;
  } catch (error) {
    return error instanceof UserError ? error : new UserError(messageOf(error), 'ollama-failed');
  }
}
