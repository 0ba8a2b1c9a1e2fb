import * as vscode from 'vscode';
import type { Proposal } from '../../fix/result.js';
import { UserError } from '../../workspace/user-error.js';
import { setKey } from '../context-keys.js';
import { atLine, Documents, hasTabs, schemeOf } from '../documents.js';
import { hideNotificationsWith } from '../notification.js';
import { RowView } from '../rows.js';
import { canRunWholeSuite, type Offer } from './offer.js';
import { reviewMessage, reviewRows } from './review-rows.js';

export interface ReviewState {
  offers: Offer[];
  index: number;
  diff: 'in-front' | 'behind' | 'closed';
}

/** The offers that wait for a decision, and the one that is on show. */
export class Review {
  offers: Offer[] = [];
  readonly documents = new Documents('closed-loop');
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private index = 0;
  private shown?: Offer;
  private diff: ReviewState['diff'] = 'closed';
  private asking?: AbortController;
  private readonly view = new RowView('closedLoop.review', () => reviewRows(this.current));
  readonly subscriptions: vscode.Disposable[] = [
    this.view,
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(this.documents.scheme, this.documents),
    vscode.window.tabGroups.onDidChangeTabs(() => this.followActiveTab()),
    vscode.window.tabGroups.onDidChangeTabGroups(() => this.followActiveTab()),
    new vscode.Disposable(() => this.cancelOpinion()),
  ];

  get current(): Offer | undefined {
    return this.offers[this.index];
  }

  get state(): ReviewState {
    return { offers: this.offers, index: this.index, diff: this.diff };
  }

  restore({ offers, index }: ReviewState): void {
    this.offers = offers;
    this.index = index;
    this.shown = this.current;
    this.draw();
  }

  /** A command's first argument is a batch only when it comes from a notification. */
  require(batch?: unknown): Offer {
    const offer = this.current;
    if (offer && (typeof batch !== 'number' || batch === offer.batch)) return offer;
    throw new UserError(`${offer ? 'Another patch is' : 'No patch is'} under review. Nothing was changed.`);
  }

  /** The diff of the offer before stays open for a moment, and a yes to that one is no yes to this one. */
  requireShown(batch?: unknown): Offer {
    const offer = this.require(batch);
    if (offer === this.shown) return offer;
    throw new UserError('Another patch came under review just now. Nothing was changed. Read its diff, then apply it.');
  }

  async add(offers: Offer[]): Promise<void> {
    const patches = new Set(offers.map((offer) => offer.proposal.patch));
    const typed = new Set(this.offers.filter((offer) => offer.isEdited).map((offer) => offer.proposal.patch));
    for (const offer of offers) offer.isEdited ||= typed.has(offer.proposal.patch);
    await this.replace([...offers, ...this.offers.filter((offer) => !patches.has(offer.proposal.patch))]);
  }

  withdraw(proposal: Proposal): Promise<void> {
    return this.replace(this.offers.filter((offer) => offer.proposal !== proposal));
  }

  async step(by: number): Promise<void> {
    this.require();
    this.index = (this.index + by + this.offers.length) % this.offers.length;
    await this.show();
  }

  async show(): Promise<void> {
    const offer = this.require();
    await this.documents.clear();
    this.draw();
    await this.view.reveal();
    this.shown = offer;
    await this.documents.showDiff(offer.texts, this.captionOf(offer), { preview: false });
    this.followActiveTab();
  }

  /** The multi-file diff cannot be opened at a line, so one of several files gets a tab beside it. */
  async showLine(path: string, line: number): Promise<void> {
    const offer = this.require();
    const isWhole = offer.texts.length === 1;
    if (isWhole) await this.documents.clear();
    const texts = offer.texts.filter((text) => text.path === path);
    const caption = `${isWhole ? '' : 'part of the '}${this.captionOf(offer)}`;
    await this.documents.showDiff(texts, caption, { preview: !isWhole, selection: atLine(line) });
  }

  /** One opinion is asked for at a time, and it ends with the review. */
  async whileAsking<T>(cancel: AbortController, work: () => Promise<T>): Promise<T> {
    if (this.asking) throw new UserError('A second opinion is on its way. Wait for it, or cancel it.', 'busy');
    this.asking = cancel;
    setKey('askingOpinion', true);
    try {
      return await work();
    } finally {
      this.asking = undefined;
      setKey('askingOpinion', false);
    }
  }

  cancelOpinion(): void {
    this.asking?.abort();
  }

  /** For an offer that has changed. The diff stays as it is. */
  async refresh(): Promise<void> {
    this.draw();
    await this.view.reveal();
  }

  /** For a new search. The user's own edits stay. */
  closeUnlessEdited(): Promise<void> {
    return this.replace(this.offers.filter((offer) => offer.isEdited));
  }

  async close(): Promise<void> {
    this.cancelOpinion();
    this.offers = [];
    this.shown = undefined;
    this.index = 0;
    this.draw();
    await hideNotificationsWith('closedLoop.apply');
    await this.documents.clear();
  }

  private replace(offers: Offer[]): Promise<void> {
    this.offers = offers;
    this.index = 0;
    return this.current ? this.show() : this.close();
  }

  private get place(): string | undefined {
    return this.offers.length > 1 ? `${this.index + 1} of ${this.offers.length}` : undefined;
  }

  private captionOf(offer: Offer): string {
    return [offer.partial ? 'partial patch' : 'tested patch', this.place].filter(Boolean).join(' ');
  }

  private draw(): void {
    const offer = this.current;
    setKey('reviewing', offer !== undefined);
    setKey('severalProposals', this.offers.length > 1);
    setKey('suiteTimedOut', canRunWholeSuite(offer));
    this.view.view.description = this.place;
    this.view.view.message = offer && reviewMessage(offer);
    this.view.redraw();
    this.changed.fire();
  }

  /**
   * The multi-file diff's tab does not carry our scheme, so its buttons hang on this key. No keybinding may: the key
   * lags while extensions are busy, and Ctrl+Enter in the user's own file would then apply the patch.
   */
  private followActiveTab(): void {
    const { scheme } = this.documents;
    const isActive = schemeOf(vscode.window.tabGroups.activeTabGroup.activeTab) === scheme;
    setKey('reviewActive', isActive);
    const elsewhere = hasTabs(scheme) ? 'behind' : 'closed';
    const diff = isActive ? 'in-front' : elsewhere;
    if (diff === this.diff) return;
    this.diff = diff;
    this.changed.fire();
  }
}
