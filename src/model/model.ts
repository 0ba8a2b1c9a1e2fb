import { UserError } from '../workspace/user-error.js';

/** A fault of the model or its server. Work that needs no model can go on after one. */
export class ModelFault extends UserError {}

/** Which model to use. What is left out is found. */
export interface ModelRequest {
  host?: string;
  model?: string;
  /** What the editor knows and the environment does not: keys by the address that each is for, and its proxy. */
  access?: { keys?: Record<string, string>; proxy?: string };
}

export interface ModelOptions extends ModelRequest {
  signal?: AbortSignal;
}

/** A model for one repair. Faults of the server are `ModelFault`s; every other ending is a `Reply`. */
export interface Model {
  readonly name: string;
  /** Without any credentials, so it is fit to show. */
  readonly host: string;
  /** The name of the program that serves it. */
  readonly server: string;
  /** The window of every request, which the prompt and the reply share. */
  readonly contextTokens: number;
  /** Running totals. The server counts only replies that it finishes, so the others are estimated. */
  readonly use: { calls: number; promptTokens: number; outputTokens: number };
  /** Whether that is known, once it is loaded. Otherwise it may need every core, and anything that runs beside it slows it many times over. */
  readonly runsOnGpu: boolean;
  /** Never rejects: a fault that matters comes back with the first request. */
  preload(signal: AbortSignal): Promise<void>;
  chat(messages: Message[], options: ReplyOptions): Promise<Reply>;
  /** Continues `prompt` with no chat template, and gives the reply's forks. `suffix` is the text after the gap, for a model that can use it. */
  complete(prompt: string, options: ReplyOptions & { suffix?: string }): Promise<Reply>;
}

export interface Message {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

export interface ReplyOptions {
  maxTokens: number;
  temperature: number;
  seed: number;
  stop?: string[];
  /** Carries the time limit too: a request has none of its own. */
  signal: AbortSignal;
  /** Called for each chunk, with no text while the model reasons, and afresh if the reply starts again. `enough` ends the reply as complete. */
  onText?(answerSoFar: string): 'enough' | undefined;
}

export interface Reply {
  /** `broken`: the server gave up on a token that kept repeating. `too-long`: the prompt exceeds the window. */
  ending: 'complete' | 'cut-short' | 'broken' | 'too-long' | 'aborted';
  /** The answer without reasoning. Unless the reply is complete, it is fit only for the log. */
  text: string;
  /** Empty for a chat, and from a server that does not tell them. */
  forks: Fork[];
}

/** A token that the model weighed and did not write. */
export interface Fork {
  /** The reply up to that point. */
  before: string;
  token: string;
  /** From 0 to 1. */
  chance: number;
}
