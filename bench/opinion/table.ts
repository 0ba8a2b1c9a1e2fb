import type { Opinion } from '../../src/fix/opinion/opinion.js';
import { panel } from '../../src/fix/opinion/personas.js';
import { isFlagged } from '../fix-rate/table.js';
import type { Sample } from './samples.js';

export interface Reviewed extends Sample {
  panel: Asked;
  single: Asked;
}

export interface Asked extends Opinion {
  replies: string[];
  seconds: number;
}

export function summarise(rows: Reviewed[]): string {
  const wrong = rows.filter((row) => row.differs);
  const weakened = wrong.filter((row) => row.weakTest);
  const groups = [wrong, weakened, rows.filter((row) => !row.differs)];
  const mean = (read: (row: Reviewed) => number) =>
    Math.round(rows.reduce((sum, row) => sum + read(row), 0) / (rows.length || 1));
  const line = (name: string, flags: (row: Reviewed) => boolean, tokens: number | string = '') =>
    `| ${[name, ...groups.map((group) => `${group.filter(flags).length} of ${group.length}`), tokens].join(' | ')} |`;
  const ofModel = (name: string, who: 'panel' | 'single') =>
    line(
      name,
      (row) => row[who].findings.length > 0,
      mean((row) => row[who].model.outputTokens),
    );
  return [
    '| Reader | Wrong patches caught | Of those from one assertion | Right patches flagged | Tokens written a patch |',
    '| --- | --- | --- | --- | --- |',
    ofModel('The panel', 'panel'),
    ...panel.map(({ name }) =>
      line(`Its ${name} persona`, (row) => row.panel.findings.some(({ personas }) => personas.includes(name))),
    ),
    ofModel('One general reviewer', 'single'),
    line('The notes, with no model', isFlagged, 0),
    '',
    'A wrong patch differs from the canonical solution on unseen inputs. Any finding counts as a catch, whatever it says.',
    `${weakened.length} of the ${wrong.length} wrong patches are no fixes by the product, but edits of one token that pass a test cut down to its first failing assertion.`,
    `The panel took ${mean((row) => row.panel.seconds)} s a patch.`,
  ].join('\n');
}
