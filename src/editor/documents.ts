import path from 'node:path';
import * as vscode from 'vscode';
import type { ChangeText } from '../worker/patch-jobs.js';
import { schemeOfTab } from './tab-titles.js';

/** The scheme of each multi-file diff that has been opened, by its title. */
const diffTitles = new Map<string, string>();

/** Read-only virtual documents of one scheme, shown in the native editors. */
export class Documents implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  /** The editor keeps a closed document for a while, so an address is never used twice. */
  private serial = 0;

  constructor(readonly scheme: string) {}

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.query) ?? 'This text is no longer kept. Close this tab.';
  }

  add(name: string, text: string): vscode.Uri {
    const query = `${process.pid}-${++this.serial}`;
    this.texts.set(query, text);
    return vscode.Uri.from({ scheme: this.scheme, path: `/${name}`, query });
  }

  async showText(name: string, text: string, viewColumn?: vscode.ViewColumn): Promise<void> {
    await vscode.window.showTextDocument(this.add(name, text), { viewColumn });
  }

  async showDiff(changes: ChangeText[], caption: string, options: vscode.TextDocumentShowOptions): Promise<void> {
    const sides = changes.map(({ path: name, before, after }) => [this.add(name, before), this.add(name, after)]);
    const [first] = sides;
    if (first?.[0] && sides.length === 1) {
      const title = `${path.posix.basename(first[0].path)} (${changes[0]?.isNew ? 'new file, ' : ''}${caption})`;
      await vscode.commands.executeCommand('vscode.diff', ...first, title, options);
    } else {
      // With no old side, the editor marks a file as added.
      const files = sides.map(([before, after], index) => [after, changes[index]?.isNew ? undefined : before, after]);
      const title = `Closed Loop: ${caption}`;
      diffTitles.set(title, this.scheme);
      await vscode.commands.executeCommand('vscode.changes', title, files);
      if (options.preview === false) await vscode.commands.executeCommand('workbench.action.keepEditor');
    }
  }

  async clear(): Promise<void> {
    const old = [...this.texts.keys()];
    await closeTabs(this.scheme);
    for (const query of old) this.texts.delete(query);
  }
}

/** The start of a line, counted from 1. */
export function atLine(line: number): vscode.Range {
  return new vscode.Range(line - 1, 0, line - 1, 0);
}

export async function closeTabs(scheme: string): Promise<void> {
  if (hasTabs(scheme)) await vscode.window.tabGroups.close(tabsOf(scheme), true);
}

export function hasTabs(scheme: string): boolean {
  return tabsOf(scheme).length > 0;
}

export function schemeOf(tab: vscode.Tab | undefined): string | undefined {
  return tab && schemeOfTab(tab, diffTitles);
}

function tabsOf(scheme: string): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter((tab) => schemeOf(tab) === scheme);
}
