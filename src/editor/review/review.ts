import * as vscode from 'vscode';
import type { Proposal } from '../../fix/result.js';
import { UserError } from '../../workspace/user-error.js';
import { setKey } from '../context-keys.js';
import { Documents, schemeOf } from '../documents.js';
import { hideEndingsWith } from '../ending.js';
import { RowView } from '../rows.js';
import type { Offer } from './offer.js';
import { reviewMessage, reviewRows } from './review-rows.js';

/** The offers that wait for a decision, and the one that is on show. */
export class Review implements vscode.Disposable {
  offers: Offer[] = [];
  readonly documents = new Documents('closed-loop');
  private index = 0;
  private readonly view = new RowView('closedLoop.review', () => reviewRows(this.current));
  private readonly parts = vscode.Disposable.from(
    this.view,
    vscode.workspace.registerTextDocumentContentProvider(this.documents.scheme, this.documents),
    vscode.window.tabGroups.onDidChangeTabs(() => this.followActiveTab()),
    vscode.window.tabGroups.onDidChangeTabGroups(() => this.followActiveTab()),
  );

  get current(): Offer | undefined {
    return this.offers[this.index];
  }

  /** A command's first argument is a batch only when it comes from a notification. */
  require(batch?: unknown): Offer {
    const offer = this.current;
    if (offer && (typeof batch !== 'number' || batch === offer.batch)) return offer;
    throw new UserError(`${offer ? 'Another patch is' : 'No patch is'} under review. Nothing was changed.`);
  }

  async add(offers: Offer[]): Promise<void> {
    const patches = new Set(offers.map((offer) => offer.proposal.patch));
    this.offers = [...offers, ...this.offers.filter((offer) => !patches.has(offer.proposal.patch))];
    this.index = 0;
    await this.show();
  }

  async withdraw(proposal: Proposal): Promise<void> {
    this.offers = this.offers.filter((offer) => offer.proposal !== proposal);
    this.index = 0;
    await (this.current ? this.show() : this.close());
  }

  async step(by: number): Promise<void> {
    this.require();
    this.index = (this.index + by + this.offers.length) % this.offers.length;
    await this.show();
  }

  async show(): Promise<void> {
    const offer = this.require();
    const place = this.offers.length > 1 ? `${this.index + 1} of ${this.offers.length}` : undefined;
    await this.documents.clear();
    this.draw(place);
    await this.view.reveal();
    const caption = [offer.partial ? 'partial patch' : 'tested patch', place].filter(Boolean).join(' ');
    await this.documents.showDiff(offer.texts, caption, { preview: false });
    this.followActiveTab();
  }

  async close(): Promise<void> {
    this.offers = [];
    this.index = 0;
    this.draw();
    await hideEndingsWith('closedLoop.apply');
    await this.documents.clear();
  }

  dispose(): void {
    this.parts.dispose();
  }

  private draw(place?: string): void {
    const offer = this.current;
    setKey('reviewing', offer !== undefined);
    setKey('severalProposals', this.offers.length > 1);
    setKey('packageOnly', offer?.proposal.proof.scope === 'package');
    this.view.view.description = place;
    this.view.view.message = offer && reviewMessage(offer);
    this.view.redraw();
  }

  /** The multi-file diff's tab does not carry our scheme, so its buttons hang on this key. */
  private followActiveTab(): void {
    setKey('reviewActive', schemeOf(vscode.window.tabGroups.activeTabGroup.activeTab) === this.documents.scheme);
  }
}
