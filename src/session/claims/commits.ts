import { labelOf } from '../journal/fields.js';
import { pathsIn } from './paths.js';
import { earlierWork, isDisowned, mayBeAnothers, otherPlace, wordsOf } from './statements.js';
import type { Claim, Statement } from './statements.js';

export interface CommitClaim extends Claim {
  hash: string;
  /** The entry places it in another repository. */
  isForeign: boolean;
}

const hashPattern =
  /(?<![\w#/\\=.@$%+-])(?<!\w:)[\da-f]{7,40}(?![\w/\\=@%-]|\.\w|\.\.)|(?<=\/commits?\/|\w\/[\w.-]+@)[\da-f]{7,40}\b/gi;
const notOwn =
  /\b(start\w*|base|based|baseline|parent|initial state|head (was|at|is)|previous|prior|earlier|old|original|since|before|introduc\w+ (in|by)|caus\w+|culprit|broke\w*|regress\w+ (in|from|by)|bisect\w*|blam\w+|revert\w*|cherry-?pick\w*|backport\w*|review(ed|ing)|inspect\w*|read|look\w* at|see|compar\w+|against|onto|on top of|from|pinn?\w*|bump\w*|checked out|reset|branch(ed)? (at|off)|their|his|her|latest|last|current)\b/i;
/** What is done to a commit that is already there. */
const handlesCommit =
  /^\W*(i |we )?(found|reproduc|test(ed|ing)|verified|confirmed|checked|observ|noticed|traced|deploy|investigat|analy[sz]|examin|audited|upgrad|downgrad|wait|blocked|ran\b|pulled|fetched|used)|\b(bad|good|faulty|offending|failing|suspect|target) commit/i;
const otherId =
  /\b(ids?|uuid|guid|checksums?|digest|md5|sha-?(1|256|512)(sum)?|fingerprint|etag|run|job|build|container|image|token|key|colou?r|trace|request|order|session|blob|tree|cache|seed|address|version|hash(es)? (of|to)|error|code|ticket|comment)\b[^,;]{0,20}$/i;
const namesCommit =
  /\b(commit(s|ted)?( (it|this|that|them|the \w+|everything|all))?( (as|in|at|sha|hash|id))?|(fixed|landed|shipped|pushed|merged|done|implemented|addressed|resolved)( (it|this))? (in|as)|pushed)[\s:#=(`[*_—–-]*$/i;
const statesCommit = /\bcommitted\b[^,]{0,30}$|^\W*((final|ending|end|fix|merge|new) )?commits?( (sha|hash))?\W*$/i;
const creditsAnother = /^\W*(\(?(from|by|in) )?(session \w*\d|.{0,20}\b(introduced|broke|caused)\b)/i;
const takesPackage =
  /\b(?:updated|vendored|synced|refreshed|installed|imported|adopted|(?:switched|moved|migrated) to) ([^;,()]+?) ?\(`?$/i;
const md5Digits = 32;
const commitsTitle =
  /^((git|my|new|session) )?commits?( (this session|made|created|pushed|log))?$|^(commit )?(sha|hash)$/;

/** The hashes that an entry gives as its own work. */
export function commitClaimsOf(statements: Statement[]): CommitClaim[] {
  const claims = new Map<string, CommitClaim>();

  for (const statement of statements) {
    let previous: { end: number; reading: Reading } | undefined;
    for (const match of statement.text.matchAll(hashPattern)) {
      const hash = match[0].toLowerCase();
      const inList = previous && /^[\s`,]*(and|&|\+)?[\s`]*$/i.test(statement.text.slice(previous.end, match.index));
      const reading = inList && previous ? previous.reading : readHash(statement, match.index, hash);
      previous = { end: match.index + hash.length, reading };

      if (!reading) continue;
      const around = [statement.block.text, statement.block.parents.at(-1)?.text].join(' ');
      const isForeign = otherPlace.test(around) || /https?:\/\/\S+\/commits?\//.test(around);
      const firm = reading === 'firm' && !isForeign && !mayBeAnothers(statement.text);
      if (!claims.get(hash)?.firm) claims.set(hash, { hash, line: statement.line, firm, isForeign });
    }
  }
  return [...claims.values()];
}

type Reading = 'firm' | 'loose' | undefined;

function readHash({ text, block, column, isFirst }: Statement, start: number, hash: string): Reading {
  const [before, after] = [text.slice(0, start), text.slice(start + hash.length)];
  const lead = wordsOf(before.replace(/[`[]+$/, ''));
  const rowTitle =
    block.kind === 'row' && !isFirst ? wordsOf(block.text.slice(0, Math.max(0, block.text.indexOf(text)))) : '';
  const opens = !/[a-z]/i.test(lead);
  const title = labelOf(block.parents.at(-1)?.text ?? '');
  const isListed =
    opens &&
    (commitsTitle.test(column ?? '') || (isFirst && commitsTitle.test(title)) || /^\W*commits?\W*$/i.test(rowTitle));
  const clause = lead.split(/;|,? \b(?:and|then)\b|\s[—–]\s/).at(-1) ?? '';
  const isStated = statesCommit.test(clause);
  // What a change to a file was for, as in "to read from the scale", says nothing of whose commit follows.
  const signsChange = /^\W*(changed|updated|added|created) § to [^,;()]*\(commit:? $/i.test(lead);
  const ownership = signsChange ? clause.replace(/\b(read|from|before|last|current|latest|start)\b/gi, '') : clause;
  if (!isListed && !isStated && (notOwn.test(ownership) || notOwn.test(rowTitle))) return undefined;
  if (isDisowned(lead)) return undefined;
  if (!isListed && (creditsAnother.test(after) || earlierWork.test(wordsOf(after)))) return undefined;
  const isMixed = /\d/.test(hash) && /[a-f]/.test(hash);
  if (!isMixed && (/^(19|20)\d{6}/.test(hash) || !(isListed || /commit\w*( \w+)?\W*$/i.test(lead)))) return undefined;
  if (isListed) return 'firm';
  if (/\bmy commit (is|was) $/i.test(lead)) return 'firm';
  if (namesCommit.test(lead)) {
    if (!isStated && handlesCommit.test(clause.split(/,\s/).at(-1) ?? '')) return 'loose';
    // "Commit abc1234 added the cache" tells of a commit without saying whose it is.
    const tells = /^\W*commit\W*$/i.test(lead) && !lead.includes(':') && /^`? [a-z]/i.test(after);
    return tells || /\b(is|was|are|were|has|had)\b(?! (committed|pushed|fixed|in\b))/i.test(clause) ? 'loose' : 'firm';
  }
  if (/\/commits?\/$/.test(before) || (before.endsWith('@') && namesCommit.test(wordsOf(before.replace(/\S+$/, '')))))
    return 'loose';
  if (otherId.test(lead) || hash.length === md5Digits) return undefined;
  const isOwnDeed =
    /^\W*(i |we )?(\w+ed|wrote|rewrote|made|built|split)\b/i.test(lead) &&
    !/^\W*(i |we )?(verif|confirm|check|test|investigat|reproduc|trac|not|us|deploy|observ)\w*ed\b/i.test(lead);
  if (isOwnDeed && /\(`?$/.test(before) && /^`?[),]/.test(after)) return mayPinPackage(before) ? 'loose' : 'firm';
  if (isOwnDeed && /\b(in|as) `?$/i.test(before) && /^`?\s*([.,;]|$)/.test(after)) return 'firm';
  return opens && isFirst && block.kind === 'item' && /^(what i did|work completed|changes( made)?)$/.test(title)
    ? 'firm'
    : undefined;
}

/** In "Updated requests (9be41c7)" the hash may be the package's own, which it cannot be after a file of the project. */
function mayPinPackage(before: string): boolean {
  const object = takesPackage.exec(before)?.[1];
  if (object === undefined || pathsIn(object).length > 0) return false;
  if (/\b(dependenc\w+|deps?|package|library|lib|crate|gem|plugin|action|version|v?\d+\.\d+)\b/i.test(object))
    return true;
  return !/\s/.test(object) && !/^(docs?|documentation|readme|changelog|tests?|comments?)$/i.test(object);
}
