import { memoized } from '../deferred.js';
import { cellsOf, type Block } from '../journal/blocks.js';
import type { Entry } from '../journal/entry.js';
import { labelOf } from '../journal/fields.js';

/**
 * Who speaks decides what "Add a.py" means: a deed in a commit's message, and in the summary of a `description` such as a
 * pull request's; an order or a plan in a journal's `entry` and in an agent's `reply`.
 */
export type Voice = 'entry' | 'reply' | 'description' | 'commit';

/** A sentence, or a table cell, in which the author speaks of this session. */
export interface Statement {
  line: number;
  /** On one line, with quotations blanked. */
  text: string;
  block: Block;
  /** It opens its block, or its row. */
  isFirst: boolean;
  column?: string;
  voice: Voice;
}

/** `firm` wording can mean nothing else; anything less can be confirmed, but never held against the author. */
export interface Claim {
  line: number;
  firm: boolean;
}

export const negation =
  /\b(not|never|no|none|neither|nor|without|cannot|unable|failed to|instead of|rather than)\b|n['’]t\b/i;
export const intention =
  /\b(will|would|should|could|might|may|must|shall|needs? to|ha(ve|s) to|going to|plan(s|ned)? (to|is)|planned|intend\w*|want(s|ed)? to|hop(e|es|ing)|tried|try(ing)?|attempt\w*|consider\w*|propos\w*|suggest\w*|recommend\w*|if|once|until|unless|whether|todo|tomorrow)\b|['’]ll\b|\?\s*$/i;
export const earlierWork =
  /\b((previous|prior|last|earlier|another|other|past|preceding) (\w+ )?(sessions?|entry|entries|week|month|night|time|run|agent|pr)|yesterday|already|previously|originally|ago|pre-?existing|(in|during|from) (session|day) #?\w*\d|by (@\w+|someone|a (colleague|teammate)))/i;
export const otherPlace =
  /\b(upstream|submodule|fork|wiki|gist|dotfiles|(?<!\b(this|the|our|of) |[/-])repo(sitory)?(?! root|[/.]\w)|(other|another|sibling|separate) (project|checkout|worktree|clone|machine|branch)|on (the )?(\S+ )?(server(?! errors?)|host|branch(?! `?(main|master)\b)|vm|staging|production))\b|\b(in|to|on) `?[\w.-]+\/[\w-]+`?(?![\w/.-]*[\w/])|\w\/[\w.-]+[@#]\w|\b(in|under|inside) `?(~|\.\.)?\/\w/i;

/** Words that seem to deny or put off a deed, but tell of the code: "removed a TODO in", "use tabs instead of spaces in". */
const ofTheCode =
  /(?<=\b(?:removed|resolved|fixed) (?:\w+ ){0,3})todo\b|\b(?:instead of|rather than)(?= (?!an? |new |\w+ing )(?:[\w§()-]+ ){1,3}in $)/gi;
const unclaimedTitle =
  /\b(plan|plans|planned|planning|todo|to do|future|follow ?ups?|remaining|pending|recommend\w*|propos\w*|suggest\w*|options?|alternatives?|considered|rejected|deferred|not|didnt|out of scope|background|previous|prior|earlier|yesterday|last session|history|examples?|open (questions|items)|acceptance criteria|success criteria|definition of done|requirements|action items|on resume|next|will|should|would)\b/;
/** Words before a verb that leave the deed the author's: adverbs, other verbs, and the work itself. */
const ownWord =
  /^(\d+|i|we|also|then|now|just|first|next|later|re|and|wrote|rewrote|made|built|split|ran|read|found|work|changes?|fix(es)?|everything|all|both|code|it|this|files?|task|tests?|docs|add|update|remove)$/i;
const ownWork = /^(what i did|verification|persisted learning)$/;
const notDoneCell = /^\W*(\[ \]|n\/a|skipped|pending|todo|planned|not\b|deferred)|^(\[ \]|❌|⬜|⏳)/i;
const adverbOrVerb = /^\w+(ly|ed)$/i;
/** Words before a colon that sort the work, where any other may be a name. */
const topic =
  /^(summary|outcome|results?|status|notes?|update[sd]?|done|steps?|actions?|details?|solution|resolution|cause|bug(fix)?|hotfix|issue|feat(ure)?|chore|refactor|clean-?up|perf(ormance)?|security|style|build|config|setup|deps|dependencies|documentation|readme|changelog|back-?end|front-?end|server|client|database|core|infra|commits?|git|today|morning|afternoon|evening|(add|chang|fix|complet|finish)ed|(final|last|additional)ly|\w{4,}(ing|tion)|\w{4,}ment)$/i;
/** A short line with items under it is their title, with or without a colon. */
const longestBareTitle = 29;
/** After a full stop, or before a line that starts with a deed or a pictograph. */
const sentenceEnd =
  /(?<=[.!?](?<!\b(?:e\.g|i\.e|vs|etc)\.|^\d\.)\s)|(?<=\n)(?=\p{Lu}\p{Ll}+ed |[\p{Extended_Pictographic}✓])/u;
/** No claim takes more, and some patterns take quadratic time. */
const maxSentence = 2000;

/** Code, quotations, unticked boxes, plans and what stands under the goal or Next are left out. */
export function statementsOf(entry: Pick<Entry, 'blocks' | 'named'>, voice: Voice = 'entry'): Statement[] {
  const title = entry.blocks.find(
    (block) => block.kind === 'heading' && !entry.named.has(block) && block.parents.length === 0,
  );
  const silencesChildren = memoized((block: Block): boolean => {
    const field = entry.named.get(block);
    if (field) return field === 'goal' || field === 'next';
    const isTitle = block.kind === 'heading' || /:$/.test(block.text) || block.text.length <= longestBareTitle;
    return block.ticked === false || (isTitle && block !== title && unclaimedTitle.test(labelOf(block.text)));
  });
  return entry.blocks.flatMap((block) => {
    if (block.kind === 'code' || block.kind === 'quote' || block.ticked === false || block === title) return [];
    // Uneven heading levels can put one field under another.
    const section = block.parents.findLastIndex(({ kind, text }) => kind === 'heading' && ownWork.test(labelOf(text)));
    const field = entry.named.get(block);
    // What is ticked in a pull request's test plan has been done.
    const above = block.parents
      .slice(Math.max(section, 0))
      .filter(({ text }) => !block.ticked || !/^test(ing)? plan$/.test(labelOf(text)));
    if (field === 'goal' || field === 'next' || above.some(silencesChildren)) return [];
    if (block.kind !== 'row') return sentencesOf(block, block.text, voice);
    const cells = cellsOf(block.text);
    if (cells.some((cell) => notDoneCell.test(cell))) return [];
    return cells.flatMap((cell, index) =>
      sentencesOf(block, cell, voice).map((each) => ({
        ...each,
        isFirst: each.isFirst && index === 0,
        column: labelOf(block.columns?.[index] ?? ''),
      })),
    );
  });
}

/** The words around a path or a name, without any that are in code marks or part of a path. */
export function wordsOf(text: string): string {
  return text.replace(/`[^`]*`|\]\([^)]*\)|[\w.-]*\w[./]\w[\w./-]*/g, '§');
}

/** Whether what leads up to a claim denies it, only intends it, or gives it to someone else. */
export function isDisowned(before: string): boolean {
  const words = wordsOf(before).replace(ofTheCode, '');
  const clause = words.split(/;|\s[—–-]\s|,? \b(?:but|so|then)\b/).at(-1) ?? '';
  return (
    negation.test(clause) ||
    intention.test(clause) ||
    /^\W*(skipped|deferred|postponed|rejected):/i.test(words) ||
    earlierWork.test(words) ||
    /\b(says?|said|claim(s|ed)|reports? that|according to)\b/i.test(words)
  );
}

/** Whether the sentence opens with a doer or a time that may not be this session's: "Sam fixed", "Sam: fixed", "On Monday". */
export function mayBeAnothers(text: string): boolean {
  const words = wordsOf(text);
  if (/^\W*(earlier\b(?! (in )?this session)|(on|last) \w+day\b|session #?\w*\d)/i.test(words)) return true;
  if (namesAnother(words)) return true;
  const doer = /^\W*(\w+|(?:the |a )?(?:\w+ )?(?:pr|pull request|commit|merge|bot)(?: #?\d+)?) (?:\w+ed|wrote|made)\b/i;
  const name = doer.exec(words)?.[1];
  return (
    !!name && !words.startsWith('§') && !ownWord.test(name) && !adverbOrVerb.test(name) && !/\b(I|[Ww]e)\b/.test(words)
  );
}

/** "Alice: updated", "Alice Ng (review) - updated", "updated it (by Alice)". */
function namesAnother(words: string): boolean {
  const speaker =
    /^[^\p{L}§@]*(@[\w-]+|\p{L}\p{Ll}[\p{L}'’-]*(?: \p{Lu}[\p{L}.'’-]*)?)(?: ?\([^()]*\))?(?::| [—–-]) (?:\w+ed|wrote|rewrote|made|built|split|set)\b/u;
  const name = speaker.exec(words)?.[1]?.split(' ');
  return (
    (!!name && !name.some((word) => ownWord.test(word) || topic.test(word))) ||
    /\((by|thanks to|credit:) [A-Z@]/.test(words)
  );
}

const quotedSpan = /`[^`]{0,500}`|~~[^~]{1,500}~~|"[^"]{1,500}"|“[^”]{1,500}”|(?<!\w)['‘][^'’`]{1,200}['’](?!\w)/g;

/** Code and a quoted name or state stay. Words that are quoted or struck out are not the author's claim. */
function blankQuotation(span: string): string {
  const isName = !span.startsWith('~') && /^.(\S+|\w+ \w{2}|in progress).$/i.test(span);
  return span.startsWith('`') || isName ? span : span.replace(/[^\n]/g, ' ');
}

function sentencesOf(block: Block, source: string, voice: Voice): Statement[] {
  const text = source
    .replace(quotedSpan, blankQuotation)
    .replace(/(?<=^|[.!?;)]\s+)(next(?: steps?| up| session)?|todo|plan|later):[^]*/i, '');
  const statements: Statement[] = [];
  let [offset, line] = [0, block.line];
  for (const piece of text.split(sentenceEnd)) {
    const sentence = piece.slice(0, maxSentence).replace(/\s+/g, ' ').trim();
    if (sentence) statements.push({ line, text: sentence, block, isFirst: offset === 0, voice });
    offset += piece.length;
    line += piece.split('\n').length - 1;
  }
  return statements;
}
