import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { setKey } from '../context-keys.js';
import { atLine, closeTabs, schemeOf } from '../documents.js';
import { MemoryFiles, type MemoryFile } from './memory-files.js';
import type { Offer } from './offer.js';

/** The argument of a button by which the user gives up an edit. */
export const dropEdit = 'drop-edit';

const scheme = 'closed-loop-edit';

interface Copy {
  offer: Offer;
  /** Part of each address, since the editor keeps a closed document for a while. */
  id: number;
  /** The offer was the user's own edit, and has left the review. */
  isOnlyCopy?: boolean;
}

export interface EditState {
  copy?: Copy;
  files: Map<string, MemoryFile>;
}

/** Each file's text by path, with LF line ends. */
export type EditedTexts = Map<string, string>;

/** An editable copy of one offer. It cannot be applied: only a test run makes an offer of it. */
export class ProposalEdit {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly files = new MemoryFiles(() => this.changed.fire());
  readonly subscriptions = [
    this.changed,
    vscode.workspace.registerFileSystemProvider(scheme, this.files, { isCaseSensitive: true }),
  ];
  private copy?: Copy;

  get state(): EditState {
    return { copy: this.copy, files: this.files.all };
  }

  get isInFront(): boolean {
    return schemeOf(vscode.window.tabGroups.activeTabGroup.activeTab) === scheme;
  }

  /** The addresses are the same again, so the editor itself brings back the tabs and their unsaved typing. */
  restore({ copy, files }: EditState): void {
    this.copy = copy;
    this.files.all = files;
    setKey('editing', copy !== undefined);
  }

  async open(offer: Offer, isOnlyCopy?: boolean): Promise<void> {
    if (this.copy?.offer !== offer) await this.close();
    this.copy ??= this.create(offer);
    this.copy.isOnlyCopy ||= isOnlyCopy;
    setKey('editing', true);
    this.changed.fire();
    await this.show();
  }

  /** All its files, or one of them at a line from 1. */
  async show(place?: { path: string; line: number }): Promise<void> {
    const { copy } = this;
    if (!copy) return;
    const selection = place && atLine(place.line);
    for (const { path } of place ? [place] : copy.offer.texts.toReversed()) {
      const title = `${path.split('/').at(-1)} (your edit, not tested)`;
      const sides = [uriOf(copy, path, 'before'), uriOf(copy, path, 'after')];
      await vscode.commands.executeCommand('vscode.diff', ...sides, title, { preview: false, selection });
    }
  }

  async read(): Promise<{ offer: Offer; edited: EditedTexts } | undefined> {
    const { copy } = this;
    if (!copy) return undefined;
    const edited: EditedTexts = new Map();
    for (const { path } of copy.offer.texts) {
      const document = await vscode.workspace.openTextDocument(uriOf(copy, path, 'after'));
      edited.set(path, document.getText().replaceAll('\r\n', '\n'));
    }
    return { offer: copy.offer, edited };
  }

  /** The offer whose copy holds typing that is nowhere else. */
  async editedOffer(): Promise<Offer | undefined> {
    const read = await this.read();
    const isEdited = read?.offer.texts.some(
      ({ path, after }) => read.edited.get(path) !== after.replaceAll('\r\n', '\n'),
    );
    return isEdited || this.copy?.isOnlyCopy ? read?.offer : undefined;
  }

  async closeUnlessEdited(): Promise<void> {
    if (!(await this.editedOffer())) await this.close();
  }

  /** Typing that came while the tests ran stays open. */
  async closeUnlessChanged(earlier: EditedTexts | undefined): Promise<void> {
    await (isDeepStrictEqual((await this.read())?.edited, earlier) ? this.close() : this.closeUnlessEdited());
  }

  async close(): Promise<void> {
    if (!this.copy) return;
    this.copy = undefined;
    setKey('editing', false);
    // Saved to memory first, or the editor would ask about each file.
    for (const document of vscode.workspace.textDocuments) {
      if (document.uri.scheme === scheme && document.isDirty) await document.save();
    }
    await closeTabs(scheme);
    this.files.all.clear();
    this.changed.fire();
  }

  private create(offer: Offer): Copy {
    const copy = { offer, id: Date.now() };
    for (const { path, before, after } of offer.texts) {
      this.files.add(uriOf(copy, path, 'before'), before, true);
      this.files.add(uriOf(copy, path, 'after'), after, false);
    }
    return copy;
  }
}

function uriOf({ id }: Copy, path: string, side: 'before' | 'after'): vscode.Uri {
  return vscode.Uri.from({ scheme, path: `/${path}`, query: `${id}-${side}` });
}
