import type { CodeLine } from '../../../patch/code-lines.js';
import type { Suspect } from '../../locate/suspect.js';
import { squeeze } from '../../words.js';
import type { Context } from '../../search/context.js';
import { suspectLines } from '../suspect-lines.js';
import { hiddenLines, leadOf, type Blank } from './blank.js';
import type { Typing } from './typing.js';

/** More rounds than the default calls can pay for, and the suspects that they reach. */
const mostRounds = 14;
const mostSuspects = 12;
/** The first few suspects start together, if their scores are all but equal. */
const closeSuspects = { most: 4, leastShare: 0.9 };
/**
 * What each pass over a suspect hides. Single lines come first, as they are cheapest, and more of them in every fourth
 * pass. Sampling comes last, as it mostly types the same line again. The passes between are left to forks.
 */
const passes = { linesEvery: 4, openings: 2, blocks: 4, sampledFrom: 6 };
const linesPerPass = 24;
/** A whole function gets less heat than a line, as one stray token spoils it all. */
const temperatures = { line: 0.9, rest: 0.7 };
/** The model could not type a longer block again, and its few lines would take the place of all of it. */
const mostHiddenRows = 25;
/** A fork counts for this much less once the model has left the author's line. */
const strayDiscount = 0.4;
/** The pass in which a fork is followed, by its least chance. */
const forkPasses = [
  [0.2, 1],
  [0.06, 3],
  [0.02, 5],
  [0.005, 7],
] as const;

/**
 * Which code to hide next. Each pass over a suspect hides something else, and deeper suspects join one pass later each.
 * Beside the passes, it follows the tokens that the model weighed, and goes on where the model parted from the code.
 */
export class Blanks {
  private readonly waiting = new Set<Blank>();
  private readonly planned = new Set<string>();
  /** A line that the model types again as it was is seldom the fault. */
  private readonly agreed = new Set<CodeLine>();
  private readonly order = this.inOrder();

  constructor(private readonly context: Context) {}

  async next(): Promise<Blank | undefined> {
    return (await this.order.next()).value;
  }

  /** Plans what a reply leaves open. */
  follow(blank: Blank, { lines: [typed = ''], forks }: Typing): void {
    const { line, hides, lead } = blank;
    const isOwn = (text: string): boolean => plain(line.text).startsWith(plain(text));
    if (blank.pass === 0 && plain(typed) === plain(line.text)) this.agreed.add(line);
    if (hides === 'line' && isOwn(lead) && !isOwn(typed))
      this.add({ ...blank, lead: pastParting(line, typed), temperature: 0, pass: Math.max(1, blank.pass) });

    const followed = hides === 'line' ? forks : forks.filter(({ before }) => hides === 'opening' && !before.trim());
    for (const { before, token, chance: odds } of followed) {
      const start = `${lead}${before}${token}`.trimStart();
      const [written = '', own = ''] = [typed, line.text].map((text) => plain(text).slice(plain(lead + before).length));
      // Many models write the space before a number as a token of its own.
      const startsNumber =
        token === ' ' && /([=<>,*/%+-]|\breturn)$/.test(lead + before) && !/^\d/.test(written) && !/^\d/.test(own);
      const isNew =
        token.includes('\n') ||
        startsNumber ||
        (plain(token) !== '' && !written.startsWith(plain(token)) && !isOwn(start));
      const chance = blank.chance * odds * (isOwn(lead + before) ? 1 : strayDiscount);
      const pass = forkPasses.find(([least]) => chance >= least)?.[1];
      if (pass === undefined || !isNew || !start || /^\s*(#|\/[/*]|<\|)/.test(token)) continue;
      this.add({ ...blank, hides: hides === 'line' ? 'line' : 'block', lead: start, temperature: 0, pass, chance });
    }
  }

  private async *inOrder(): AsyncGenerator<Blank, undefined> {
    const suspects = this.context.suspects.slice(0, mostSuspects);
    const linesOf = new Map<Suspect, CodeLine[]>();
    for (let round = 0; round < mostRounds; round++) {
      for (const [rank, suspect] of suspects.entries()) {
        const isClose =
          rank < closeSuspects.most && suspect.score >= closeSuspects.leastShare * (suspects[0]?.score ?? 0);
        const pass = round - (isClose ? 0 : rank);
        if (pass < 0) continue;
        const lines = linesOf.get(suspect) ?? (await suspectLines(suspect));
        linesOf.set(suspect, lines);
        for (const blank of this.blanksOfPass(suspect, pass, lines)) this.add(blank);
        yield* this.due(suspect, pass, lines);
      }
    }
  }

  private blanksOfPass(suspect: Suspect, pass: number, all: CodeLine[]): Blank[] {
    const blanks = (lines: CodeLine[], hides: Blank['hides'], temperature = 0): Blank[] =>
      lines.map((line) => {
        const lead = hides === 'line' || hides === 'block' ? leadOf(line) : '';
        return { suspect, line, hides, lead, temperature, pass, chance: 1 };
      });
    const lines = all.slice(0, linesPerPass * (1 + Math.floor(pass / passes.linesEvery)));
    const doubted = lines.filter((line) => !this.agreed.has(line));
    const typed = pass % passes.linesEvery === 0 ? blanks(lines, 'line') : [];
    const isSampling = pass >= passes.sampledFrom && pass % 2 === 0;
    const sampled = isSampling ? blanks(doubted.length > 0 ? doubted : lines, 'line', temperatures.line) : [];
    const { kind, startRow, endRow } = suspect.definition;
    if (kind !== 'function' || startRow === endRow) return [...typed, ...sampled];

    const [first] = all.toSorted((a, b) => a.row - b.row);
    const tails = all.filter((line) => line.depth === first?.depth && endRow - line.row < mostHiddenRows);
    const whole = tails.filter((line) => line === first);
    if (pass === passes.openings) return [...blanks(whole, 'rest'), ...blanks(lines, 'opening')];
    if (pass === passes.blocks)
      return [...typed, ...blanks(tails.filter(opensBlock), 'rest'), ...blanks(doubted.filter(opensBlock), 'block')];
    return [...typed, ...(pass > passes.blocks ? blanks(whole, 'rest', temperatures.rest) : []), ...sampled];
  }

  private add(blank: Blank): void {
    const { suspect, line, hides, lead, temperature, pass } = blank;
    const key = JSON.stringify([
      suspect.file.path,
      line.row,
      hides,
      plain(lead),
      /\s*$/.exec(lead)?.[0],
      temperature && pass,
    ]);
    const isTooLong = hides !== 'line' && hiddenLines(blank).length > mostHiddenRows;
    if (!this.planned.has(key) && !isTooLong) this.waiting.add(blank);
    this.planned.add(key);
  }

  /** In the order of the lines, which keeps the prompt's prefix cached. More may be planned while they are typed. */
  private *due(suspect: Suspect, pass: number, lines: CodeLine[]): Generator<Blank> {
    for (;;) {
      const due = [...this.waiting].filter((one) => one.suspect === suspect && one.pass <= pass);
      const [blank] = due.sort((a, b) => lines.indexOf(a.line) - lines.indexOf(b.line));
      if (!blank) return;
      this.waiting.delete(blank);
      yield blank;
    }
  }
}

/** The line up to and with the first token that the model typed otherwise, so that it gets a say on what follows. */
function pastParting(line: CodeLine, typed: string): string {
  const ends = line.tokens.map((token) => token.column + token.text.trimEnd().length);
  // Signs that touch are one token to a model.
  const isWhole = (end: number): boolean =>
    /[\w$'"`]/.test(line.text[end - 1] ?? '') || !/[^\w\s$]/.test(line.text[end] ?? ' ');
  const end = ends.find((one) => !plain(typed).startsWith(plain(line.text.slice(0, one))) && isWhole(one));
  return end === undefined || end === ends.at(-1) ? leadOf(line) : line.text.slice(0, end).trimStart();
}

function opensBlock(line: CodeLine): boolean {
  return /^[:{]$/.test(line.tokens.at(-1)?.text ?? '');
}

function plain(code: string): string {
  return squeeze(code).replaceAll("'", '"').replace(/;$/, '');
}
