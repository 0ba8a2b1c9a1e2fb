import { describeFinding, summariseOpinion } from '../fix/opinion/opinion-text.js';
import { askOpinion, type Opinion } from '../fix/opinion/opinion.js';
import type { FixFront, FixRequest } from '../fix/request.js';
import type { FixResult, Proposal } from '../fix/result.js';
import type { TestResult } from '../runners/test-run.js';
import { inertLine, type Paint } from './text.js';

/** A finished search. */
interface Searched {
  request: FixRequest;
  result: FixResult;
  targets: TestResult[];
}

/** Gives the opinion the calls that `--max-calls` has left, and adds what it uses to `result.model`. */
export async function opinionOn(
  { changes, proof }: Proposal,
  { request, result, targets }: Searched,
  front: FixFront,
): Promise<Opinion> {
  const used = result.model;
  const opinion = await askOpinion(
    {
      ...request,
      root: result.root ?? request.folder,
      changes,
      tests: targets.filter((test) => proof.fixed.includes(test.id)),
      model: used.name ?? request.model,
      maxCalls: request.maxCalls === undefined ? undefined : request.maxCalls - used.calls,
    },
    front,
  );
  result.model = {
    ...used,
    ...opinion.model,
    calls: used.calls + opinion.model.calls,
    promptTokens: used.promptTokens + opinion.model.promptTokens,
    outputTokens: used.outputTokens + opinion.model.outputTokens,
  };
  return opinion;
}

export function formatOpinion(opinion: Opinion, paint: Paint): string {
  const findings = opinion.findings.flatMap((finding) => [
    `  ${inertLine(describeFinding(finding))}`,
    `    ${paint('dim', inertLine(`${finding.removed ? '-' : '+'} ${finding.code}`))}`,
  ]);
  return [paint('bold', 'Second opinion'), `  ${inertLine(summariseOpinion(opinion))}`, ...findings, ''].join('\n');
}
