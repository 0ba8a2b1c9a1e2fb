import { describeFinding, summariseOpinion } from '../fix/opinion/opinion-text.js';
import { askOpinion, type Opinion } from '../fix/opinion/opinion.js';
import type { FixFront, FixRequest } from '../fix/request.js';
import type { FixResult, ModelUse, Proposal } from '../fix/result.js';
import type { TestResult } from '../runners/test-run.js';
import { inertLine, type Paint } from './text.js';

/** A finished search. */
interface Searched {
  request: FixRequest;
  result: FixResult;
  targets: TestResult[];
  /** Whether a person asked for the opinion in the review, which is an action with a time limit of its own. */
  isAsked: boolean;
}

/** Gives the opinion what `--max-calls` and `--time-limit` have left. */
export function opinionOn(
  { changes, proof, behaviour }: Proposal,
  { request, result, targets, isAsked }: Searched,
  front: FixFront,
): Promise<Opinion> {
  const { root = request.folder, model: used } = result;
  const tests = targets.filter((test) => proof.fixed.includes(test.id));
  const maxCalls = request.maxCalls === undefined ? undefined : request.maxCalls - used.calls;
  const timeLimitMs = request.timeLimitMs && Math.max(0, request.timeLimitMs - (isAsked ? 0 : result.durationMs));
  const model = used.name ?? request.model;
  return askOpinion({ ...request, root, changes, tests, behaviour, model, maxCalls, timeLimitMs }, front);
}

/** The result, with what the opinion has used of the model too. */
export function withUseOf({ model: more }: Opinion, result: FixResult): FixResult {
  const sum = (field: keyof ModelUse): number => result.model[field] + more[field];
  const totals = { calls: sum('calls'), promptTokens: sum('promptTokens'), outputTokens: sum('outputTokens') };
  return { ...result, model: { ...result.model, ...more, ...totals } };
}

export function formatOpinion(opinion: Opinion, paint: Paint): string {
  const findings = opinion.findings.flatMap((finding) => {
    const said = inertLine(describeFinding(finding));
    return [
      `  ${finding.borneOutBy ? paint('yellow', `Warning: ${said}`) : said}`,
      `    ${paint('dim', inertLine(`${finding.removed ? '-' : '+'} ${finding.code}`))}`,
    ];
  });
  return [paint('bold', 'Second opinion'), `  ${inertLine(summariseOpinion(opinion))}`, ...findings, ''].join('\n');
}
