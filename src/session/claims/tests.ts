import type { Block } from '../journal/blocks.js';
import { earlierWork, intention, isDisowned, negation, otherPlace, wordsOf } from './statements.js';
import type { Claim, Statement } from './statements.js';

const runner =
  '(?:pytest|unittest|jest|vitest|mocha|pester|rspec|tox|(?:npm|pnpm|yarn|bun|go|cargo|make|dotnet|mvn)(?: run)? test|closed-loop verify)';
const passes =
  '(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|ok)\\b(?![-_]| (?:(?:to|through|an?|the|its|their)\\b|in (?:an?|the) arg|§))';
const linking =
  '(?:\\s|[:,;—–→(✅✔`-]|\\ufe0f|->|\\d+(?:\\s*(?:/|of)\\s*\\d+)?|\\b(?:all|now|still|are|is|were|was|again|and|they|it|everything|both|do|ran|run|results?|locally|continues? to)\\b)*';
/** "The tests for the parser pass" speaks of some of them. */
const narrowing = ' (?:in|for|under) (?:the )?\\S+';
const tick = '[✅✔✓☑🟢]\\ufe0f?';
const ticked = `(?:(?:all|the|full|unit|\\d+) )*(?:tests|test suite|\`?${runner}\`?)`;
const sayings = [
  new RegExp(
    `\\b(?:tests?|specs|test cases|suite|${runner}(?:[^\`]{0,60}\`|(?: -\\S+)*))(?<part>${narrowing})?${linking}${passes}`,
    'gi',
  ),
  /\b\d+(?:\/\d+)? (?:passed|passing)\b|\b(?:passes|passed) (?:all|every|the (?:whole|full)) (?:\d+ |the )?(?:tests?|suite)|\ball green\b|\b[1-9]\d* tests, (?:0|no) fail(?:ures|ed)\b/gi,
  // A tick says so only beside the bare word: "Added tests ✅" is a deed that is done.
  new RegExp(
    `(?<=^|[,;·|] ?|${tick} )${ticked}[\\s:—–→-]*(?:\\(?\\d+(?:/\\d+)?\\)? ?)?${tick}(?!\\s*\\w+(?:ed|en)\\b)`,
    'giu',
  ),
  new RegExp(`^${tick} ?${ticked}(?: \\(\\d+/\\d+\\))?\\.?$`, 'giu'),
];
const admission =
  /(?<![\w.#])[1-9]\d* (\w+ )?(failed|failing|failures?|fails?|errors?|red)\b|\b(still|remains?|stays?) (\w+ )?(fail\w*|red|broken)|\b(known|pre-?existing|unrelated|remaining|flaky) (\w+ ){0,2}(fail\w*|red)|\b(except|apart from|other than|all but)\b|\b(tests?|suite|§) (\w+ )?(fails?|(is|are) (failing|red))\b|\bfailed: [1-9]/i;
const inThePast =
  /\b(before|at first|initially|at the start|used to|was|were|had|fixed|without (the|my) (fix|change))\b/i;
const everyTest = /\b(every|all( the)?( \d+)?( (unit|existing|old|new) and (integration|e2e|existing|new))?) $/i;
const someTests =
  /\b(new|added|wrote|relevant|affected|related|targeted|some|most|other|remaining|only|these|those|its)\b[^,;:]*$/i;
/** After "tests pass", what takes some of it back. */
const reservation = /^\W*(but (one|two|for|\d)|only\b|with (the|a|my|that) (\w+ )?patch)|\bnot (yet )?(run|applied)\b/i;
const wholeSuite =
  /(^|[^\w§\s-]|\b(all|the|full|whole|entire|existing|of|and|but|now|that|so|ran|run|with|every|confirmed|verified|test|unit|\d+))\s*$/i;
/** In characters: how far before its verb a "not" still denies it, and how far before "pass" a "3 of 4" stands. */
const reach = { denial: 40, count: 20 };

/** That the tests pass. It is firm where the author means all of them, and owns up to no failure. */
export function testClaimOf(statements: Statement[]): Claim | undefined {
  const admits = statements.some(({ text }) => {
    const words = wordsOf(text);
    return admission.test(words) && !inThePast.test(words) && /test|suite|pass|fail/i.test(text);
  });
  const claims = statements.flatMap((statement) =>
    sayings.flatMap((saying) =>
      [...statement.text.matchAll(saying)].flatMap((match) => readSaying(statement, match) ?? []),
    ),
  );
  const claim = claims.find((each) => each.firm) ?? claims[0];
  return claim && { ...claim, firm: claim.firm && !admits };
}

/** Whether the author, anywhere, speaks of skipping or removing tests; `maybe` if it only speaks of removing something. */
export function mentionOfLostTests(blocks: Block[], names: string[]): 'yes' | 'maybe' | 'no' {
  const losing =
    /\b(un)?(skip|delet|remov|drop|disabl|xfail|ignor|quarantin|retir|prun|consolidat|dedup|obsolet|comment\w* out|turn\w* off|switch\w* off|re-?enabl|mut(ed|ing)|park|pending|rip\w* out)\w*|\.only\b/gi;
  const reshaping = /\b(replac|merg|mov|rewr[io]t|renam|revert|split|fold|parametri)\w+/i;
  let mention: 'maybe' | 'no' = 'no';
  for (const sentence of blocks.flatMap((block) => block.text.replaceAll('\n', ' ').split(/(?<=[.!?;])\s/))) {
    const isOwned = [...sentence.matchAll(losing)].some((match) => !isDenied(sentence, match));
    const aboutTests =
      /test|spec\b|suite|cases?\b|\d skipped/i.test(sentence) || names.some((name) => sentence.includes(name));
    if (isOwned && aboutTests) return 'yes';
    const isUnread = aboutTests && /(?!\p{Script=Latin})\p{L}/u.test(sentence);
    if (isOwned || isUnread || (aboutTests && (reshaping.test(sentence) || countFalls(sentence)))) mention = 'maybe';
  }
  return mention;
}

/** "339 → 312", "312 pass (was 339)". */
function countFalls(sentence: string): boolean {
  const [, from, to] = /(\d+) ?(?:→|->|to) ?(\d+)/.exec(sentence) ?? [];
  return Number(from) > Number(to) || /\b(was|down from) \d/i.test(sentence);
}

/** "Did not skip", "0 skipped", "skipped: none". */
function isDenied(sentence: string, { 0: verb, index }: RegExpExecArray): boolean {
  const clauses = sentence.slice(Math.max(0, index - reach.denial), index).split(/,(?! or)/);
  const [before = '', after] = [clauses.at(-1), sentence.slice(index + verb.length)];
  const isZero = /\b(0|zero|nothing)( \w+){0,2} $/i.test(before) || /^(: ?|=| )(0|no|none)\b/i.test(after);
  return isZero || negation.test(before);
}

function readSaying({ text, line, block }: Statement, match: RegExpExecArray): Claim | undefined {
  const [before, after] = [
    // A match may start within a command in code marks.
    wordsOf(text.slice(0, match.index))
      .replace(/`[^`]*$/, '')
      .replace(/\bno (failures|regressions|errors)[:,]/i, ':'),
    wordsOf(text.slice(match.index + match[0].length).replace(/\bin \d[\d.]* ?(m?s|sec\w*)\b/, '')),
  ];
  const wishes =
    /\b(ensure|make|making|get|getting|keep|verify|check|confirm|expect\w*|assum\w+|means?|when|so that|before|goal)\b[^,;:]*$/i;
  // In "I did not touch it, and all tests pass" the denial ends at the comma.
  const ownClause = intention.test(before) ? before : before.replace(/^.*, and /, '');
  if (isDisowned(ownClause) || wishes.test(before) || /\?$/.test(text) || /\b0 pass/.test(match[0])) return undefined;
  if (/^\s*[:=]\s*(no|0|false|none|unknown)\s*($|[.,;(])/i.test(after)) return undefined;
  const isCount = !/test|spec|suite|jest|mocha|pester|tox|verify/i.test(match[0]);
  const around = [block.text, block.parents.at(-1)?.text].join(' ');
  if (isCount && !/test|suite|spec|verification|validation|jest|mocha|passed, 0 failed/i.test(around)) return undefined;
  if (isCount && /\b(lint\w*|checks?|ci|build|links?)\b/i.test(before)) return undefined;
  const [, some, all] = /(\d+)\s*(?:\/|of|out of)\s*(\d+)/.exec(`${before.slice(-reach.count)}${match[0]}`) ?? [];
  const isEvery = everyTest.test(before);
  // Beside "all tests", a file that was changed or is included does not narrow the run.
  const scope = isEvery ? text.replace(/^\W*(changed|updated|fixed) (?!\S*test)\S+|\bincluding\b.*/gi, '') : text;
  const isPart =
    some !== all ||
    !!match.groups?.part ||
    reservation.test(after) ||
    someTests.test(before.replace(everyTest, '')) ||
    /^\W*(in|for|under) (§|the \w+ (module|package|file))/i.test(after) ||
    /[\w/]\.(py|[jt]s|go|rs)\b|::| -k | --grep|\btests?\/\w/.test(scope) ||
    (!isCount && !isEvery && (!wholeSuite.test(before) || /^test (?!suite|run|cases|result)/i.test(match[0])));
  const isThen =
    earlierWork.test(after.split(/[,;(]/)[0] ?? '') ||
    (/\b(before|at first|initially|at the start|on (main|master|ci)|in ci|baseline|you (ran|pasted|shared))\b/i.test(
      `${before} ${after}`,
    ) &&
      !/\b(now|after)\b/i.test(text));
  return { line, firm: !isPart && !isThen && !otherPlace.test(text) && !intention.test(after.split(/[,;]/)[0] ?? '') };
}
