import { createInterface, type Interface } from 'node:readline';
import type { PermissionQuestion } from '../sandbox/permission.js';
import { inert, inertLine } from './text.js';

/** The lines that the user types. It leaves the terminal's mode alone, so no ending can leave that broken. */
export class Keyboard {
  /** Called for an empty line outside a question. */
  onEnter?: () => void;
  private lines?: Interface;
  private readonly typed: string[] = [];
  private ended = false;
  private wake?: () => void;

  constructor(private readonly cancel: AbortSignal) {
    cancel.addEventListener('abort', () => this.close());
  }

  /** Reading starts only when it is needed, since the shell stops a background job that reads. */
  listen(): void {
    if (this.lines || this.cancel.aborted) return;
    this.lines = createInterface({ input: process.stdin, terminal: false })
      .on('line', (line) => {
        if (this.wake || line.trim()) this.typed.push(line);
        else this.onEnter?.();
        this.wake?.();
      })
      .on('error', () => this.close())
      .on('close', () => {
        this.ended = true;
        this.wake?.();
      });
  }

  /** The answer in lower case, or nothing after a cancel or the end of input. */
  async ask(question: string): Promise<string | undefined> {
    if (this.cancel.aborted) return undefined;
    process.stdout.write(`${question} `);
    this.listen();
    if (this.typed.length === 0 && !this.ended) await new Promise<void>((resolve) => (this.wake = resolve));
    this.wake = undefined;
    const answer = this.cancel.aborted ? undefined : this.typed.shift();
    if (answer === undefined) process.stdout.write('\n');
    return answer?.trim().toLowerCase();
  }

  async confirm({ title, detail }: PermissionQuestion): Promise<boolean> {
    const question = `${inert(detail.replaceAll('\n\n', '\n'))}\n${inertLine(title)} [y/N]`;
    return /^y(es)?$/.test((await this.ask(question)) ?? '');
  }

  close(): void {
    this.lines?.close();
  }
}
