import * as vscode from 'vscode';

/** The `closedLoop.*` keys that the manifest's `when` clauses and walkthrough read. */
type ContextKey =
  | 'running'
  | 'searching'
  | 'hasPassed'
  | 'reviewing'
  | 'reviewActive'
  | 'severalProposals'
  | 'suiteTimedOut'
  | 'askingOpinion'
  | 'editing'
  | 'canUndo'
  | 'terminalFailed'
  | 'ollamaReady'
  | 'modelReady'
  | 'applied'
  | 'setupPassed';

export function setKey(key: ContextKey, value: boolean): void {
  void vscode.commands.executeCommand('setContext', `closedLoop.${key}`, value);
}
