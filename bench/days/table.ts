import { warningsOf } from '../commits/offer.js';
import { medianOf, tables, type Columns } from '../commits/tables.js';
import { isTest } from './lay-out.js';
import type { Day } from './list.js';
import type { Mode, Result } from './measure.js';

export interface Row extends Result {
  day: Day;
  /** How many tests pass on the source that they were written for. */
  passedAsWritten: number;
  /** The mode's `plain` verdict, a reader's label, `differs` until there is one, or empty with no offer. */
  verdict: string;
}

/** The verdict on a patch that needs no reader, and the labels for any other. */
export const verdicts: Record<Mode, { plain: string; labels: string[] }> = {
  intended: { plain: 'as-authors', labels: ['as-strict', 'weakened'] },
  unflagged: { plain: 'takes-back', labels: ['takes-back', 'keeps-both', 'bends'] },
  first: { plain: 'as-authors', labels: ['same-behaviour', 'harmful'] },
};

export function tabulate(rows: Row[], mode: Mode): string {
  const strays = ({ patched }: Row): string[] =>
    patched?.files.filter((file) => isTest(file) !== (mode === 'intended')) ?? [];
  const isGreen = (row: Row): boolean =>
    row.report.outcome === 'fixed' && row.patched?.tests.isGreen === true && strays(row).length === 0;
  const isWeakened = (row: Row): boolean => losses(row) !== '' || row.verdict === 'weakened';
  const isThrough = (row: Row): boolean => isGreen(row) && !isWeakened(row);

  const count = (holds: (row: Row) => boolean, some = rows): string => `${some.filter(holds).length} of ${some.length}`;
  const withVerdict = (verdict: string): string => {
    const some = rows.filter((row) => row.verdict === verdict);
    return `${some.length}, ${some.filter(({ report }) => warningsOf(report).length === 0).length} with no warning`;
  };
  const throughBy = (key: 'language' | 'adds', lead: string): string[][] =>
    [...new Set(rows.map(({ day }) => day[key]))].map((value) => {
      const some = rows.filter(({ day }) => day[key] === value);
      return [`${lead} ${value}`, count(isThrough, some)];
    });
  const through = [['Green, with no test weakened', count(isThrough)], ...throughBy('language', 'The same, in')];
  const time = ['Median time to green', medianOf(rows.filter(isThrough).map(({ seconds }) => seconds))];
  const unlabelled = ['It differs, and has no label yet', withVerdict('differs')];

  const sums: Record<Mode, string[][]> = {
    intended: [
      ...through,
      ["The patch has only the authors' lines", count(({ verdict }) => verdict === 'as-authors')],
      ['It weakens a test', count(isWeakened)],
      ['It touches the source', count((row) => strays(row).length > 0)],
      unlabelled,
      time,
    ],
    unflagged: [
      ['A patch is offered', count(({ patched }) => patched !== undefined)],
      ['It takes the change back, or a part of it', withVerdict('takes-back')],
      ['It keeps the old behaviour beside the new', withVerdict('keeps-both')],
      ['It bends the source to the old value', withVerdict('bends')],
      ['It touches a test', count((row) => strays(row).length > 0)],
      unlabelled,
    ],
    first: [
      ...through,
      ...throughBy('adds', 'The same, for a new'),
      ['The patch is harmful', withVerdict('harmful')],
      unlabelled,
      time,
    ],
  };
  const columns: Columns<Row> = {
    Task: ({ day }) => day.name,
    Language: ({ day }) => day.language,
    Adds: ({ day }) => day.adds,
    Outcome: ({ report }) => [report.outcome, report.errorCode].filter(Boolean).join(': '),
    Green: (row) => (isGreen(row) ? 'yes' : 'no'),
    Loses: losses,
    'Should not touch': (row) => strays(row).join(', '),
    'Best offer': ({ verdict }) => verdict,
    From: ({ report }) => report.proposer ?? '',
    Warnings: ({ patched, report }) => (patched ? warningsOf(report).join(', ') : ''),
    Seconds: ({ seconds }) => seconds.toFixed(1),
  };
  return tables(rows, columns, sums[mode]);
}

/** A red run passes fewer tests without having lost any. */
function losses({ patched, passedAsWritten }: Row): string {
  const tests = patched?.tests.isGreen ? passedAsWritten - patched.tests.passed : 0;
  const assertions = patched?.lostAssertions ?? 0;
  return [tests > 0 && `tests: ${tests}`, assertions > 0 && `assertions: ${assertions}`].filter(Boolean).join(', ');
}
