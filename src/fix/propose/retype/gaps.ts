import type { CodeLine } from '../../../patch/code-lines.js';
import type { Suspect } from '../../locate/suspect.js';
import { squeeze } from '../../words.js';
import type { Brief } from '../proposer.js';
import { hiddenLines, leadOf, type Typing } from './typing.js';
import { suspectLines } from '../suspect-lines.js';

export interface Gap {
  suspect: Suspect;
  line: CodeLine;
  /**
   * `line` is the end of one line, `block` a statement with its body, and `rest` all that follows in the function.
   * `opening` is a block that the model types only if it would start it with another word.
   */
  hides: 'line' | 'opening' | 'block' | 'rest';
  /** How the line starts. With a line end in it, it is the whole line, and the model is not asked. */
  lead: string;
  temperature: number;
  /** The pass over the suspect in which its turn comes. */
  pass: number;
  /** How likely the model found the lead. It is 1 for one that the code has. */
  chance: number;
}

const mostSuspects = 12;
const linesPerPass = 24;
const mostPasses = 14;
const shortFunctionRows = 25;
/** The pass in which a fork is followed, by its least chance. */
const forkPasses = [
  [0.2, 1],
  [0.06, 3],
  [0.02, 5],
  [0.005, 7],
] as const;

/**
 * Which code to hide next. Each pass over a suspect hides something else, and deeper suspects join one pass later each.
 * Sampling mostly types the same line again, so the passes follow what the model weighed, and where it parted from the code.
 */
export class Gaps {
  private readonly waiting = new Map<Suspect, Gap[]>();
  private readonly planned = new Set<string>();
  /** A line that the model types again as it was is seldom the fault. */
  private readonly agreed = new Set<CodeLine>();
  private readonly order = this.inOrder();

  constructor(private readonly brief: Brief) {}

  async next(): Promise<Gap | undefined> {
    return (await this.order.next()).value;
  }

  /** Plans what a reply leaves open. */
  follow(gap: Gap, { lines: [typed = ''], forks }: Typing): void {
    const { line, hides, lead } = gap;
    const isOwn = (text: string): boolean => plain(line.text).startsWith(plain(text));
    if (gap.pass === 0 && plain(typed) === plain(line.text)) this.agreed.add(line);
    if (hides === 'line' && isOwn(lead) && !isOwn(typed))
      this.add({ ...gap, lead: pastParting(line, typed), temperature: 0, pass: Math.max(1, gap.pass) });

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
      const chance = gap.chance * odds * (isOwn(lead + before) ? 1 : 0.4);
      const pass = forkPasses.find(([least]) => chance >= least)?.[1];
      if (pass === undefined || !isNew || !start || /^\s*(#|\/[/*]|<\|)/.test(token)) continue;
      this.add({ ...gap, hides: hides === 'line' ? 'line' : 'block', lead: start, temperature: 0, pass, chance });
    }
  }

  private async *inOrder(): AsyncGenerator<Gap, undefined> {
    const suspects = this.brief.suspects.slice(0, mostSuspects);
    const linesOf = new Map<Suspect, CodeLine[]>();
    for (let round = 0; round < mostPasses; round++) {
      for (const [rank, suspect] of suspects.entries()) {
        const isClose = suspect.score >= 0.9 * (suspects[0]?.score ?? 0) && rank < 4;
        const pass = round - (isClose ? 0 : rank);
        if (pass < 0) continue;
        const lines = linesOf.get(suspect) ?? (await suspectLines(suspect));
        linesOf.set(suspect, lines);
        for (const gap of this.gapsOfPass(suspect, pass, lines)) this.add(gap);
        for (let gap; this.brief.suspects.includes(suspect) && (gap = this.take(suspect, pass, lines));) yield gap;
      }
    }
  }

  private gapsOfPass(suspect: Suspect, pass: number, all: CodeLine[]): Gap[] {
    const gaps = (lines: CodeLine[], hides: Gap['hides'], temperature = 0): Gap[] =>
      lines.map((line) => {
        const lead = hides === 'line' || hides === 'block' ? leadOf(line) : '';
        return { suspect, line, hides, lead, temperature, pass, chance: 1 };
      });
    const lines = all.slice(0, linesPerPass * (1 + Math.floor(pass / 4)));
    const doubted = lines.filter((line) => !this.agreed.has(line));
    const typed = pass % 4 === 0 ? gaps(lines, 'line') : [];
    const sampled = pass >= 6 && pass % 2 === 0 ? gaps(doubted.length > 0 ? doubted : lines, 'line', 0.9) : [];
    const { kind, startRow, endRow } = suspect.definition;
    if (kind !== 'function' || startRow === endRow) return [...typed, ...sampled];

    const [first] = all.toSorted((a, b) => a.row - b.row);
    const tails = all.filter((line) => line.depth === first?.depth && endRow - line.row < shortFunctionRows);
    const whole = tails.filter((line) => line === first);
    if (pass === 2) return [...gaps(whole, 'rest'), ...gaps(lines, 'opening')];
    if (pass === 4)
      return [...typed, ...gaps(tails.filter(opensBlock), 'rest'), ...gaps(doubted.filter(opensBlock), 'block')];
    return [...typed, ...(pass > 4 ? gaps(whole, 'rest', 0.7) : []), ...sampled];
  }

  private add(gap: Gap): void {
    const { suspect, line, hides, lead, temperature, pass } = gap;
    const key = JSON.stringify([
      suspect.file.path,
      line.row,
      hides,
      plain(lead),
      /\s*$/.exec(lead)?.[0],
      temperature && pass,
    ]);
    // The model could not type a longer block again, and its few lines would take the place of all of it.
    const isTooLong = hides !== 'line' && hiddenLines(gap).length > shortFunctionRows;
    if (!this.planned.has(key) && !isTooLong) this.waiting.set(suspect, [...(this.waiting.get(suspect) ?? []), gap]);
    this.planned.add(key);
  }

  /** In the order of the lines, which keeps the prompt's prefix cached. */
  private take(suspect: Suspect, pass: number, lines: CodeLine[]): Gap | undefined {
    const waiting = this.waiting.get(suspect) ?? [];
    const [gap] = waiting
      .filter((one) => one.pass <= pass)
      .sort((a, b) => lines.indexOf(a.line) - lines.indexOf(b.line));
    if (gap) waiting.splice(waiting.indexOf(gap), 1);
    return gap;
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
