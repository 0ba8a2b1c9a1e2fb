import { listOf } from './fields.js';
import type { Message } from './model.js';

/** How one model of one server is asked for text. */
export interface Wire {
  contextTokens: number;
  /** Whether it may reason before it answers, although it is told not to. */
  mayThink: boolean;
  alwaysThinks?: boolean;
  /** Returns once the model is ready, with whether it is known to run on a GPU. */
  load?(signal: AbortSignal): Promise<boolean>;
  chat(messages: Message[], sampling: Sampling): AsyncIterable<Chunk>;
  complete(prompt: string, suffix: string, sampling: Sampling): AsyncIterable<Chunk>;
}

export interface Sampling {
  maxTokens: number;
  signal: AbortSignal;
  /** The options that every server spells alike. */
  shared: { temperature: number; seed: number; presence_penalty: 0; frequency_penalty: 0; stop?: string[] };
}

/** A piece of a reply: about one token, or word of its end. */
export interface Chunk {
  text?: string;
  reasoning?: string;
  weighed?: Weighed[];
  ending?: 'complete' | 'cut-short';
  /** The server's own counts of tokens. Nothing follows them. */
  counts?: { prompt?: number; output?: number };
}

/** A token that was written, and the likeliest ones at its place. */
export interface Weighed {
  token: string;
  rivals: { token: string; logprob: number }[];
}

/** How many tokens the server reports at each step. Later ones are too unlikely to be worth a try. */
export const tokensWeighed = 5;

/** Reads the layout that Ollama and llama-server share. */
export function weighedIn(steps: unknown): Weighed[] {
  return listOf(steps).map((step) => {
    const rivals = listOf(step.top_logprobs);
    // llama-server blanks the text of a token that it holds back as a stop.
    const written = (step.id !== undefined && rivals.find(({ id }) => id === step.id)) || step;
    return {
      token: String(written.token),
      rivals: rivals.map(({ token, logprob }) => ({ token: String(token), logprob: Number(logprob) })),
    };
  });
}

/** By the name of a model, or of its architecture. */
export function isGptOss(name: string): boolean {
  return /gpt[-_]?oss/i.test(name);
}
