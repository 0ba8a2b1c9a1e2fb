import { anyState, taskIdOf } from '../tasks.js';
import { pathsIn, type PathMention } from './paths.js';
import { earlierWork, isDisowned, mayBeAnothers, otherPlace, wordsOf } from './statements.js';
import type { Claim, Statement } from './statements.js';

export interface TaskClaim extends Claim {
  id: string;
  /** Where the entry gave one. */
  path?: string;
  state: string;
}

export interface KnownTasks {
  hasId(id: string): boolean;
  isTaskFile(path: string): boolean;
}

type Mention = Pick<TaskClaim, 'id' | 'path'> & Pick<PathMention, 'start' | 'end'>;

const arrow = '(?:→|⇒|➔|➡️?|⟶|-{1,2}>|=>)';
const mark = '[\\s`"\'“”‘’*_✅✔️]*';
const state = `${mark}(${anyState})(?![\\w-])`;
const ends = `(?=${mark}(?:$|[.,;:)(!|—–]|- |(?:and|after|because|since|with|in|as|now|today|until|on|pending)\\b))`;
const transition = new RegExp(
  `^[\\s:(—–,-]*(?:(?:state|status):?)?(?:${mark}(?:${anyState})?${mark}${arrow})+(?:${state}|${mark}([a-z][\\w-]*))`,
  'i',
);
const stated = new RegExp(
  `^\\s*(?:[:(—–=-]|✅)?\\s*(?:task )?(?:(?:is|was|has been|now|marked|set to|moved to|as|state:?|status:?)\\s+)*${state}${ends}`,
  'i',
);
const setTo = new RegExp(
  `^\\s*(?:task )?(?:(?:state|status) )?(?:from${mark}(?:${anyState})${mark})?(?:back )?(?:as|to)?(?:${mark}(?:state|status):)?${state}`,
  'i',
);
const stateLine = new RegExp(
  `^\\W*(?:task )?(?:state|status)\\s*:(?:${mark}[\\w ]+${mark}${arrow})*${state}${ends}`,
  'i',
);
const setsState =
  /\b(marked|set|moved|changed|updated|transitioned|put|left)\s+(the )?(task:? |state of |status of )?$/i;
const endsTask =
  /(?:^\W*|[:;,]\s*|\b(?:i|we|and|also|then|task)\s+)(completed|finished|closed|cancell?ed):?\s+(?:the )?(?:task:? )?$/i;
/** After a state, that it is yet to come or was taken back. */
const notForGood =
  /\((planned|proposed|expected|soon|next)\b|\b(is|comes) next\b|\bby (mistake|accident)\b|\b(then|later|and|but) (i |we )?(reopened|reverted|undid|(set|moved|put) it back)\b/i;
/** A "state:" line belongs to the task just above it, with at most one line between. */
const stateWithinLines = 2;
const taskLabel = /^\W*tasks?[ _-](?:state|status)(?:e?s| changes?| updates?)?\s*(?:[:：]|[—–-]\s|$)\s*/i;

/** The last state that the entry gives each task. */
export function taskClaimsOf(statements: Statement[], known: KnownTasks): TaskClaim[] {
  const claims = new Map<string, TaskClaim>();
  let last: { mention: Mention; statement: Statement } | undefined;
  for (const statement of statements) {
    const { text, block, line } = statement;
    const add = ({ id, path }: Mention, state: string, isFirm: boolean): void => {
      const firm = isFirm && !otherPlace.test(text.replace(/\S*\.md\b/g, ''));
      claims.set(id, { id, path, state, line, firm });
    };
    const label =
      taskLabel.exec(text)?.[0] ??
      (taskLabel.test(block.parents.at(-1)?.text ?? '') && block.kind === 'item' ? '' : undefined);
    const mentions = mentionsIn(text, known, label);
    const inStateColumn =
      /^(new |final )?(state|status)$/.test(statement.column ?? '') && last?.statement.block === block;
    const follows = last && line - last.statement.line <= stateWithinLines && mentions.length === 0;
    const given = follows && stateLine.exec(inStateColumn ? `state: ${text}` : text)?.[1];
    if (last && given) {
      // A pull request or an issue named beside the task may own the state.
      add(last.mention, given, !/\b(pr|pull request|issue)\b|#\d/i.test(last.statement.text));
    }
    mentions.forEach((mention, index) => {
      const [before, after] = [text.slice(0, mention.start), text.slice(mention.end, mentions[index + 1]?.start)];
      if (isDisowned(before) || earlierWork.test(wordsOf(after)) || /\b(if|once|when|unless)\b|\?$/i.test(after))
        return;
      const reading = readState(wordsOf(before), after, label !== undefined);
      if (reading) add(mention, reading.state, reading.firm && !notForGood.test(after) && !mayBeAnothers(before));
    });
    const [only] = mentions;
    if (only && mentions.length === 1 && !isDisowned(text.slice(0, only.start))) last = { mention: only, statement };
    else if (last?.statement.block !== block) last = undefined;
  }
  return [...claims.values()];
}

function readState(before: string, after: string, isLabelled: boolean): { state: string; firm: boolean } | undefined {
  const moved = transition.exec(after);
  const movedTo = moved?.[1] ?? (isLabelled ? moved?.[2] : undefined);
  if (movedTo) return { state: movedTo, firm: true };
  const set = setsState.test(before) && setTo.exec(after);
  if (set) return { state: set[1] ?? '', firm: true };
  const deed = endsTask.exec(before);
  if (deed) {
    const isWhole = /^\s*(task\s*)?($|[.,;:(!—–]|- |and\b|by\b|with\b|today\b)/i.test(after);
    const isPart = /\b(part\w*|step|phase|except|mostly|apart|half|first)\b/i.test(after);
    return isWhole && !isPart ? { state: deed[1] ?? '', firm: true } : undefined;
  }
  // In "step 2 of x is done" the task is not the subject.
  const isSubject = isLabelled || /(^\W*|[:;,]\s*|\band\s+)(the )?(task:?\s+)?$/i.test(before);
  const word = isSubject ? stated.exec(after)?.[1] : undefined;
  if (!word || /\b(part\w*|step|phase|except|mostly)\b/i.test(after)) return undefined;
  // "New", "open" or "blocked" are as often plain English as states.
  if (!isLabelled && /^(new|open|review|draft|started|blocked|resolved)$/i.test(word)) return undefined;
  if (!isLabelled && /^\W*(done with|waiting on)\b/i.test(after)) return { state: word, firm: false };
  return {
    state: word,
    firm: isLabelled || !/^\s*was\b/i.test(after) || /^(completed|finished|cancell?ed)/i.test(word),
  };
}

function mentionsIn(text: string, known: KnownTasks, label?: string): Mention[] {
  const files = pathsIn(text);
  const mentions: Mention[] = files.flatMap(({ path, start, end }) => {
    const inRepository = path.replace(/^(\.\.\/|\/)+/, '');
    const fits =
      known.isTaskFile(inRepository) || (!path.includes('/') && /\.md$/i.test(path) && known.hasId(taskIdOf(path)));
    return fits ? [{ id: taskIdOf(path), path: inRepository, start, end }] : [];
  });
  for (const match of text.matchAll(/[`"“]?(?<![\w/.-])(?:tasks\/)?(#?\w(?:[\w.-]*\w)?)(?![\w/])[`"”]?/g)) {
    const [start, end, id] = [match.index, match.index + match[0].length, match[1]?.toLowerCase() ?? ''];
    if (start < (label?.length ?? 0) || files.some((file) => start < file.end && end > file.start)) continue;
    const before = text.slice(label?.length ?? 0, start);
    const opensClause = label !== undefined && /(^|[,;]|\band)\s*$/.test(before) && !/\([^)]*$/.test(before);
    const isNamed = opensClause && !new RegExp(`^(${anyState})$`).test(id) && transition.test(text.slice(end));
    const standsOut = /[-_\d]/.test(id) && /[a-z]/.test(id);
    if (
      isNamed ||
      (known.hasId(id) && (opensClause || standsOut || match[0].startsWith('`') || /\btask:? $/i.test(before)))
    )
      mentions.push({ id, start, end });
  }
  return mentions.sort((a, b) => a.start - b.start);
}
