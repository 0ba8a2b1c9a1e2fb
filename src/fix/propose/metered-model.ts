import type { Model, Reply, ReplyOptions } from '../../model/model.js';
import type { Mask } from '../../workspace/mask.js';
import type { FixEvent } from '../events.js';

export type Sampling = Omit<ReplyOptions, 'seed' | 'signal'>;

interface Allowance {
  readonly maxCalls: number;
  readonly seed: number;
  readonly leftMs: number;
  readonly signal: AbortSignal;
}

/** Reading one prompt may take this share of the time that is left, which leaves time for its reply and for a second. */
const readingShare = 1 / 3;
/** About a test, its failure and a few functions in full. */
const longPromptTokens = 3_000;
/** A server's window may hold a whole project, and a prompt that fills it only buries the fault. */
const mostContextTokens = 16_384;
/** Errs low: code takes more tokens than prose, and text outside ASCII more still. */
const bytesPerToken = 3;

/** The model within a budget. Every call goes through here, to be masked, seeded and reported. */
export class MeteredModel {
  private readTokensPerMs: number | undefined;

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
    return this.readTokensPerMs === undefined ? this.runsOnGpu : this.affordableTokens > longPromptTokens;
  }

  get runsOnGpu(): boolean {
    return this.model.runsOnGpu;
  }

  get contextTokens(): number {
    return Math.min(this.model.contextTokens, mostContextTokens);
  }

  /** The longest prompt that there is time for, at the speed seen so far. */
  get affordableTokens(): number {
    return this.readTokensPerMs === undefined ? Infinity : this.readTokensPerMs * this.allowance.leftMs * readingShare;
  }

  async chat(text: string, sampling: Sampling): Promise<Reply> {
    const prompt = this.mask(text);
    let started = 0;
    // Later prompts share a cached prefix, and would look faster than they are.
    const timeFirstPrompt = (): void => {
      this.readTokensPerMs ??= estimateTokens(prompt) / Math.max(1, Date.now() - started);
    };
    const send = async (options: ReplyOptions): Promise<Reply> => {
      // The server may have unloaded it during a long baseline, and loading is not reading.
      if (this.readTokensPerMs === undefined) await this.model.preload(options.signal);
      started = Date.now();
      return this.model.chat([{ role: 'user', content: prompt }], options);
    };
    return this.call(prompt, sampling, send, timeFirstPrompt);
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
    const seed = this.allowance.seed + this.model.use.calls;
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
      const reply = await send({ ...sampling, seed, signal: this.allowance.signal, onText });
      this.report({ kind: 'log', topic: 'reply', text: this.mask(reply.text) });
      return reply;
    } finally {
      waiting = false;
      tell();
    }
  }
}

/** A run of indentation is about one token. */
export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text.replace(/[ \t]{2,}/g, '  ')) / bytesPerToken);
}
