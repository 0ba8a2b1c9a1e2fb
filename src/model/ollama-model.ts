import type { ChatResponse, GenerateResponse, Ollama, Options } from 'ollama/browser';
import { messageOf } from '../workspace/user-error.js';
import { openClient, serverFault, StatusError } from './client.js';
import { withoutCredentials } from './host.js';
import { isOnGpu, type ModelFacts } from './installed.js';
import { ModelFault, type Fork, type Message, type Model, type Reply, type ReplyOptions } from './model.js';
import { stripReasoning } from './reasoning.js';

type Chunk = Partial<ChatResponse & GenerateResponse>;

interface Exchange {
  promptLength: number;
  options: ReplyOptions;
  send(client: Ollama): Promise<AsyncIterable<Chunk>>;
  answerOf(text: string, finished: boolean): string;
}

/** Holds a long function, its failure and a reply. A larger window costs memory that small machines lack. */
const wantedContextTokens = 8192;
/** For a model whose reasoning cannot be switched off, and is paid from the reply's tokens. */
const reasoningTokens = 1024;
/** How many tokens the server reports at each step. Later ones are too unlikely to be worth a try. */
const tokensWeighed = 5;
/** A guess for code, until the server has counted a prompt. */
const usualCharactersPerToken = 3.5;
/** For a server that ignores `num_predict`: so much more than was asked that one which honours it never gets there. */
const overrun = { chunksPerToken: 4, spareChunks: 64, charactersPerToken: 16, spareCharacters: 1024 };

export class OllamaModel implements Model {
  readonly host: string;
  readonly contextTokens: number;
  readonly use = { calls: 0, promptTokens: 0, outputTokens: 0 };
  runsOnGpu = false;
  private readonly alwaysReasons: boolean;
  private charactersPerToken = usualCharactersPerToken;

  constructor(
    private readonly url: string,
    readonly name: string,
    private readonly facts: ModelFacts,
  ) {
    this.host = withoutCredentials(url);
    this.contextTokens = Math.min(wantedContextTokens, facts.maxContextTokens ?? Infinity);
    this.alwaysReasons = facts.architecture === 'gptoss';
  }

  async preload(signal: AbortSignal): Promise<void> {
    const finished = new AbortController();
    try {
      const client = openClient(this.url, AbortSignal.any([signal, finished.signal]));
      const stream = await client.chat({ ...this.request({}), messages: [] });
      await stream[Symbol.asyncIterator]().next();
      this.runsOnGpu = await isOnGpu(this.url, this.name, signal);
    } catch {
      // The first real request meets the same fault, at a point where it can be reported.
    } finally {
      finished.abort();
    }
  }

  chat(messages: Message[], asked: ReplyOptions): Promise<Reply> {
    const options = { ...asked, maxTokens: asked.maxTokens + (this.alwaysReasons ? reasoningTokens : 0) };
    const think = this.alwaysReasons ? 'low' : false;
    return this.exchange({
      promptLength: messages.reduce((sum, message) => sum + message.content.length, 0),
      options,
      send: (client) => client.chat({ ...this.request(sampling(options)), think, messages }),
      answerOf: stripReasoning,
    });
  }

  complete(prompt: string, options: ReplyOptions & { suffix?: string }): Promise<Reply> {
    const suffix = this.facts.takesSuffix ? (options.suffix ?? '') : '';
    // The suffix enters through the fill-in-the-middle branch of the model's template, which `raw` would skip.
    const form = suffix ? { suffix } : { raw: true };
    const weighing = { logprobs: true, top_logprobs: tokensWeighed };
    return this.exchange({
      promptLength: prompt.length + suffix.length,
      options,
      send: (client) => client.generate({ ...this.request(sampling(options)), ...form, ...weighing, prompt }),
      answerOf: (text) => text,
    });
  }

  /** What every request shares. Another `num_ctx` would reload the model; `truncate` and `shift` would drop text unseen. */
  private request(options: Partial<Options>): { model: string; stream: true; options: Partial<Options> } {
    const fixed = { model: this.name, stream: true, think: false, truncate: false, shift: false } as const;
    return { ...fixed, options: { ...options, num_ctx: this.contextTokens } };
  }

  private async exchange({ promptLength, options, send, answerOf }: Exchange): Promise<Reply> {
    if (options.signal.aborted) return { ending: 'aborted', text: '', forks: [] };
    const finished = new AbortController();
    const seen = { text: '', chunks: 0, length: 0 };
    const forks: Fork[] = [];
    let last: Chunk | undefined;
    const reply = (ending: Reply['ending']): Reply => ({
      ending,
      text: beforeStop(answerOf(seen.text, true), options.stop),
      forks,
    });
    this.use.calls++;
    try {
      for await (const chunk of await send(openClient(this.url, AbortSignal.any([options.signal, finished.signal])))) {
        const piece = chunk.message?.content ?? chunk.response ?? '';
        forks.push(...forksIn(chunk, seen.text));
        seen.text += piece;
        seen.length += piece.length + (chunk.message?.thinking ?? chunk.thinking ?? '').length;
        if (chunk.done) last = chunk;
        if (piece || !chunk.done) seen.chunks++;

        const answer = answerOf(seen.text, false);
        const kept = beforeStop(answer, options.stop);
        const enough = options.onText?.(kept) === 'enough' || kept !== answer;
        if (chunk.done) return reply(chunk.done_reason === 'length' ? 'cut-short' : 'complete');
        if (enough) return reply('complete');
        if (options.signal.aborted) return reply('aborted');
        if (isOverrun(seen, options.maxTokens)) return reply('cut-short');
      }
      return reply('broken');
    } catch (error) {
      return reply(options.signal.aborted ? 'aborted' : this.endingOf(error));
    } finally {
      finished.abort();
      this.count(promptLength, seen.chunks, last);
    }
  }

  private endingOf(error: unknown): Reply['ending'] {
    const message = messageOf(error);
    // These are the words of the client library and of the server, which give no codes.
    if (/Did not receive done or success|token repeat limit/.test(message)) return 'broken';
    if (error instanceof StatusError && error.status === 400 && /context/i.test(message)) return 'too-long';
    if (error instanceof StatusError && error.status === 404 && /model/i.test(message)) {
      throw missingModel(this.url, this.name);
    }
    throw serverFault(this.url, error);
  }

  /** Ollama streams a token a chunk, and gives its own counts only in the last one. */
  private count(promptLength: number, chunks: number, last: Chunk | undefined): void {
    if (last?.prompt_eval_count && promptLength > 0) this.charactersPerToken = promptLength / last.prompt_eval_count;
    const estimate = chunks > 0 || last ? Math.round(promptLength / this.charactersPerToken) : 0;
    this.use.promptTokens += last?.prompt_eval_count ?? estimate;
    this.use.outputTokens += last?.eval_count ?? chunks;
  }
}

export function missingModel(host: string, name: string): ModelFault {
  return new ModelFault(
    [`The model ${name} is not installed at ${withoutCredentials(host)}.`, `Get it with "ollama pull ${name}".`],
    'model-missing',
  );
}

function sampling({ maxTokens, temperature, seed, stop }: ReplyOptions): Partial<Options> {
  // Repair is mostly copying, which a penalty on repeats works against. An empty `stop` would drop the model's own.
  return { num_predict: maxTokens, temperature, seed, repeat_penalty: 1, ...(stop?.length ? { stop } : {}) };
}

function forksIn({ logprobs }: Chunk, textSoFar: string): Fork[] {
  const forks: Fork[] = [];
  let before = textSoFar;
  for (const { token: written, top_logprobs: weighed = [] } of logprobs ?? []) {
    for (const { token, logprob } of weighed)
      if (token !== written) forks.push({ before, token, chance: Math.exp(logprob) });
    before += written;
  }
  return forks;
}

function beforeStop(text: string, stops: string[] = []): string {
  return stops.reduce((kept, stop) => (stop ? (kept.split(stop, 1)[0] ?? '') : kept), text);
}

function isOverrun(seen: { chunks: number; length: number }, maxTokens: number): boolean {
  const mostChunks = overrun.chunksPerToken * maxTokens + overrun.spareChunks;
  return seen.chunks > mostChunks || seen.length > overrun.charactersPerToken * maxTokens + overrun.spareCharacters;
}
