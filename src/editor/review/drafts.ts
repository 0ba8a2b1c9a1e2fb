import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { setKey } from '../context-keys.js';
import { closeTabs, schemeOf } from '../documents.js';
import { DraftFiles, type DraftFile } from './draft-files.js';
import type { Offer } from './offer.js';

/** The argument of a button by which the user gives up an edit. */
export const dropEdit = 'drop-edit';

const scheme = 'closed-loop-draft';

interface Draft {
  offer: Offer;
  /** Part of each address, since the editor keeps a closed document for a while. */
  id: number;
  /** The offer was the user's own edit, and has left the review. */
  isOnlyCopy?: boolean;
}

export interface DraftsState {
  draft?: Draft;
  files: Map<string, DraftFile>;
}

/** Each file's text by path, with LF line ends. */
export type DraftTexts = Map<string, string>;

/** An editable copy of one offer. It cannot be applied: only a test run makes an offer of it. */
export class Drafts implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly files = new DraftFiles(() => this.changed.fire());
  private readonly provider = vscode.workspace.registerFileSystemProvider(scheme, this.files, {
    isCaseSensitive: true,
  });
  private draft?: Draft;

  get state(): DraftsState {
    return { draft: this.draft, files: this.files.all };
  }

  get isInFront(): boolean {
    return schemeOf(vscode.window.tabGroups.activeTabGroup.activeTab) === scheme;
  }

  /** The addresses are the same again, so the editor itself brings back the tabs and their unsaved typing. */
  restore({ draft, files }: DraftsState): void {
    this.draft = draft;
    this.files.all = files;
    setKey('editing', draft !== undefined);
  }

  async open(offer: Offer, isOnlyCopy?: boolean): Promise<void> {
    if (this.draft?.offer !== offer) await this.close();
    this.draft ??= this.create(offer);
    this.draft.isOnlyCopy ||= isOnlyCopy;
    setKey('editing', true);
    this.changed.fire();
    await this.show();
  }

  /** All its files, or one of them at a line from 1. */
  async show(place?: { path: string; line: number }): Promise<void> {
    const { draft } = this;
    if (!draft) return;
    const selection = place && new vscode.Range(place.line - 1, 0, place.line - 1, 0);
    for (const { path } of place ? [place] : draft.offer.texts.toReversed()) {
      const title = `${path.split('/').at(-1)} (your edit, not tested)`;
      const sides = [uriOf(draft, path, 'before'), uriOf(draft, path, 'after')];
      await vscode.commands.executeCommand('vscode.diff', ...sides, title, { preview: false, selection });
    }
  }

  async read(): Promise<{ offer: Offer; edited: DraftTexts } | undefined> {
    const { draft } = this;
    if (!draft) return undefined;
    const edited: DraftTexts = new Map();
    for (const { path } of draft.offer.texts) {
      const document = await vscode.workspace.openTextDocument(uriOf(draft, path, 'after'));
      edited.set(path, document.getText().replaceAll('\r\n', '\n'));
    }
    return { offer: draft.offer, edited };
  }

  /** The offer whose copy holds typing that is nowhere else. */
  async editedOffer(): Promise<Offer | undefined> {
    const draft = await this.read();
    const isEdited = draft?.offer.texts.some(
      ({ path, after }) => draft.edited.get(path) !== after.replaceAll('\r\n', '\n'),
    );
    return isEdited || this.draft?.isOnlyCopy ? draft?.offer : undefined;
  }

  async closeUnlessEdited(): Promise<void> {
    if (!(await this.editedOffer())) await this.close();
  }

  /** Typing that came while the tests ran stays open. */
  async closeUnlessChanged(earlier: DraftTexts | undefined): Promise<void> {
    await (isDeepStrictEqual((await this.read())?.edited, earlier) ? this.close() : this.closeUnlessEdited());
  }

  async close(): Promise<void> {
    if (!this.draft) return;
    this.draft = undefined;
    setKey('editing', false);
    // Saved to memory first, or the editor would ask about each file.
    for (const document of vscode.workspace.textDocuments) {
      if (document.uri.scheme === scheme && document.isDirty) await document.save();
    }
    await closeTabs(scheme);
    this.files.all.clear();
    this.changed.fire();
  }

  dispose(): void {
    this.provider.dispose();
    this.changed.dispose();
  }

  private create(offer: Offer): Draft {
    const draft = { offer, id: Date.now() };
    for (const { path, before, after } of offer.texts) {
      this.files.add(uriOf(draft, path, 'before'), before, true);
      this.files.add(uriOf(draft, path, 'after'), after, false);
    }
    return draft;
  }
}

function uriOf({ id }: Draft, path: string, side: 'before' | 'after'): vscode.Uri {
  return vscode.Uri.from({ scheme, path: `/${path}`, query: `${id}-${side}` });
}
