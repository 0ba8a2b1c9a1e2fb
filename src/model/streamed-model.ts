import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, StatusError } from './client.js';
import { ModelFault, type Fork, type Message, type Model, type Reply, type ReplyOptions } from './model.js';
import { stripReasoning } from './reasoning.js';
import type { Chunk, Sampling, Wire } from './wire.js';

interface Exchange {
  promptLength: number;
  options: ReplyOptions;
  isChat: boolean;
  send(sampling: Sampling): AsyncIterable<Chunk>;
}

/** The wait before each further try, after a fault that may pass: a full queue, or a runner that is restarting. */
const retryAfterMs = [500, 2000];
/** Reasoning gets the rest of the window, short of a margin for our guess at the prompt. Far more is a loop. */
const reasoningRoom = { mostTokens: 16_384, charactersPerToken: 3, spareTokens: 256 };
/** A guess for code, until the server has counted a prompt. */
const usualCharactersPerToken = 3.5;
/** For a server that ignores the limit: so much more than was asked that one which honours it never gets there. */
const overrun = { chunksPerToken: 4, spareChunks: 64, charactersPerToken: 16, spareCharacters: 1024 };

/** What is the same for every server: reading a reply, trying again, leaving room for reasoning, and counting. */
export class StreamedModel implements Model {
  readonly host: string;
  readonly server: string;
  readonly contextTokens: number;
  readonly use = { calls: 0, promptTokens: 0, outputTokens: 0 };
  runsOnGpu = false;
  /** Whether it reasons before it answers, once that is known. */
  private thinks: boolean | undefined;
  private charactersPerToken = usualCharactersPerToken;

  constructor(
    private readonly client: Client,
    readonly name: string,
    private readonly wire: Wire,
  ) {
    this.host = client.host;
    this.server = client.name;
    this.contextTokens = wire.contextTokens;
    this.thinks = wire.alwaysThinks || (wire.mayThink ? undefined : false);
  }

  async preload(signal: AbortSignal): Promise<void> {
    // The first real request meets the same fault, at a point where it can be reported.
    this.runsOnGpu = (await this.wire.load?.(signal).catch(() => false)) ?? false;
  }

  async chat(messages: Message[], options: ReplyOptions): Promise<Reply> {
    const promptLength = messages.reduce((sum, message) => sum + message.content.length, 0);
    const rest = this.contextTokens - promptLength / reasoningRoom.charactersPerToken - reasoningRoom.spareTokens;
    const roomy = Math.max(options.maxTokens, Math.floor(Math.min(rest, reasoningRoom.mostTokens)));
    const ask = (maxTokens: number): Promise<Reply> =>
      this.persist({
        promptLength,
        options: { ...options, maxTokens },
        isChat: true,
        send: (sampling) => this.wire.chat(messages, sampling),
      });
    if (!options.signal.aborted) this.use.calls++;
    const limit = this.thinks ? roomy : options.maxTokens;
    const reply = await ask(limit);
    // Some models reason with no tag before it, so that only a reply with room shows whether this one does.
    return reply.ending === 'cut-short' && this.thinks !== false && limit < roomy ? ask(roomy) : reply;
  }

  complete(prompt: string, options: ReplyOptions & { suffix?: string }): Promise<Reply> {
    const { suffix = '' } = options;
    if (!options.signal.aborted) this.use.calls++;
    const send: Exchange['send'] = (sampling) => this.wire.complete(prompt, suffix, sampling);
    return this.persist({ promptLength: prompt.length, options, isChat: false, send });
  }

  private async persist(exchange: Exchange): Promise<Reply> {
    const { signal, seed } = exchange.options;
    for (let tries = 0; !signal.aborted; tries++) {
      try {
        // The same seed would bring back a reply that the server could not read.
        return await this.read({ ...exchange, options: { ...exchange.options, seed: seed + tries } });
      } catch (error) {
        if (isTooLong(error)) return { ending: 'too-long', text: '', forks: [] };
        const waitMs = retryAfterMs[tries];
        if (waitMs === undefined || !mayPass(error)) throw this.client.fault(error);
        await sleep(waitMs, undefined, { signal }).catch(() => undefined);
      }
    }
    return { ending: 'aborted', text: '', forks: [] };
  }

  private async read({ promptLength, options, isChat, send }: Exchange): Promise<Reply> {
    const finished = new AbortController();
    const seen = { text: '', chunks: 0, tokens: 0, length: 0 };
    const forks: Fork[] = [];
    let { ending, counts }: Chunk = {};
    const answerOf = (isWhole: boolean): string => (isChat ? stripReasoning(seen.text, isWhole) : seen.text);
    const reply = (how: Reply['ending']): Reply => {
      return { ending: how, text: beforeStop(answerOf(true), options.stop), forks };
    };
    try {
      for await (const chunk of send(samplingOf(options, finished.signal))) {
        const { text = '', reasoning = '' } = chunk;
        forks.push(...forksIn(chunk, seen.text));
        seen.text += text;
        seen.length += text.length + reasoning.length;
        seen.chunks++;
        if (text || reasoning) seen.tokens++;
        [ending, counts] = [chunk.ending ?? ending, chunk.counts];

        const answer = answerOf(false);
        const hasReasoned = seen.length > seen.text.length || (answer !== seen.text && answerOf(true) !== seen.text);
        if (isChat && hasReasoned) this.thinks = true;
        const kept = beforeStop(answer, options.stop);
        // What looks like an answer may be a draft, within reasoning that has no tag before it.
        const mayBeDraft = isChat && this.thinks !== false && !hasReasoned;
        const enough = (options.onText?.(kept) === 'enough' && !mayBeDraft) || kept !== answer;
        if (ending && counts) break;
        if (ending) continue;
        if (enough) return reply('complete');
        if (options.signal.aborted) return reply('aborted');
        if (isOverrun(seen, options.maxTokens)) return reply('cut-short');
      }
      if (isChat && ending === 'complete') this.thinks ??= false;
      // LM Studio may answer a prompt that does not fit with nothing at all.
      const isSwamped = seen.length === 0 && promptLength / reasoningRoom.charactersPerToken > this.contextTokens;
      return reply(isSwamped ? 'too-long' : (ending ?? 'broken'));
    } catch (error) {
      if (options.signal.aborted) return reply('aborted');
      throw error;
    } finally {
      finished.abort();
      this.count(promptLength, seen.tokens, counts);
    }
  }

  /** A server streams about a token a chunk, and gives its own counts only in the last one. */
  private count(promptLength: number, chunks: number, counts: Chunk['counts']): void {
    if (counts?.prompt && promptLength > 0) this.charactersPerToken = promptLength / counts.prompt;
    const estimate = chunks > 0 || counts ? Math.round(promptLength / this.charactersPerToken) : 0;
    this.use.promptTokens += counts?.prompt ?? estimate;
    this.use.outputTokens += counts?.output ?? chunks;
  }
}

function samplingOf({ maxTokens, temperature, seed, stop, signal }: ReplyOptions, finished: AbortSignal): Sampling {
  // Repair is mostly copying, which a penalty on repeats works against. An empty `stop` would drop the model's own.
  const shared = { temperature, seed, presence_penalty: 0, frequency_penalty: 0 } as const;
  return {
    maxTokens,
    signal: AbortSignal.any([signal, finished]),
    shared: stop?.length ? { ...shared, stop } : shared,
  };
}

/** By the server's words, as most give no code for it. Go calls a request's deadline a context too. */
function isTooLong(error: unknown): boolean {
  return error instanceof StatusError && error.status <= 400 && /context(?! cancel| deadline)/i.test(error.message);
}

/** A refusal of the request itself would only come again. */
function mayPass(error: unknown): boolean {
  if (error instanceof StatusError) return [200, 408, 429].includes(error.status) || error.status >= 500;
  return !(error instanceof ModelFault) || error.code === 'ollama-down';
}

function forksIn({ weighed = [] }: Chunk, textSoFar: string): Fork[] {
  const forks: Fork[] = [];
  let before = textSoFar;
  for (const { token: written, rivals } of weighed) {
    for (const { token, logprob } of rivals)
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
