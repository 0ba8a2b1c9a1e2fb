import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { setKey } from '../context-keys.js';
import { closeTabs, type Documents } from '../documents.js';
import { DraftFiles } from './draft-files.js';
import type { Offer } from './offer.js';

/** The argument of a button by which the user gives up an edit. */
export const dropEdit = 'drop-edit';

const scheme = 'closed-loop-draft';

/** An editable copy of one offer. It cannot be applied: only a test run makes an offer of it. */
export class Drafts implements vscode.Disposable {
  private readonly files = new DraftFiles();
  private readonly provider = vscode.workspace.registerFileSystemProvider(scheme, this.files, {
    isCaseSensitive: true,
  });
  private draft?: { offer: Offer; uris: Map<string, vscode.Uri> };

  async open(offer: Offer, originals: Documents): Promise<void> {
    if (this.draft?.offer !== offer) await this.close();
    const { uris } = (this.draft ??= { offer, uris: this.create(offer) });
    setKey('editing', true);
    for (const { path, before } of offer.texts.toReversed()) {
      const title = `${path.split('/').at(-1)} (your edit, not tested)`;
      const sides = [originals.add(path, before), uris.get(path)];
      await vscode.commands.executeCommand('vscode.diff', ...sides, title, { preview: false });
    }
  }

  /** Each file's text by path, with LF line ends. */
  async read(): Promise<{ offer: Offer; edited: Map<string, string> } | undefined> {
    if (!this.draft) return undefined;
    const { offer, uris } = this.draft;
    const edited = new Map<string, string>();
    for (const [path, uri] of uris) {
      edited.set(path, (await vscode.workspace.openTextDocument(uri)).getText().replaceAll('\r\n', '\n'));
    }
    return { offer, edited };
  }

  /** The offer whose copy the user has typed in. */
  async editedOffer(): Promise<Offer | undefined> {
    const draft = await this.read();
    const isEdited = draft?.offer.texts.some(
      ({ path, after }) => draft.edited.get(path) !== after.replaceAll('\r\n', '\n'),
    );
    return isEdited ? draft?.offer : undefined;
  }

  async closeUnlessEdited(): Promise<void> {
    if (!(await this.editedOffer())) await this.close();
  }

  /** Typing that came while the tests ran stays open. */
  async closeUnlessChanged(tested: Map<string, string>): Promise<void> {
    if (isDeepStrictEqual((await this.read())?.edited, tested)) await this.close();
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
    this.files.clear();
  }

  dispose(): void {
    this.provider.dispose();
  }

  private create(offer: Offer): Map<string, vscode.Uri> {
    const query = `${Date.now()}`;
    return new Map(
      offer.texts.map(({ path, after }) => {
        const uri = vscode.Uri.from({ scheme, path: `/${path}`, query });
        // The mark has the editor read it as UTF-8, whatever files.encoding says.
        this.files.writeFile(uri, Buffer.from(`\uFEFF${after}`));
        return [path, uri];
      }),
    );
  }
}
