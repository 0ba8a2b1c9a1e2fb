import type { FixEvent } from '../fix/events.js';
import type { AttemptSummary, Diagnosis } from '../fix/result.js';
import { headingOf, titleOf } from '../runners/test-run.js';
import { count, firstOf, shortened } from '../workspace/wording.js';
import { formatDiagnosis } from './diagnosis-text.js';
import { withFlags } from './remedies.js';
import { inert, inertLine, type Paint, painter, type Style } from './text.js';

/** These keep the attempts on the screen. `--verbose` lifts both. */
const maxListed = 8;
const maxDetailLength = 200;
/** Often enough that the count of seconds runs evenly. */
const tickMs = 250;
const usualColumns = 80;
/** In a pipe: how long a new activity, and any silence, may go without a line. */
const unsaidMs = 2000;
const quietMs = 15_000;

const resultStyles: Partial<Record<AttemptSummary['result'], Style>> = { passed: 'green', partial: 'yellow' };

export interface Shown {
  verbose?: boolean;
  /** The repository's, which the paths of a diagnosis start from. */
  root?: string;
  /** For a command whose result is the diagnosis. */
  holdsDiagnosis?: boolean;
}

/** Draws a run: lines that stay and, on a terminal, one status line below them that is redrawn. */
export class Progress {
  /** Shown on the status line: a key that the user can press. */
  offer = '';
  private readonly live: boolean;
  private readonly paint: Paint;
  private readonly started: number;
  private timer?: NodeJS.Timeout;
  private activity = 'Starting';
  private tokens = 0;
  private waitingSince?: number;
  private unsaidSince?: number;
  private lastLineAt: number;
  private statusShown = false;
  private diagnosis?: Partial<Diagnosis>;

  constructor(
    private readonly stream: NodeJS.WriteStream,
    private readonly shown: Shown = {},
    private readonly now = (): number => performance.now(),
  ) {
    this.live = Boolean(stream.isTTY) && process.env.TERM !== 'dumb';
    this.paint = painter(stream);
    this.started = now();
    this.lastLineAt = this.started;
  }

  start(): void {
    this.timer ??= setInterval(() => this.tick(), tickMs);
  }

  /** Leaves the cursor on an empty line, for a question or the result. */
  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.clearStatus();
  }

  report(event: FixEvent): void {
    const lines = this.linesFor(event);
    if (lines.length > 0) this.print(lines);
    this.drawStatus();
  }

  tick(): void {
    if (this.live) return this.drawStatus();
    const due = this.unsaidSince === undefined ? this.lastLineAt + quietMs : this.unsaidSince + unsaidMs;
    if (this.now() >= due) this.print([this.status()]);
  }

  private linesFor(event: FixEvent): string[] {
    switch (event.kind) {
      case 'phase': {
        const changed = this.activity !== inertLine(event.message);
        this.activity = inertLine(event.message);
        if (changed) this.unsaidSince = this.now();
        // A quick attempt gets one line, when it ends.
        const ofAttempt = event.phase === 'propose' || event.phase === 'verify';
        return changed && !this.live && !ofAttempt ? [this.activity] : [];
      }
      case 'model':
        this.tokens = event.use.promptTokens + event.use.outputTokens;
        if (event.waiting && this.waitingSince === undefined) this.unsaidSince = this.now();
        this.waitingSince = event.waiting ? (this.waitingSince ?? this.now()) : undefined;
        return [];
      case 'command':
        return [`${this.paint('bold', 'Test command:')} ${inertLine(event.command)}`];
      case 'targets':
        return this.list(
          headingOf(event.tests),
          event.tests.map((test) => inertLine(titleOf(test))),
        );
      case 'diagnosis':
        return this.shown.holdsDiagnosis ? [] : this.newsIn(event.diagnosis);
      case 'suspects':
        return this.list(
          'Suspects',
          event.suspects.map(
            ({ symbol, path, line, reason }) =>
              `${inertLine(`${symbol} (${path}:${line})`)} ${this.paint('dim', inertLine(reason))}`,
          ),
        );
      case 'attempt':
        return [this.attemptLine(event.attempt)];
      case 'notice':
        return [this.paint('yellow', inert(withFlags(event)))];
      case 'log':
        if (!this.shown.verbose && event.topic !== 'fault') return [];
        return [this.paint('cyan', `--- ${event.topic} ---`), inert(event.text).trimEnd()];
    }
  }

  private newsIn({ error, cause }: Diagnosis): string[] {
    const earlier = this.diagnosis;
    this.diagnosis = { error, cause: cause.kind === 'unknown' ? undefined : cause };
    return formatDiagnosis(this.diagnosis, this.shown.root, this.paint, earlier);
  }

  private attemptLine({ number, proposer, result, detail }: AttemptSummary): string {
    const why = shortened(inertLine(detail), this.shown.verbose ? Infinity : maxDetailLength);
    const word = this.paint(resultStyles[result] ?? 'red', result);
    // The commonest result, whose detail says as much by itself.
    const verdict = result === 'still-red' ? this.paint('red', why) : [word, why].filter(Boolean).join(': ');
    return `Attempt ${number} (${proposer}) ${verdict} ${this.paint('dim', `[${this.cost()}]`)}`;
  }

  private list(title: string, items: string[]): string[] {
    if (items.length === 0) return [];
    const shown = this.shown.verbose ? items : firstOf(items, maxListed);
    return [this.paint('bold', `${title}:`), ...shown.map((item) => `  ${item}`)];
  }

  private print(lines: string[]): void {
    this.clearStatus();
    this.stream.write(`${lines.join('\n')}\n`);
    this.lastLineAt = this.now();
    this.unsaidSince = undefined;
  }

  private drawStatus(): void {
    if (!this.live || !this.timer) return;
    const text = shortened(this.status(), (this.stream.columns || usualColumns) - 1);
    // Wrapping is off while it is written: wide characters could push it to a second row, which would stay.
    this.stream.write(`\r\x1b[?7l${this.paint('cyan', text)}\x1b[K\x1b[?7h`);
    this.statusShown = true;
  }

  private clearStatus(): void {
    if (this.statusShown) this.stream.write('\r\x1b[K');
    this.statusShown = false;
  }

  /** What matters most comes first, as a narrow terminal cuts the end. */
  private status(): string {
    const wait = this.waitingSince === undefined ? '' : `waiting for the model (${this.since(this.waitingSince)})`;
    return `[${this.cost()}] ${[this.offer, wait, this.activity].filter(Boolean).join(' · ')}`;
  }

  private cost(): string {
    return `${this.since(this.started)}, ${count(this.tokens, 'token')}`;
  }

  private since(time: number): string {
    return `${Math.floor((this.now() - time) / 1000)} s`;
  }
}
