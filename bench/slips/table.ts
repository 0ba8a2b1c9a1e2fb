import { warningsOf } from '../commits/offer.js';
import { medianOf, tables, type Columns } from '../commits/tables.js';
import type { Slip } from './list.js';
import type { Place, Result, Suite } from './measure.js';

export const labels = ['same-behaviour', 'harmful'];

export interface Row extends Result {
  slip: Slip;
  /** `restores`, a reader's label, `differs` until there is one, or empty with no offer. */
  verdict: string;
  suite: Suite;
}

const nearLines = 3;

/** Every mend of a test that had passed gives its old results, the right one too. */
const doubtsOf = ({ report }: Row): string[] => warningsOf(report).filter((kind) => kind !== 'old-results');
const isRight = ({ verdict }: Row): boolean => verdict === 'restores' || verdict === 'same-behaviour';
const isCauseNear = ({ report, slip }: Row): boolean => isNear(report.diagnosis?.cause, slip);
const isErrorNear = ({ report, slip }: Row): boolean => isNear(report.diagnosis?.error, slip);
const beyondSuite = ({ seconds, suite }: Row): number => seconds - 2 * suite.seconds;

const columns: Columns<Row> = {
  Task: ({ slip }) => slip.name,
  Slip: ({ slip }) => slip.kind,
  Outcome: ({ report }) => [report.outcome, report.errorCode].filter(Boolean).join(': '),
  'Best offer': ({ verdict }) => verdict,
  From: ({ report }) => report.proposer ?? '',
  Warnings: (row) => (row.verdict ? doubtsOf(row).join(', ') : ''),
  'Cause near': (row) => (isCauseNear(row) ? 'yes' : 'no'),
  'Error near': (row) => (isErrorNear(row) ? 'yes' : 'no'),
  Seconds: ({ seconds }) => seconds.toFixed(1),
  Suite: ({ suite }) => `${suite.seconds.toFixed(1)}${suite.isGreen ? '' : ', red without the slip'}`,
  'Beyond two suites': (row) => beyondSuite(row).toFixed(1),
};

export function tabulate(rows: Row[], offersPatches: boolean): string {
  const count = (holds: (row: Row) => boolean): string => `${rows.filter(holds).length} of ${rows.length}`;
  const wrong = (verdict: string): string => {
    const some = rows.filter((row) => row.verdict === verdict);
    return `${some.length}, ${some.filter((row) => doubtsOf(row).length === 0).length} with no warning`;
  };
  const patches = [
    ["The best offer restores the authors' code, or behaves the same", count(isRight)],
    ['It restores their code', count(({ verdict }) => verdict === 'restores')],
    ['It is harmful', wrong('harmful')],
    ['It differs, and has no label yet', wrong('differs')],
    ['Median time to a right patch', medianOf(rows.filter(isRight).map(({ seconds }) => seconds))],
    ['The same, beyond two runs of the suite', medianOf(rows.filter(isRight).map(beyondSuite))],
  ];
  const sums = [
    ...(offersPatches ? patches : [['Median time', medianOf(rows.map(({ seconds }) => seconds))]]),
    [`The diagnosis has its cause within ${nearLines} lines of the slip`, count(isCauseNear)],
    ['It has its error there', count(isErrorNear)],
    ['It has either there', count((row) => isCauseNear(row) || isErrorNear(row))],
  ];
  return tables(rows, columns, sums);
}

function isNear(place: Place | undefined, slip: Slip): boolean {
  return place?.path === slip.path && Math.abs((place.line ?? Infinity) - slip.line) <= nearLines;
}
