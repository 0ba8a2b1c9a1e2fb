import { cellsOf, type Block } from '../journal/blocks.js';
import { labelOf } from '../journal/fields.js';
import { baseName } from '../records.js';
import { isSourceFile, pathsIn, type PathMention } from './paths.js';
import { earlierWork, isDisowned, mayBeAnothers, otherPlace, wordsOf } from './statements.js';
import type { Claim, Statement } from './statements.js';
import { inPastTense } from './tense.js';

export interface FileClaim extends Claim {
  path: string;
  /** `used` only implies that the file exists, as in "noted in" or "fixed the crash in". */
  verb: 'created' | 'changed' | 'deleted' | 'used';
  /** The wording would also fit what the program does to a file when it runs, as in "Create config.json". */
  mayBeBehaviour: boolean;
  /** However loose its verb, a commit's message gives the file as a place of its own work. */
  isWorkplace: boolean;
}

type Reading = Pick<FileClaim, 'verb' | 'firm'>;

const creating = 'created|added|wrote|written|authored|introduced|generated|scaffolded|built';
const changing =
  'changed|updated|modified|edited|fixed|refactored|rewrote|rewritten|reworked|patched|extended|expanded|tweaked|adjusted|revised|simplified|improved|enhanced|corrected|regenerated|cleaned up|hardened|implemented|bumped';
const placing = 'moved|extracted|split|removed|deleted|replaced|renamed|documented|noted|recorded|saved|wired';
const anyVerb = new RegExp(`(?<![\\w-])(?:(${creating})|(${changing})|(${placing}))(?![\\w-])`, 'gi');
const creates = new RegExp(`\\b(${creating}|new)\\b`, 'i');
/** What may stand before a verb whose subject is the author. */
const ownSubject =
  /(^|[:;,—–(]|\s-|\b(and|then|so|but)|\b(i|we)(['’]ve| have)?|\bthis session|\btask \d+)[^\w§]*(\b(also|then|finally|just|now|first|successfully)\s+)*$|^[^a-z§]*$/i;
const filler =
  /^[\s:]*((the|a|an|new|both|two|three|my|our|unit|regression|test|tests|helper|config|source|shared|files?|modules?|scripts?|documents?|docs?|pages?|guide|workflow|memory|report|design|notes?|migration|fixture|component|utility|benchmark|integration|small|at|called|named)\b[\s:,]*)*$/i;
const unwanted = /\b(old|unused|obsolete|dead|stale|legacy|deprecated|empty|duplicate)\b/gi;
const joiner = /^(\s*\([^()]*\))?\s*(,|,?\s*(and|&|plus))\s*(the |a new )?$/i;
/** What may follow a path that is the verb's object, and not a word about something else. */
const afterObject =
  /^\s*($|[.,;:!(—–→-]|(and|with|so|for|that|which|by|per|accordingly|to|covering|containing|using|documenting|describing|from scratch|file|module|script|around|in \w+ places|in the \w+ package)\b(?! support))/i;
const purpose =
  /^\s*to (cover|test|check|verify|hold|handle|document|describe|explain|track|record|guard|validate|pin|prove|catch|run|parse|compute|provide|support|keep|share|reproduce|implement|manage|round|calculate|convert|generate|centrali[sz]e|exercise|ensure|prevent|fix|define|expose|wrap|automate|measure|detect|enforce|make|retry|normali[sz]e)\b/i;
/** Words after which a path is what the work was about, and not where it was done. */
const pointsAway =
  /\b(for|about|like|as|that|which|when|where|by|so|\w+ing\s+§|found|seen|caused|reported|described|defined|used|similar|links?|references?|pointers?|calls?|paths?|imports?|support|fallback|default|output|copy|copies|code from)\b/i;
const undone =
  /\b(revert\w*|roll(ed)? back|undid|undone|discard\w*|stash\w*|restor\w+|backed out|threw|thrown|scratch|temporar\w+|temp|throwaway|one-off|locally|uncommitted|untracked|not committed|abandon\w*|changed (it )?back)\b/i;
/** In "a.py: revert the rounding" the undoing is the work. */
const undoesNothing = /from scratch|(pass\w*|tested|verified|ran|green) locally|^§: (revert|restore) /gi;
const removal = 'delet\\w+|remov\\w+|renam\\w+|moved|dropp\\w+|replac\\w+|merged|folded';
const removed = new RegExp(
  `\\b(${removal}) (it|them|that|this|both|the (file|script|draft|probe)|to|after|again|later|before|once)|\\b(was|were|later|since|then|now) (${removal})`,
  'i',
);
const removesNext = new RegExp(`\\b(${removal}) $`, 'i');
const undoesEverything =
  /\b(reverted|rolled back|discarded|stashed|undid) (it|that|this|them|both|everything|all|(the|my|those) (\w+ )?(changes?|edits?|work|experiment|attempt))\b/i;
const passiveVerb = new RegExp(
  `^\\s*(?:[:—–(-]\\s*)?(?:was |were |has been )?(?:(${creating}|new(?: file)?)|${changing})(?=\\s*($|[.,;)(]|with\\b|to\\b))`,
  'i',
);
/** What was worked on, the preposition before the path, and words that call the file new. */
const objectAndPlace =
  /^(.*?)\b(in|into|to|across|from|out of|through)\s+(?:the\s+)?((?:a new|new|its own|their own)\s+(?:\w+\s+)?)?$/i;
const leftAlone =
  /\b(unchanged|untouched|no changes?|not (changed|modified|touched|needed|created|updated)|read|reviewed|left|existing|deleted|removed)\b/i;
/** Words after which a path may be an example or a model. */
const cites =
  /\b(see|per|like|such as|example|as in|from|based on|inspired|follow(s|ed|ing)?|match(es|ed|ing)?|mirror(s|ed|ing)?|similar|when|where|which|that|user['’]?s?)\b/i;
/** A path after these may be only spoken of, or never committed. Not so in "Fix the links in a.md", where it is the place. */
const speaksOf =
  /\b(pattern|refs?|referenc(e[sd]?|ing)|links?|spec|plan|(support|detect|untrack)(s|ed|ing|ion)?|(ignor|exclud)(e[sd]?|ing))\b/i;
const takesAway = /\b((delet|remov|replac)(e[sd]?|ing|ion|al|ement)|drop(s|ped|ping)?)\b/i;
/** A deed that alters something, and the preposition that gives its place. */
const altersIn = new RegExp(
  `^\\W*(?:(?:${changing}|added|removed|deleted|replaced) [^,;(]+ in|added (?:(?!links? |ref|for |of )[\\w-]+ )+to|(?:removed|deleted) [^,;§]+ from) (?:the |all )?$`,
  'i',
);
const wasAltered = new RegExp(`^\\s*(?:was|were|ha(?:s|ve) been) (?:also )?(?:${changing})\\b`, 'i');
const doneTitle =
  /^(what (i|we) did|what was done|(work )?(completed|done)( work)?( this session)?|implemented|deliverables)$/;
const summaryTitle = /^(summary( of changes)?|description|(key |main )?changes( made)?|what( ?s| has)? changed|what)$/;
/** An agent that lists files in such a reply may be listing what it means to do. */
const proposes =
  /\b((my|the|a|this) (\w+ )?plan|propos\w+|(shall|should) I|I(['’](ll|d)| will| would)|go ahead|proceed)\b/i;
/** With more words, a lead is a sentence and no label, and an object may hide a clause that points elsewhere. */
const mostWords = { label: 4, object: 6 };

export function fileClaimsOf(statements: Statement[]): FileClaim[] {
  const claims = new Map<string, FileClaim>();
  const takenBack = new Set<string>();
  const mayBeGone = new Set<string>();
  const undoesAll = statements.some(({ text }) => undoesEverything.test(text));
  const isProposal = statements.some(({ text, voice }) => voice === 'reply' && proposes.test(text));
  for (const [place, written] of statements.entries()) {
    const { text, tense } = isTold(written) ? inPastTense(written.text) : { ...written, tense: 'past' };
    const statement = { ...written, text };
    const mentions = pathsIn(text);
    if (mentions.length === 0) continue;
    const following = statements[place + 1];
    const passage = wordsOf(`${statement.text} ${following?.block === statement.block ? following.text : ''}`);
    const around = [statement.text, ...statement.block.parents.slice(1).map((parent) => parent.text)].join(' ');
    const elsewhere = otherPlace.test(around) || mayBeAnothers(statement.text);
    const mayBeEarlier = earlierWork.test(wordsOf(around));
    let previous: Reading | undefined;
    mentions.forEach((mention, index) => {
      const name = baseName(mention.path);
      if (undone.test(passage.replace(undoesNothing, ''))) takenBack.add(name);
      if (removed.test(passage) || removesNext.test(text.slice(0, mention.start))) mayBeGone.add(name);
      const gap = statement.text.slice(mentions[index - 1]?.end, mention.start);
      const after = statement.text.slice(mention.end);
      const deed = previous && joiner.test(gap) ? nextInList(previous, after) : readSentence(statement, mention);
      const listed = deed || isProposal ? undefined : readListing(statement, mention);
      previous = deed ?? listed;
      const sure = tense === 'present' && previous?.firm ? { ...previous, firm: false } : previous;
      const reading = sure ?? (isProposal ? undefined : readMention(statement, mention));
      if (!reading) return;
      const mayBeBehaviour = tense !== 'past' || !previous || !isSourceFile(mention.path);
      const firm = reading.firm && !elsewhere && !mayBeEarlier;
      // Earlier work in a file needs that file no less.
      const isWorkplace = !elsewhere && tense !== 'present' && givesWorkplace(statement, mention);
      const claim = { path: mention.path, line: statement.line, verb: reading.verb, firm, mayBeBehaviour, isWorkplace };
      // A file can be both worked in and deleted.
      const key = `${claim.verb === 'deleted'} ${claim.path}`;
      const known = claims.get(key);
      if (!known || rank(claim) > rank(known)) claims.set(key, claim);
    });
  }
  return [...claims.values()].map((claim) => {
    const name = baseName(claim.path);
    const doubtful = undoesAll || takenBack.has(name) || (claim.verb === 'created' && mayBeGone.has(name));
    return doubtful ? { ...claim, firm: false, isWorkplace: false } : claim;
  });
}

/** Whether "Add a.py" tells of a deed here. */
function isTold({ voice, block }: Statement): boolean {
  if (voice !== 'description') return voice === 'commit';
  return block.parents.some(({ text }) => summaryTitle.test(labelOf(text))) || /^(this|adds) /i.test(block.text);
}

/** In a commit's subject, an item of its lists, or a sentence that tells of a deed. */
function givesWorkplace({ voice, text, block }: Statement, { path, start, end }: PathMention): boolean {
  const [before, after] = [wordsOf(text.slice(0, start)), text.slice(end)];
  if (voice !== 'commit' || /\be\.g\b/i.test(text.slice(0, start))) return false;
  // "The sql.js database" names a library.
  if (/^[\w-]+\.js$/.test(path) && !afterObject.test(after)) return false;
  const tellsOfDeed = /^\W*(also |i |we )?\w+ed\b/i.test(before) || wasAltered.test(after);
  if (block.line !== 1 && block.kind !== 'item' && !tellsOfDeed) return false;
  if (altersIn.test(before)) return / from (the |all )?$/i.test(before) || !cites.test(before);
  return ![cites, speaksOf, takesAway].some((words) => words.test(before));
}

function rank({ firm, verb, isWorkplace }: FileClaim): number {
  const byStrength = ['used', 'changed', 'created'];
  return (firm ? 2 : Number(isWorkplace)) * byStrength.length + byStrength.indexOf(verb);
}

/** In "changed a.py, and b.py still works" the second path starts a clause of its own. */
function nextInList(previous: Reading, after: string): Reading | undefined {
  return afterObject.test(after) ? previous : undefined;
}

function readSentence({ text, block }: Statement, { path, start, end }: PathMention): Reading | undefined {
  const [before, after] = [wordsOf(text.slice(0, start)), text.slice(end)];
  if (/\b\d[\d,]* new (lines|tests) (in|across)\s+$/i.test(before) && !isDisowned(before))
    return { verb: 'changed', firm: true };
  const verb = [...before.matchAll(anyVerb)].at(-1);
  if (!verb) return readPassive(before, after);
  const [lead, middle] = [before.slice(0, verb.index), before.slice(verb.index + verb[0].length)];
  if (isDisowned(lead) || isDisowned(middle) || /^ nothing\b/i.test(middle)) return undefined;
  const isOwn = ownSubject.test(lead) && !/\b([Hh]e|[Ss]he|[Tt]hey|who|which|that|bot|CI)\b|@\w/.test(lead);
  const isLabel =
    /^\s*(at\s*)?:|^\s*at\s*$/.test(middle) && lead.split(' ').length <= mostWords.label && !/\blast\b/i.test(lead);
  if (/^(deleted|removed)$/i.test(verb[0]) && filler.test(middle.replace(unwanted, ''))) {
    // A file is "removed" from a list or a build too.
    const firm = /^\s*($|[.,;!(—–]|- |(and|which|as|because|since)\b)/i.test(after);
    return isOwn && (firm || afterObject.test(after)) ? { verb: 'deleted', firm } : undefined;
  }
  if (filler.test(middle) && verb[3])
    return isOwn && /^split/i.test(verb[0]) ? { verb: 'used', firm: isSourceFile(path) } : undefined;
  if (filler.test(middle)) {
    if (!isOwn && !isLabel) return undefined;
    // What is regenerated may come out the same.
    const isOpen = /^regenerated/i.test(verb[0]) || /^\s*(to|→|->)\s*(`|\S+\.\w)/.test(after);
    if (!verb[1]) return { verb: 'changed', firm: afterObject.test(after) && !isOpen };
    return readCreation(verb[0], path, after);
  }
  if (isOwn) return readPlace(verb, middle, path, after);
  if (!verb[3] || !/^\s*in\s*$/i.test(middle)) return undefined;
  // "Rule noted in" is a deliverable where those are listed; "as noted in" only cites.
  const isDeliverable =
    /^persisted learning/.test(labelOf(block.parents.at(-1)?.text ?? '')) &&
    /^\W*([\w-]+ ){1,4}$/.test(lead) &&
    !/\b(as|is|are|was|were|see|per|\w+ed)\b/i.test(lead);
  return { verb: 'used', firm: isDeliverable && isWrittenUp(verb[0], path) && afterObject.test(after) };
}

/** A path that comes before its verb: "a.py was updated", "a.py (new)". */
function readPassive(before: string, after: string): Reading | undefined {
  const isAlone = !/[a-z§]/i.test(before.replace(/\bthe\b/gi, ''));
  if (isAlone && /^\s*(?:[:—–(-]\s*|was |has been )deleted\s*($|[.,;)(])/i.test(after))
    return { verb: 'deleted', firm: true };
  const passive = passiveVerb.exec(after);
  if (!passive || isDisowned(before) || /[a-z§]/i.test(before.replace(/^.*:|\bthe\b/gi, ''))) return undefined;
  if (!passive[1]) return { verb: 'changed', firm: true };
  return { verb: 'created', firm: !/^\s*to\b/.test(after.slice(passive[0].length)) };
}

/** A file that is "added to" a list, or that is "generated" or "built", need not be new in the repository. */
function readCreation(verb: string, path: string, after: string): Reading | undefined {
  const clause = wordsOf(after).replace(/\b(with|for|which|that|then|and(?! §))\b.*|[(—–:].*| - .*/, '');
  const isListed = /^added/i.test(verb) && /^[^.;]*?\s(to|as|in|into|under)\s/i.test(` ${clause}`);
  if (isListed && !purpose.test(after))
    return /^\s*(in|under|as)\b/i.test(after) ? { verb: 'created', firm: false } : undefined;
  const isObject = afterObject.test(after) || /^ (?!handl|pars|load|read|process)\w+ing /.test(after);
  const mayBeOutput = /^generated/i.test(verb) || (/^built/i.test(verb) && !/\.(py|sh|rs|go|ts)$/.test(path));
  return { verb: 'created', firm: isObject && !mayBeOutput };
}

function isWrittenUp(verb: string, path: string): boolean {
  return /^(documented|noted|recorded)$/i.test(verb) && /\/.*\.(md|rst)$/i.test(path);
}

/** A path that is where the deed was done: "added a limit to", "fixed the rounding in", "split it into". */
function readPlace(verb: RegExpExecArray, middle: string, path: string, after: string): Reading | undefined {
  const [, object, preposition = '', fresh] = objectAndPlace.exec(middle) ?? [];
  if (object === undefined) return undefined;
  const isPlace =
    afterObject.test(after) || /^\s*(as|including|where|when|from|into|in|on|after|because|instead)\b/i.test(after);
  if (fresh) return { verb: 'created', firm: isPlace && !pointsAway.test(object) };
  const isPlain =
    !pointsAway.test(object) &&
    !/[,;:—(]|\b(of|with|on|at|in|to|and|from)\b/i.test(object) &&
    object.trim().split(' ').length <= mostWords.object;
  const isSymptom =
    /^(fixed|corrected|improved)/i.test(verb[0]) &&
    (/\b(tests?|coverage|fail\w*|crash\w*|errors?|warnings?|panics?|flak\w+)\b/i.test(object) || /\bby\b/.test(after));
  if (isPlain && isPlace && !isSymptom && changesPlace(verb, object, preposition))
    return { verb: 'changed', firm: true };
  // A data or settings file may be one that the program reads or writes. A source file that was worked in is the project's.
  const isProjects = isSourceFile(path) || isWrittenUp(verb[0], path);
  const isOrigin = !!verb[1] && /^from$/i.test(preposition);
  return { verb: 'used', firm: isPlace && isProjects && !pointsAway.test(object) && !isOrigin };
}

/** Whether the verb, with this preposition, changes the file that follows: "added to" does, "added from" does not. */
function changesPlace([verb, isCreating, isChanging]: RegExpExecArray, object: string, preposition: string): boolean {
  if (isCreating) return /^(in|into|to)$/i.test(preposition);
  if (isChanging) return /^in$/i.test(preposition);
  const movesCode = /^(moved|extracted|removed|split)/i.test(verb) && !object.includes('§');
  return movesCode && /^(to|into|from|out of)$/i.test(preposition);
}

/** A path that opens an item under a title such as "Files Modified". */
function readListing({ text, block, isFirst, column }: Statement, { start, end }: PathMention): Reading | undefined {
  const opens = /^[^a-z`]*$/i.test(text.slice(0, start)) && (isFirst || /^(file|path)s?\b/.test(column ?? ''));
  const key = /^([\w ]+):\s*$/.exec(text.slice(0, start))?.[1] ?? (opens ? deedOfRow(block, column) : undefined);
  const title = labelOf(key ?? (opens ? (block.parents.at(-1)?.text ?? '') : ''));
  if (/^(files? (deleted|removed)|(deleted|removed)( files?)?)$/.test(title))
    return { verb: 'deleted', firm: /^\s*($|[(—–]|- )/.test(text.slice(end)) && title !== 'removed' };
  const rest = wordsOf(block.kind === 'row' ? block.text : text.slice(end));
  if (leftAlone.test(rest)) return undefined;
  const listing =
    /^((key|new|source|test|\w+) )?(files?|artifacts?|documents?) (created|added|written|changed|modified|updated|edited|touched)( (or |and )?(created|modified|updated|changed))?( this session)?$|^(new|created|added|changed|modified|updated|edited)( files?)?$/;
  if (listing.test(title)) {
    if (!creates.test(title)) return { verb: 'changed', firm: true };
    return { verb: /changed|modified|updated/.test(title) ? 'used' : 'created', firm: true };
  }
  const isLabelled = /^\s*($|[:(—–-])/.test(text.slice(end));
  if (/^(changes( made)?|main changes|what changed)$/.test(title)) return { verb: 'changed', firm: isLabelled };
  return undefined;
}

/** A cell of nothing but "Added" or "Deleted", or a column such as "Files changed", titles the row's file. */
function deedOfRow({ kind, text }: Block, column = ''): string | undefined {
  if (kind !== 'row') return undefined;
  const deed = cellsOf(text).find((cell) =>
    /^\W*(new( file)?|created|added|changed|modified|updated|edited|deleted)\W*$/i.test(cell),
  );
  return deed ?? (/^files? \w+ed$/.test(column) ? column : undefined);
}

/** A path with no deed of its own. It is one of the work's files where a commit tells of its work, or after a label. */
function readMention(statement: Statement, mention: PathMention): Reading | undefined {
  const [{ text, voice, block, isFirst }, { path, start, end }] = [statement, mention];
  const [before, after] = [text.slice(0, start), text.slice(end)];
  if (isDisowned(before)) return undefined;
  if (voice === 'commit') return givesWorkplace(statement, mention) ? { verb: 'used', firm: false } : undefined;
  if (leftAlone.test(wordsOf(text))) return undefined;
  const isKeyed = /^[^a-z`]*[\w ]{1,30}:\s*$/i.test(before);
  const opensItem = isFirst && block.kind !== 'text' && /^[^a-z`]*$/i.test(before);
  if (!(isKeyed || opensItem) || !/^\s*($|[:(—–-])/.test(after)) return undefined;
  // What follows the path describes the file. Only its first word may make an example of it.
  const head = wordsOf(before + (/^\W*\w*/.exec(after)?.[0] ?? ''));
  const isCited = cites.test(head) || speaksOf.test(head) || takesAway.test(wordsOf(text));
  const isDone = doneTitle.test(labelOf(block.parents.at(-1)?.text ?? '')) && !isCited;
  return { verb: 'used', firm: isDone && isSourceFile(path) && path.includes('/') };
}
