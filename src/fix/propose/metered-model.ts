import type { Model, Reply, ReplyOptions } from '../../model/model.js';
import type { Mask } from '../../workspace/mask.js';
import type { FixEvent } from '../events.js';

export type Sampling = Omit<ReplyOptions, 'seed' | 'signal'>;

export interface Allowance {
  maxCalls: number;
  seed: number;
  /** When the search must end, in milliseconds since the epoch. */
  deadline: number;
  signal: AbortSignal;
}

/** The model within one run's budget. Every call goes through here, to be masked, seeded and reported. */
export class MeteredModel {
  private readTokensPerMs = Infinity;

  constructor(
    private readonly model: Model,
    private readonly allowance: Allowance,
    private readonly report: (event: FixEvent) => void,
    private readonly mask: Mask,
  ) {}

  get callsLeft(): number {
    return this.allowance.signal.aborted ? 0 : this.allowance.maxCalls - this.model.use.calls;
  }

  /** Whether it is known to read fast enough for a long prompt. */
  get isQuick(): boolean {
    return this.readTokensPerMs < Infinity ? this.affordableTokens > 3000 : this.runsOnGpu;
  }

  get runsOnGpu(): boolean {
    return this.model.runsOnGpu;
  }

  get contextTokens(): number {
    return this.model.contextTokens;
  }

  /** The longest prompt that this model, at the speed seen so far, reads in a third of the time that is left. */
  get affordableTokens(): number {
    return (this.readTokensPerMs * Math.max(1, this.allowance.deadline - Date.now())) / 3;
  }

  async chat(text: string, sampling: Sampling): Promise<Reply> {
    const prompt = this.mask(text);
    const started = Date.now();
    const first = this.readTokensPerMs === Infinity;
    return this.call(
      prompt,
      sampling,
      (options) => this.model.chat([{ role: 'user', content: prompt }], options),
      () => {
        // Later prompts share a cached prefix, and would look faster than they are.
        if (first) this.readTokensPerMs = estimateTokens(prompt) / Math.max(1, Date.now() - started);
      },
    );
  }

  complete(before: string, after: string, sampling: Sampling): Promise<Reply> {
    const [prompt, suffix] = [this.mask(before), this.mask(after)];
    return this.call(prompt, sampling, (options) => this.model.complete(prompt, { ...options, suffix }));
  }

  private async call(
    prompt: string,
    sampling: Sampling,
    send: (options: ReplyOptions) => Promise<Reply>,
    onFirstToken?: () => void,
  ): Promise<Reply> {
    const { seed, signal } = this.allowance;
    let waiting = true;
    const tell = (): void => this.report({ kind: 'model', use: { ...this.model.use }, waiting });
    this.report({ kind: 'log', topic: 'prompt', text: prompt });
    tell();
    const onText = (text: string): 'enough' | undefined => {
      if (waiting) {
        waiting = false;
        onFirstToken?.();
        tell();
      }
      return sampling.onText?.(text);
    };
    try {
      const reply = await send({ ...sampling, seed: seed + this.model.use.calls, signal, onText });
      this.report({ kind: 'log', topic: 'reply', text: this.mask(reply.text) });
      return reply;
    } finally {
      waiting = false;
      tell();
    }
  }
}

/** Errs high: code takes more tokens than prose, and text outside ASCII more still. */
export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text.replace(/[ \t]{2,}/g, '  ')) / 3);
}
