import { fieldNames, type CheckName, type FieldName } from '../workspace/config-names.js';
import type { Receipt } from '../workspace/receipts.js';
import { checkCommits } from './checks/commits.js';
import { checkFiles } from './checks/files.js';
import { formChecks } from './checks/form.js';
import { checkTaskState } from './checks/task-state.js';
import { checkTestIntegrity } from './checks/test-integrity.js';
import { checkTests } from './checks/tests.js';
import type { Evidence } from './evidence.js';
import type { Entry, EntrySource } from './journal/entry.js';
import { referenceHeading } from './journal/fields.js';
import { readEntry, type Journal } from './journal/journal.js';
import type { Project } from './project.js';
import { fail, skip, verdictOf, type CheckResult, type CheckVerdict } from './report.js';

export interface PlannedCheck extends Pick<CheckResult, 'name' | 'basis'> {
  run(): CheckVerdict | Promise<CheckVerdict>;
}

const againstEvidence: [CheckName, (evidence: Evidence, receipts: Receipt[]) => Promise<CheckVerdict>][] = [
  ['task_state', checkTaskState],
  ['commits', checkCommits],
  ['files', checkFiles],
  ['tests', checkTests],
  ['test_integrity', checkTestIntegrity],
];

/** Enough that a field which the journal often uses turns up, and few enough to parse at every check. */
const entriesThatShowTheForm = 10;

/** Every check that needs an entry. */
export async function planEntryChecks(
  evidence: Evidence,
  journal: Journal,
  older: EntrySource[],
  receipts: Receipt[],
): Promise<PlannedCheck[]> {
  const { entry } = evidence;
  const expected = await expectedFields(evidence.project, entry, journal, older);
  const isBlank = entry.blocks.every((block) => block.kind === 'heading');
  const unused = (field: FieldName): CheckVerdict =>
    isBlank && field === 'work'
      ? fail('the entry is empty. Write what was done.', evidence.at(entry))
      : skip(`This journal does not use "${referenceHeading(field)}"`);
  return [
    ...againstEvidence.map(([name, check]): PlannedCheck => ({
      name,
      basis: 'evidence',
      run: () => check(evidence, receipts).then((verdict) => (evidence.isUnplaced ? doubted(verdict) : verdict)),
    })),
    ...formChecks.map(([name, field, check]): PlannedCheck => ({
      name,
      basis: 'entry',
      run: () => ({
        ...(expected.has(field) ? check(entry, expected) : unused(field)),
        at: evidence.at(entry.fields[field] ?? entry),
      }),
    })),
  ];
}

/** Evidence of the wrong moment is not held against an entry. */
function doubted(verdict: CheckVerdict): CheckVerdict {
  if (verdict.status !== 'fail') return verdict;
  const findings = verdict.findings.map((finding) => ({ ...finding, status: 'warn' as const }));
  const { message, ...doubtful } = verdictOf(findings, '');
  const cause = 'Cannot verify: this partial clone lacks the history that says when the entry was written.';
  return { ...doubtful, message: `${cause} ${message}`, claims: verdict.claims && { ...verdict.claims, checked: 0 } };
}

/** All of them in the reference form; in another, those that its template or its last entries use. */
async function expectedFields(
  project: Project,
  entry: Entry,
  journal: Journal,
  older: EntrySource[],
): Promise<Set<FieldName>> {
  if (entry.isReferenceForm) return new Set(fieldNames);
  const used = new Set(fieldNames.filter((name) => entry.fields[name] ?? project.config.headings?.[name]));
  const templates = journal.templates.map((path) => ({ path, line: 1, id: path }));
  for (const source of [...templates, ...older.slice(0, entriesThatShowTheForm - 1)]) {
    if (used.size === fieldNames.length) break;
    // A neighbour that cannot be read is no fault of this entry.
    const other = await readEntry(project, source).catch(() => undefined);
    for (const name of fieldNames) if (other?.fields[name]) used.add(name);
  }
  return used;
}
