import { isExportList } from '../../patch/outline.js';
import { hasNamesOf, squeeze } from '../words.js';
import type { Match } from './match.js';
import type { Sight } from './sight.js';
import { holdsInOrder } from './unseen.js';

/**
 * What a piece does to the definition that it matches: it takes its place, stands after it, gives it its new items, or
 * is dropped, since it is the model's guess at code that it has not seen.
 */
export type Placing = 'replaces' | 'follows' | 'extends' | 'dropped';

const showsOrChecks = /^(print\b|console\.|assert)/;
const opensBlock = /^(if|for|while|try|with|switch)\b/;

/** `keepsLookalikes` settles the case of a shown statement that the piece may either mend or be a sibling of. */
export function placingOf(match: Match, sight: Sight, keepsLookalikes: boolean): Placing {
  const { file, old, before, piece } = match;
  const after = piece.text;
  // Of a class, only the header is taken here, and merging keeps all that an unseen one says.
  if (old.kind === 'class') return 'replaces';
  const isShown = !match.isSibling && sight.shows(file, old);
  if (!match.differs) return isShown ? 'replaces' : 'dropped';
  if (!isShown && isExportList(old, before)) return isExportList(piece, after) ? 'extends' : 'dropped';
  if (old.name || old.kind !== 'statement') return isShown || addsLines(before, after) ? 'replaces' : 'dropped';
  const isGuess = showsOrChecks.test(after) || opensBlock.test(after) || hasSameTitle(before, after);
  if (!isShown) return isGuess ? 'dropped' : 'follows';
  return keepsLookalikes && !isExportList(old, before) && !isNewVersion(before, after) ? 'follows' : 'replaces';
}

/** A version that has every line of the old one, in order, is no guess and overwrites nothing. */
function addsLines(before: string, after: string): boolean {
  const [old = [], now = []] = [before, after].map((code) => code.split('\n').map(squeeze).filter(Boolean));
  return now.length > old.length && holdsInOrder(now, old);
}

function isNewVersion(before: string, after: string): boolean {
  const lines = new Set(after.split('\n').map(squeeze));
  const inner = before.split('\n').slice(1, -1).map(squeeze);
  const keepsHalf = inner.length > 1 && 2 * inner.filter((line) => lines.has(line)).length >= inner.length;
  return opensBlock.test(before) || hasSameTitle(before, after) || hasNamesOf(after, before) || keepsHalf;
}

/** As two versions of `app.get('/notes', …)` have. */
function hasSameTitle(before: string, after: string): boolean {
  const [one, other] = [before, after].map((code) => /^[^\n'"`]*['"`]([^\n'"`]*)/.exec(code)?.[0].replace(/['`]/, '"'));
  return one !== undefined && one === other;
}
