import { isLoopback } from '../../model/host.js';
import { count } from '../../workspace/wording.js';
import type { OpinionFinding, Opinion } from './opinion.js';

/** What stands above the findings, as plain text that both fronts draw. */
export function summariseOpinion({ findings, personas, gaps, model }: Opinion): string {
  const sent = model.host && model.calls > 0 && !isLoopback(model.host) ? [`Your code was sent to ${model.host}.`] : [];
  const found = findings.length > 0 ? count(findings.length, 'finding') : 'No findings';
  const borneOut = findings.filter(({ borneOutBy }) => borneOutBy).length;
  const worth = borneOut > 0 ? `A run bears out ${borneOut}. Anything else is advice` : 'It is advice';
  const verdict =
    personas.length > 0
      ? `${found} from ${model.name} (${personas.join(', ')}). ${worth}, and may be wrong either way.`
      : 'There is no second opinion.';
  return [verdict, ...gaps, ...sent].join(' ');
}

export function describeFinding({ path, line, removed, personas, message, borneOutBy }: OpinionFinding): string {
  const run = borneOutBy ? ` A run bears this out: ${borneOutBy}.` : '';
  return `${path}:${line}${removed ? ', removed code' : ''} (${personas.join(', ')}): ${message}${run}`;
}
