import { createHash } from 'node:crypto';
import * as vscode from 'vscode';

const key = 'savedTexts';

/**
 * The text that each buffer had before it was typed in. The editor does not tell an extension whether the file under
 * unsaved typing has changed, and writing the buffer would wipe out that change.
 */
export class SavedTexts {
  /** By address. Two for each, as the editor reports a first keystroke before it says that the buffer is unsaved. */
  private readonly seen = new Map<string, { version: number; hash: string }[]>();
  private readonly beforeReload: Record<string, string | undefined>;
  readonly subscriptions: vscode.Disposable[] = [
    vscode.workspace.onDidOpenTextDocument((document) => this.note(document)),
    vscode.workspace.onDidSaveTextDocument((document) => this.note(document)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.seen.delete(uri.toString())),
    vscode.workspace.onDidChangeTextDocument(({ document }) => this.note(document)),
  ];

  constructor(private readonly memory: vscode.Memento) {
    this.beforeReload = { ...memory.get(key, {}) };
    for (const document of vscode.workspace.textDocuments) this.note(document);
  }

  /** Whether `bytes` are what the typing in this buffer started from. */
  async isBaseOf(document: vscode.TextDocument, bytes: Buffer): Promise<boolean> {
    const text = await vscode.workspace.decode(bytes, { encoding: document.encoding });
    return this.baseOf(document) === hashOf(text);
  }

  private baseOf({ uri }: vscode.TextDocument): string | undefined {
    return this.seen.get(uri.toString())?.at(-1)?.hash ?? this.beforeReload[uri.toString()];
  }

  private note(document: vscode.TextDocument): void {
    const { uri, version, isDirty } = document;
    if (uri.scheme !== 'file') return;
    const earlier = (this.seen.get(uri.toString()) ?? []).filter((each) => each.version !== version).slice(-1);
    this.seen.set(uri.toString(), isDirty ? earlier : [...earlier, { version, hash: hashOf(document.getText()) }]);
    if (isDirty) this.keepForReload();
  }

  /** Unsaved typing outlives a reload. */
  private keepForReload(): void {
    const unsaved = vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file');
    const hashes = Object.fromEntries(unsaved.map((each) => [each.uri.toString(), this.baseOf(each)]));
    if (JSON.stringify(hashes) !== JSON.stringify(this.memory.get(key))) void this.memory.update(key, hashes);
  }
}

/** A buffer has one kind of line end, whatever its file has. */
function hashOf(text: string): string {
  return createHash('sha256').update(text.replace(/\r\n?/g, '\n')).digest('hex');
}
