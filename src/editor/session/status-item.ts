import * as vscode from 'vscode';
import { basisTitles, describeClaim, describeSubject, describeTally, oneLine } from '../../session/report-text.js';
import type { CheckResult, Report } from '../../session/report.js';
import type { SessionState } from '../../worker/session-jobs.js';
import { shortened } from '../../workspace/wording.js';
import { withoutIcons } from '../plain-text.js';
import { claimsWith, describeUncommitted, statuses, summarise } from './summary.js';

/** A tooltip has to fit on the screen. The list of checks has the rest. */
const maxTooltipMessage = 160;
const maxTooltipWarnings = 3;
const markdownPunctuation = /[!-/:-@[-`{-~]/g;

export function createStatusItem(): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem('closedLoop.session', vscode.StatusBarAlignment.Left);
  item.name = 'Closed Loop: Session Check';
  item.command = 'closedLoop.showChecks';
  return item;
}

export function drawStatusItem(item: vscode.StatusBarItem, state: SessionState | undefined, folderName?: string): void {
  if (!state) return item.hide();
  const { icon, text, spoken = text } = summarise(state);
  const tooltip = new vscode.MarkdownString('', true);
  tooltip.appendMarkdown(`**Session check${folderName ? `: ${escaped(folderName)}` : ''}**\n\n`);
  tooltip.appendMarkdown(state.kind === 'checked' ? describeChecks(state.report) : escaped(state.reason, Infinity));
  item.text = `$(${icon}) ${text}`;
  item.tooltip = tooltip;
  item.accessibilityInformation = { label: `Session check: ${spoken}. Show the checks.`, role: 'button' };
  item.show();
}

function describeChecks(report: Report): string {
  const notes = report.warnings.slice(0, maxTooltipWarnings).map((warning) => escaped(warning));
  if (report.mode !== 'entry') {
    const tests = report.checks.find((check) => check.name === 'tests')?.message ?? '';
    return [
      `$(git-commit) ${describeUncommitted(report.uncommitted)}`,
      `$(beaker) ${escaped(tests)}`,
      ...describeClaims(report),
      'No journal was found.',
      ...notes,
    ].join('\n\n');
  }
  const groups = Object.entries(basisTitles).map(([basis, title]) => {
    const lines = report.checks.filter((check) => check.basis === basis).map(describeCheck);
    return `**${title}**  \n${lines.join('  \n')}`;
  });
  return [escaped(describeSubject(report)), ...groups, ...notes].join('\n\n');
}

function describeClaims(report: Report): string[] {
  if (!report.claims?.length) return [];
  const untrue = claimsWith(report, 'contradicted').slice(0, maxTooltipWarnings);
  const lines = untrue.map((claim) => `${statuses.fail.icon} ${escaped(describeClaim(claim))}`);
  return [['**Claims of commits that are not pushed**', describeTally(report.claims), ...lines].join('  \n')];
}

function describeCheck({ status, name, message }: CheckResult): string {
  const why = status === 'fail' || status === 'warn' ? `: ${escaped(message)}` : '';
  return `${statuses[status].icon} \`${name}\` ${statuses[status].word}${why}`;
}

function escaped(text: string, maxLength = maxTooltipMessage): string {
  return withoutIcons(oneLine(shortened(text, maxLength))).replace(markdownPunctuation, '\\$&');
}
