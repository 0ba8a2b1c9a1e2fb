import * as vscode from 'vscode';
import type { Button } from './notification.js';
import { wrap } from './plain-text.js';

export interface Row {
  /** Keeps a row's focus and folding across redraws. */
  id: string;
  label: string;
  description?: string;
  tooltip?: string;
  icon?: string;
  /** What the icon says, for a screen reader. */
  state?: string;
  /** For a screen reader. By default the label, the state and the description. */
  spoken?: string;
  onClick?: Button;
  children?: Row[];
}

/** Longer than the editor's own debounce, which would hold back a steady stream of redraws for ever. */
const redrawEveryMs = 500;
/** What fits in a row of the side bar at its default width of 300 pixels. An extension is not told the real width. */
const columns = 35;
/** The tooltip has the rest. */
const mostLines = 8;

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
      tooltip: row.tooltip,
      iconPath: row.icon ? new vscode.ThemeIcon(row.icon) : undefined,
      collapsibleState: row.children ? Expanded : None,
      command: row.onClick && { title: row.onClick.title, command: row.onClick.command, arguments: row.onClick.args },
      accessibilityInformation: { label: row.spoken ?? row.label },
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

/** A tree cuts a long row short and cannot wrap it, so the text goes on in further rows that act like the first. */
export function wrapRow(row: Row): Row[] {
  const { id, label, description = '', icon, state } = row;
  const tooltip = row.tooltip ?? [label, description].filter(Boolean).join('\n');
  const first = { ...row, tooltip, spoken: [label, state, description].filter(Boolean).join(', ') };
  const lines = wrap(`${label} ${description}`.trimEnd(), columns);
  if (row.children || lines.length <= 1) return [first];
  return lines.slice(0, mostLines).map((line, index) => {
    const labelLeft = Math.max(0, label.length - lines.slice(0, index).join('').length);
    const texts = { label: line.slice(0, labelLeft).trim(), description: line.slice(labelLeft).trim() };
    if (index === 0) return { ...first, ...texts };
    const further = { ...first, id: `${id} line ${index}`, icon: icon && 'blank', spoken: 'continued' };
    const isCut = index === mostLines - 1 && lines.length > mostLines;
    return isCut ? { ...further, label: '…', description: '' } : { ...further, ...texts };
  });
}
