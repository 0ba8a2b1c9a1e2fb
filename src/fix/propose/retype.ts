import { indentOf, type CodeLine } from '../../patch/code-lines.js';
import { applyHunks, hunksBetween } from '../../patch/line-hunks.js';
import type { Suspect } from '../locate/suspect.js';
import type { MeteredModel } from './metered-model.js';
import type { Batch, Brief, Draft, Proposer } from './proposer.js';
import { codeAfter, codeBefore } from './retype-prompt.js';
import { replaceRows, suspectLines } from './suspect-lines.js';

/**
 * A small model copies a bug that it is shown, so this hides code and has the model type it again.
 * `line` hides the end of one line, `block` a whole statement with its body, and `rest` all that follows in the function.
 */
interface Gap {
  suspect: Suspect;
  line: CodeLine;
  hides: 'line' | 'block' | 'rest';
  /** The start of the line that stays. */
  lead: string;
  temperature: number;
}

const callsPerBatch = 40;
const linesPerPass = 12;
const mostPasses = 12;
const mostBlankReplies = 4;

export const retype: Proposer = {
  needsModel: true,
  start(brief, model) {
    // A line that the model types again as it was is seldom the fault.
    const agreed = new Set<string>();
    const gaps = planGaps(brief, agreed);
    let blankReplies = 0;
    return async function* (): Batch {
      // Where calls are few, most are kept for `rewrite`, which alone can make a large change.
      const calls = Math.min(callsPerBatch, Math.ceil(model.callsLeft / 5));
      for (let call = 0; call < calls && model.callsLeft > 0 && blankReplies < mostBlankReplies; call++) {
        const { value: gap, done } = await gaps.next();
        if (done) return;
        const typed = await fill(brief, model, gap);
        if (typed === undefined) return;
        blankReplies = typed.length > 0 || gap.temperature > 0 ? 0 : blankReplies + 1;
        if (squeeze(typed.join('')) === squeeze(gap.line.text)) agreed.add(keyOf(gap));
        for (const draft of draftsFor(gap, typed)) yield draft;
      }
    };
  },
};

/** Each pass over a suspect hides something else. Deeper suspects join one pass later each. */
async function* planGaps(brief: Brief, agreed: Set<string>): AsyncGenerator<Gap, void> {
  const suspects = brief.suspects.slice(0, 12);
  for (let round = 0; round < mostPasses; round++) {
    for (const [rank, suspect] of suspects.entries()) {
      const isClose = suspect.score >= 0.75 * (suspects[0]?.score ?? 0) && rank < 4;
      const pass = round - (isClose ? 0 : Math.ceil(rank / 2));
      if (pass < 0 || !brief.suspects.includes(suspect)) continue;
      const lines = await suspectLines(suspect);
      const doubted = lines.filter((line) => !agreed.has(keyOf({ suspect, line })));
      yield* gapsOfPass(suspect, pass, lines, doubted.length > 0 ? doubted : lines);
    }
  }
}

function gapsOfPass(suspect: Suspect, pass: number, lines: CodeLine[], doubted: CodeLine[]): Gap[] {
  const gap = (line: CodeLine, hides: Gap['hides'], lead: string, temperature: number): Gap => ({
    suspect,
    line,
    hides,
    lead,
    temperature,
  });
  const some = (all: CodeLine[]): CodeLine[] =>
    all.length <= 2 * linesPerPass
      ? all
      : [...all, ...all].slice((Math.floor(pass / 3) * linesPerPass) % all.length).slice(0, 2 * linesPerPass);
  if (pass === 0) return some(lines).map((line) => gap(line, 'line', leadOf(line), 0));
  if (suspect.definition.kind !== 'function' || suspect.definition.startRow === suspect.definition.endRow) {
    return some(doubted).map((line) => gap(line, 'line', cutOf(line, pass), 0.8));
  }
  const temperature = pass < 3 ? 0.3 : 0.8;
  const first = lines.toSorted((a, b) => a.row - b.row)[0];
  const isShort = suspect.definition.endRow - (first?.row ?? 0) < 25;
  const whole = first && isShort ? [gap(first, 'rest', '', pass === 1 ? 0 : 0.7)] : [];
  if (pass % 3 === 1)
    return [...whole, ...some(pass === 1 ? doubted : lines).map((line) => gap(line, 'block', '', temperature))];
  if (pass % 3 === 2) return some(doubted).map((line) => gap(line, 'line', cutOf(line, pass), 0.7));
  return [...whole, ...some(doubted).map((line) => gap(line, 'line', leadOf(line), 0.9))];
}

/** The typed lines, the first with its lead. None for an empty or unfinished reply, and nothing once the search is over. */
async function fill(
  brief: Brief,
  model: MeteredModel,
  { suspect, line, hides, lead, temperature }: Gap,
): Promise<string[] | undefined> {
  const indent = indentOf(line.text);
  // Tokens begin with their space, so the prompt ends one short of it.
  const prompt = codeBefore(brief, suspect, line.row) + (lead ? indent + lead : indent.slice(0, -1));
  const linesOf = (text: string): string[] => `${indent}${(lead + text).replace(/^[ \t]+/, '')}`.split(/\r?\n/);
  const reply = await model.complete(prompt, codeAfter(suspect, lastHiddenRow(suspect, line, hides)), {
    temperature,
    maxTokens: { line: 24 + Math.ceil(line.text.trim().length / 2), block: 80, rest: 160 }[hides],
    stop: hides === 'line' ? ['\n'] : undefined,
    onText: (text) =>
      hides !== 'line' && endOfTyping(linesOf(text), indent, hides) !== undefined ? 'enough' : undefined,
  });
  if (reply.ending === 'aborted') return undefined;
  if (reply.ending !== 'complete' || !reply.text.trim()) return [];
  const lines = linesOf(reply.text);
  return hides === 'line'
    ? lines.slice(0, 1)
    : lines
        .slice(0, endOfTyping(lines, indent, hides))
        .join('\n')
        .trimEnd()
        .split('\n');
}

function* draftsFor({ suspect, line, hides }: Gap, typed: string[]): Generator<Draft> {
  const { file } = suspect;
  const [first] = typed;
  if (first === undefined) {
    yield {
      rejection: { result: 'no-code', detail: `The model typed no whole line for ${file.path}:${line.row + 1}` },
    };
    return;
  }
  yield { texts: replaceRows(file, line.row, lastHiddenRow(suspect, line, hides) - line.row + 1, typed) };
  if (hides === 'rest' || squeeze(first) === squeeze(line.text)) return;
  if (typed.length > 1) yield { texts: replaceRows(file, line.row, 1, [first]), minor: true };
  for (const blend of blends(line.text, first)) yield { texts: replaceRows(file, line.row, 1, [blend]), minor: true };
  yield { texts: replaceRows(file, line.row, 0, typed), minor: true };
}

/** The model often has the one right word in a line that is otherwise its own, so each difference is tried alone. */
function blends(old: string, typed: string): string[] {
  const [before = [], after = []] = [old, typed].map(
    (text) => text.match(/\s*(?:\w+|"[^"]*"|'[^']*'|[<>=!&|*/]+|\S)/g) ?? [],
  );
  const hunks = hunksBetween(before.map(squeeze), after.map(squeeze));
  if (hunks.length < 2 || hunks.length > 5) return [];
  const choices = [...hunks.map((hunk) => [hunk]), hunks.slice(0, -1), hunks.slice(1)];
  return choices.map((chosen) => indentOf(old) + applyHunks(before, after, chosen).join('').trimStart());
}

/** The number of lines that make up the hidden code, once a later line shows that it has ended. */
function endOfTyping(lines: string[], indent: string, hides: Gap['hides']): number | undefined {
  const opensNothing = hides === 'block' && lines.length > 1 && !/[:{([,\\]\s*$/.test(lines[0] ?? '');
  if (opensNothing) return 1;
  const end = lines.findIndex((line, index) => {
    const isTyped = index < lines.length - 1 || /\S\s*\w|\S{5}|^\s*\}/.test(line);
    if (index === 0 || !line.trim() || !isTyped) return false;
    const depth = indentOf(line).length - indent.length;
    return (
      depth < 0 || (hides === 'block' && depth === 0 && !/^\s*([)\]}]|else\b|elif\b|except\b|finally\b)/.test(line))
    );
  });
  return end < 0 ? undefined : end;
}

function lastHiddenRow({ file, definition }: Suspect, line: CodeLine, hides: Gap['hides']): number {
  if (hides === 'line') return line.row;
  const lines = file.lines.slice(line.row, definition.endRow + 1);
  const hidden = lines.slice(0, endOfTyping([...lines, ''], indentOf(line.text), hides));
  return line.row + hidden.findLastIndex((text) => text.trim() !== '');
}

/** The keyword or the assigned name: with it the model writes the same kind of statement. */
function leadOf(line: CodeLine): string {
  const lead =
    /^(?:\} )?(?:else if|if|elif|while|for|return|yield|case)\b|^(?:export |pub )?(?:(?:const|let|var|static|mut) )*[\w.$]+(?::[^=]+)? ?:?=(?![=>])(?: ?(?:async )?\(?[\w, ]*\)? =>)?|^(?:export )?function \w+\(.*?\) \{/;
  const found = lead.exec(line.text.trimStart())?.[0] ?? '';
  return found.length < line.text.trim().length - 1 ? found : '';
}

/** The line up to one of its words, another in each pass, so that the model has less to get right. */
function cutOf(line: CodeLine, pass: number): string {
  const least = indentOf(line.text).length + leadOf(line).length;
  const ends = line.tokens
    .slice(0, -2)
    .filter((token) => token.kind !== 'sign')
    .map((token) => token.column + token.text.trimEnd().length)
    .filter((end) => end > least);
  const goldenRatio = 0.618;
  return line.text.slice(0, ends[Math.floor(((pass * goldenRatio) % 1) * ends.length)] ?? least).trimStart();
}

function keyOf({ suspect, line }: Pick<Gap, 'suspect' | 'line'>): string {
  return `${suspect.file.path}:${line.row}`;
}

function squeeze(text: string): string {
  return text.replace(/\s+/g, '');
}
