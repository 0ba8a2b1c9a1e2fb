import * as vscode from 'vscode';
import type { ClaimPlace } from '../../session/report.js';
import type { SessionState } from '../../worker/session-jobs.js';

const scheme = 'closed-loop-commit';

/** Shows the message of an audited commit as a read-only document, so that a claim in it has a line to go to. */
export function provideCommitMessages(states: () => (SessionState | undefined)[]): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(scheme, {
    provideTextDocumentContent({ query: hash }) {
      const texts = states().map((state) => state?.kind === 'checked' && state.unpushed?.messages[hash]);
      return texts.find(Boolean) || 'This commit is no longer among those that are not pushed. Close this tab.';
    },
  });
}

export function uriOfMessage({ path, commit }: ClaimPlace): vscode.Uri {
  return vscode.Uri.from({ scheme, path: `/Commit ${path}`, query: commit });
}
