import * as vscode from 'vscode';
import type { Diagnosis } from '../../fix/result.js';
import { isInside, uriOf } from '../folders.js';
import { runJob } from '../run-job.js';
import { watchFiles } from '../session/watch.js';

interface Mark {
  uri: vscode.Uri;
  /** From 0. */
  line: number;
  message: string;
  severity: vscode.DiagnosticSeverity;
}

type Edit = Pick<vscode.TextDocumentContentChangeEvent, 'range' | 'text'> & { uri: vscode.Uri };

/** The error's line and the cause's, in the editor and in Problems. A mark moves with its line, until that is edited. */
export class Marks implements vscode.CodeActionProvider {
  private readonly problems = vscode.languages.createDiagnosticCollection('Closed Loop diagnosis');
  private marks: Mark[] = [];
  /** The lines of a diagnosis are those of the run's start, and the user may have typed since. */
  private run?: { folder: string; root?: Promise<string>; edits: Edit[] };
  private showing = Promise.resolve();
  readonly subscriptions: vscode.Disposable[] = [
    this.problems,
    vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, this, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
    vscode.workspace.onDidChangeTextDocument((event) => this.follow(event)),
    // Of a file that is not open, the editor does not say which lines have changed.
    watchFiles((uri) => {
      const isMarked = this.marks.some((mark) => isSame(mark.uri, uri));
      if (isMarked && !vscode.workspace.textDocuments.some((open) => isSame(open.uri, uri))) this.clearIn(uri.fsPath);
    }),
  ];

  constructor(private readonly log: vscode.LogOutputChannel) {}

  beginRun(folder: string): void {
    this.run = { folder, edits: [] };
    this.draw([]);
  }

  show(diagnosis: Diagnosis): void {
    const { run } = this;
    if (!run) return;
    this.showing = this.showing
      .then(async () => {
        const marks = await marksOf(diagnosis, await (run.root ??= runJob('root', run.folder)));
        this.draw(run.edits.reduce(afterEdit, marks));
      })
      .catch((error: Error) => this.log.warn(error.message));
  }

  async endRun(): Promise<void> {
    await this.showing;
    this.run = undefined;
  }

  /** For a file, or a folder whose tests have been mended or seen green. */
  clearIn(place: string): void {
    this.draw(this.marks.filter(({ uri }) => !isInside(place, uri.fsPath)));
  }

  clear(): void {
    this.draw([]);
  }

  provideCodeActions({ uri }: vscode.TextDocument, { start }: vscode.Range): vscode.CodeAction[] {
    if (this.run || !this.marks.some((mark) => isSame(mark.uri, uri) && mark.line === start.line)) return [];
    const title = 'Fix the failing tests';
    const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
    action.command = { title, command: 'closedLoop.fixAgain', arguments: ['again'] };
    return [action];
  }

  private follow({ document: { uri }, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (uri.scheme !== 'file') return;
    const edits = contentChanges.map(({ range, text }) => ({ uri, range, text }));
    this.run?.edits.push(...edits);
    if (this.marks.some((mark) => isSame(mark.uri, uri))) this.draw(edits.reduce(afterEdit, this.marks));
  }

  private draw(marks: Mark[]): void {
    this.marks = marks;
    this.problems.clear();
    this.problems.set(marks.map((mark) => [mark.uri, [problemOf(mark)]]));
  }
}

async function marksOf({ error, cause }: Diagnosis, root: string): Promise<Mark[]> {
  const { Error, Warning } = vscode.DiagnosticSeverity;
  const parts = [
    { ...error, message: error.text, severity: Error },
    { ...cause, severity: Warning },
  ];
  const marks: Mark[] = [];
  for (const { path, line, message, severity } of parts) {
    if (path && line) marks.push({ uri: await uriOf(root, path), line: line - 1, message, severity });
  }
  return marks;
}

function afterEdit(marks: Mark[], { uri, range: { start, end }, text }: Edit): Mark[] {
  const breaks = text.split('\n').length - 1;
  const leavesEndWhole = end.character === 0 && (text ? text.endsWith('\n') : start.character === 0);
  return marks.flatMap((mark) => {
    if (!isSame(mark.uri, uri) || start.line > mark.line) return [mark];
    const isAbove = end.line < mark.line || (end.line === mark.line && leavesEndWhole);
    return isAbove ? [{ ...mark, line: mark.line + breaks - (end.line - start.line) }] : [];
  });
}

function problemOf({ line, message, severity }: Mark): vscode.Diagnostic {
  const problem = new vscode.Diagnostic(new vscode.Range(line, 0, line, Number.MAX_SAFE_INTEGER), message, severity);
  problem.source = 'Closed Loop';
  return problem;
}

function isSame(one: vscode.Uri, other: vscode.Uri): boolean {
  return one.toString() === other.toString();
}
