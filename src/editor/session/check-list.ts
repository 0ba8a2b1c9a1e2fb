import * as vscode from 'vscode';
import { basisTitles, oneLine } from '../../session/report-text.js';
import type { AuditedClaim, CheckResult, FileLine, Report } from '../../session/report.js';
import type { SessionState } from '../../worker/session-jobs.js';
import { atLine } from '../documents.js';
import { uriOf } from '../folders.js';
import { withoutIcons } from '../plain-text.js';
import type { Workbench } from '../workbench.js';
import { uriOfMessage } from './commit-messages.js';
import { claimsWith, describeTests, describeUncommitted, statuses, summarise, verdicts } from './summary.js';

interface CheckItem extends vscode.QuickPickItem {
  go?: () => Thenable<unknown>;
}

/** One check with many findings must not push the others out of sight. */
const maxRowsPerCheck = 10;
const plain = (text: string): string => withoutIcons(oneLine(text));
const command =
  (id: string, ...args: unknown[]) =>
  (): Thenable<unknown> =>
    vscode.commands.executeCommand(id, ...args);
const separator = (label: string): CheckItem => ({ label, kind: vscode.QuickPickItemKind.Separator });
const sourceControl = command('workbench.view.scm');

/** Lists the checks, and goes to the cause of the one that is picked. */
export async function showChecks({ sessionCheck }: Workbench): Promise<void> {
  const folder = sessionCheck.requireFolder();
  const state = await sessionCheck.current();
  if (!state) return;
  const rows = state.kind === 'checked' ? rowsOf(state.report, state.repository.root, folder) : [reasonRow(state)];
  const picked = await vscode.window.showQuickPick(rows, {
    title: `Session check: ${summarise(state).text}`,
    placeHolder: 'Pick a line to go to its cause',
    matchOnDescription: true,
    matchOnDetail: true,
  });
  await picked?.go?.();
}

function rowsOf(report: Report, root: string, folder: vscode.Uri): CheckItem[] {
  const runTests = command('closedLoop.verify', folder);
  const actions = [
    separator(''),
    { label: '$(new-file) New journal entry', go: command('closedLoop.newJournalEntry') },
  ];
  if (report.mode !== 'entry') {
    const tasks = report.checks.filter((check) => check.name === 'task_state' && check.findings.length > 0);
    const claims = (['contradicted', 'unverified', 'confirmed'] as const).flatMap((verdict) =>
      claimsWith(report, verdict).slice(0, maxRowsPerCheck),
    );
    const untrue = claims.filter(({ verdict }) => verdict === 'contradicted');
    const section = (some: AuditedClaim[]): CheckItem[] =>
      some.length > 0 ? [separator('Not pushed'), ...some.map(claimRow), separator('')] : [];
    return [
      ...section(untrue),
      {
        label: `$(git-commit) ${describeUncommitted(report.uncommitted)}`,
        description: 'Show Source Control',
        go: sourceControl,
      },
      { label: '$(beaker) Run the tests', description: describeTests(report), go: runTests },
      ...tasks.flatMap((check) => checkRows(check, report, root, runTests)),
      ...section(claims.slice(untrue.length)),
      ...actions,
    ];
  }
  const groups = Object.entries(basisTitles).flatMap(([basis, title]) => [
    separator(title),
    ...report.checks
      .filter((check) => check.basis === basis)
      .flatMap((check) => checkRows(check, report, root, runTests)),
  ]);
  return [...groups, ...actions];
}

function checkRows(
  { name, status, message, findings, at }: CheckResult,
  report: Report,
  root: string,
  runTests: CheckItem['go'],
): CheckItem[] {
  const goTo = (place?: FileLine): CheckItem['go'] => {
    if (name === 'tests') return runTests;
    return place && name !== 'git_clean' ? () => openPlace(root, place) : sourceControl;
  };
  const label = (shown: CheckResult['status']): string => `${statuses[shown].icon} ${name}`;
  if (findings.length === 0)
    return [
      {
        label: label(status),
        description: `${statuses[status].word}: ${plain(message)}`,
        go: goTo(at ?? report.entry),
      },
    ];
  return findings.slice(0, maxRowsPerCheck).map((finding) => {
    const place = finding.evidence ?? finding.at;
    const where = place ? plain(`${place.path}:${place.line}`) : 'show Source Control';
    return {
      label: label(finding.status),
      description: `${statuses[finding.status].word} → ${name === 'tests' ? 'run the tests' : where}`,
      detail: plain(finding.message),
      go: goTo(place ?? finding.at),
    };
  });
}

function claimRow({ check, verdict, at, message }: AuditedClaim): CheckItem {
  return {
    label: `${verdicts[verdict].icon} ${check}`,
    description: `${verdicts[verdict].word} → commit ${at.path}, line ${at.line}`,
    detail: plain(message),
    go: () => vscode.window.showTextDocument(uriOfMessage(at), { selection: atLine(at.line) }),
  };
}

function reasonRow({ reason, repository, at }: SessionState & { kind: 'not-checkable' }): CheckItem {
  const go = at && repository ? () => openPlace(repository.root, at) : sourceControl;
  return { label: '$(question) Not checkable', detail: plain(reason), go };
}

async function openPlace(root: string, { path, line }: FileLine): Promise<void> {
  const uri = await uriOf(root, path);
  const exists = await vscode.workspace.fs.stat(uri).then(Boolean, () => false);
  // A deleted test file can be seen only in the history.
  if (exists) await vscode.window.showTextDocument(uri, { selection: atLine(line) });
  else await sourceControl();
}
