import * as vscode from 'vscode';
import { oneLine } from '../../session/report-text.js';
import type { FileLine } from '../../session/report.js';
import type { SessionState } from '../../worker/session-jobs.js';
import { uriOf } from '../folders.js';
import { uriOfMessage } from './commit-messages.js';
import { claimsWith } from './summary.js';

/** One faulty entry must not bury the compiler's problems. */
const maxPerCheck = 50;

type Problems = [vscode.Uri, vscode.Diagnostic[]][];

/** Each failure that has a line, once for each repository. */
export async function problemsOf(states: (SessionState | undefined)[]): Promise<Problems> {
  const byRoot = new Map(states.map((state) => [state?.repository?.root, state]));
  return (await Promise.all([...byRoot.values()].map(problemsIn))).flat();
}

/** Without a journal, the claims are those of the commits' messages. */
async function problemsIn(state: SessionState | undefined): Promise<Problems> {
  if (state?.kind !== 'checked') return [];
  if (state.report.mode !== 'entry') {
    const untrue = claimsWith(state.report, 'contradicted').slice(0, maxPerCheck);
    return untrue.map(({ check, at, message }) => [uriOfMessage(at), [problemOf(check, at, message)]]);
  }
  const { root } = state.repository;
  const problems: Problems = [];
  for (const { name, findings } of state.report.checks) {
    const failures = findings.filter(({ status }) => status === 'fail').slice(0, maxPerCheck);
    for (const { at = state.report.entry, evidence, message } of failures) {
      // Uncommitted work is no claim of the entry, and Source Control already shows it.
      if (!at || name === 'git_clean') continue;
      const problem = problemOf(name, at, message);
      if (evidence) {
        const location = new vscode.Location(await uriOf(root, evidence.path), rangeOf(evidence));
        problem.relatedInformation = [new vscode.DiagnosticRelatedInformation(location, 'The evidence')];
      }
      problems.push([await uriOf(root, at.path), [problem]]);
    }
  }
  return problems;
}

function problemOf(check: string, at: FileLine, message: string): vscode.Diagnostic {
  const text = oneLine(message).replace(/^./, (letter) => letter.toUpperCase());
  const problem = new vscode.Diagnostic(rangeOf(at), text, vscode.DiagnosticSeverity.Error);
  problem.source = 'Closed Loop';
  problem.code = check;
  return problem;
}

function rangeOf({ line }: FileLine): vscode.Range {
  return new vscode.Range(line - 1, 0, line - 1, Number.MAX_SAFE_INTEGER);
}
