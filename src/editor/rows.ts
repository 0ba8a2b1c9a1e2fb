import * as vscode from 'vscode';
import type { Button } from './ending.js';
import { wrapRow } from './wrap.js';

export interface Row {
  /** Keeps a row's focus and folding across redraws. */
  id: string;
  label: string;
  description?: string;
  tooltip?: string;
  icon?: string;
  /** What the icon says, for a screen reader. */
  state?: string;
  /** For a screen reader, where it is not the label, the state and the description. */
  spoken?: string;
  onClick?: Button;
  children?: Row[];
}

/** Longer than the editor's own debounce, which would hold back a steady stream of redraws for ever. */
const redrawEveryMs = 500;

/** A tree view that is drawn whole from one function. Redraws that come in a burst fold into one. */
export class RowView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view: vscode.TreeView<Row>;
  private timer?: NodeJS.Timeout;
  private isStale = false;

  constructor(
    private readonly id: string,
    private readonly draw: () => Row[] | Promise<Row[]>,
  ) {
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this });
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    return (parent ? (parent.children ?? []) : await this.draw()).flatMap(wrapRow);
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const { Expanded, None } = vscode.TreeItemCollapsibleState;
    return {
      id: row.id,
      label: row.label,
      description: row.description,
      tooltip: row.tooltip ?? [row.label, row.description].filter(Boolean).join('\n'),
      iconPath: row.icon ? new vscode.ThemeIcon(row.icon) : undefined,
      collapsibleState: row.children ? Expanded : None,
      command: row.onClick && { title: row.onClick.title, command: row.onClick.command, arguments: row.onClick.args },
      accessibilityInformation: {
        label: row.spoken ?? [row.label, row.state, row.description].filter(Boolean).join(', '),
      },
    };
  }

  redraw(): void {
    this.isStale = this.timer !== undefined;
    if (this.isStale) return;
    this.changed.fire();
    this.timer = setTimeout(() => {
      this.timer = undefined;
      if (this.isStale) this.redraw();
    }, redrawEveryMs);
  }

  /** Leaves the keyboard where it is. */
  async reveal(): Promise<void> {
    await vscode.commands.executeCommand(`${this.id}.focus`, { preserveFocus: true });
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.view.dispose();
    this.changed.dispose();
  }
}

/** A heading with its rows, or nothing where there are none. */
export function section(label: string, children: Row[], description?: string): Row[] {
  return children.length > 0 ? [{ id: label, label, description, children }] : [];
}
