import { connectModel } from '../../model/connect.js';
import type { TestResult } from '../../runners/test-run.js';
import type { FileChange } from '../../workspace/file-change.js';
import { decodeText } from '../../workspace/decode.js';
import { loadMask } from '../../workspace/secrets.js';
import { messageOf } from '../../workspace/user-error.js';
import { count } from '../../workspace/wording.js';
import { WrittenSecrets } from '../../workspace/written-secrets.js';
import { defaults } from '../defaults.js';
import { MeteredModel, type Sampling } from '../propose/metered-model.js';
import type { FixFront, FixRequest } from '../request.js';
import type { Behaviour, FixResult } from '../result.js';
import { similarity } from '../words.js';
import { callBearingOut } from './borne-out.js';
import { makeExhibit, type ChangedLine } from './exhibit.js';
import { panel, promptFor, type Persona } from './personas.js';
import { readRemarks, type Remark } from './remarks.js';
import { quoteTests } from './target-tests.js';

/** Crosses to the worker by structured clone. `maxCalls` and `timeLimitMs` are for the opinion alone. */
export interface OpinionRequest extends Pick<
  FixRequest,
  'host' | 'model' | 'access' | 'seed' | 'maxCalls' | 'timeLimitMs' | 'unsaved'
> {
  root: string;
  changes: FileChange[];
  /** The targets that the patch turns green, as the run's `targets` event gave them. */
  tests?: TestResult[];
  /** What runs have shown of the patch. The model does not see it. */
  behaviour?: Behaviour;
  personas?: readonly Persona[];
}

/** Advice on one patch. Nothing may depend on it. */
export interface Opinion {
  /** In the patch's order. */
  findings: OpinionFinding[];
  /** Those that answered. */
  personas: string[];
  /** Why some personas did not answer, or did not see the whole patch. */
  gaps: string[];
  model: FixResult['model'];
}

export interface OpinionFinding extends ChangedLine {
  /** The model's own words, on one line. */
  message: string;
  personas: string[];
  /** The run that shows what it says, in a sentence. Only with one is a finding a warning. */
  borneOutBy?: string;
}

/** Two short sentences. */
const replyTokens = 120;
const sampling: Sampling = {
  maxTokens: replyTokens,
  temperature: 0,
  // A small model goes on to describe the code.
  onText: (text) => (/^\W*no issues\W*\n/i.test(text) ? 'enough' : undefined),
};
/** More would keep a small machine silent for minutes. */
const mostExhibitTokens = 3000;
/** Room for what `promptFor` adds to the exhibit. */
const taskTokens = 200;
/** It is asked for two. A model that gives many more is describing the code. */
const mostPerPersona = 5;
/** The share of their words that two messages on one line have in common when they say the same. */
const sameShare = 0.6;
/** The first letters of a word stand in for its stem. */
const stemLetters = 5;
const filler = /^(an?|the|this|that|it|is|are|be|of|to|in|on|for|and|or|if|when|line|may|can)$/;

/** Asks each persona in turn. It never throws: a fault, a cancel or a spent budget leaves what was said so far. */
export async function askOpinion(
  request: OpinionRequest,
  front: Pick<FixFront, 'report' | 'cancel'>,
): Promise<Opinion> {
  const { personas = panel, maxCalls = Infinity, seed = defaults.seed, timeLimitMs = defaults.timeLimitMs } = request;
  const opinion: Opinion = {
    findings: [],
    personas: [],
    gaps: [],
    model: { calls: 0, promptTokens: 0, outputTokens: 0 },
  };
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), timeLimitMs);
  const signal = AbortSignal.any([front.cancel, timeout.signal]);
  try {
    if (maxCalls < personas.length)
      opinion.gaps.push(`The limit on calls left ${Math.max(0, maxCalls)} for the opinion.`);
    if (maxCalls <= 0) return opinion;
    const connected = await connectModel({ ...request, signal });
    opinion.model = Object.assign(connected.use, { name: connected.name, host: connected.host });
    const secrets = new WrittenSecrets();
    for (const { path, before, after } of request.changes)
      secrets.note(path, [before, after].flatMap((bytes) => (bytes ? decodeText(bytes) : [])).join('\n'));
    const model = new MeteredModel(
      connected,
      { maxCalls, seed, signal, leftMs: timeLimitMs },
      front.report,
      secrets.besides(await loadMask(request.root)),
    );
    const room = Math.min(mostExhibitTokens, model.contextTokens - replyTokens - taskTokens);
    const { text, changed, omitted } = await makeExhibit(
      request.changes,
      await quoteTests(request, signal, secrets),
      room,
    );
    if (omitted > 0) opinion.gaps.push(`The patch is large: ${count(omitted, 'changed line')} went unread.`);

    for (const [index, persona] of personas.slice(0, maxCalls).entries()) {
      const message = `Second opinion, ${index + 1} of ${personas.length}: ${persona.name}`;
      front.report({ kind: 'phase', phase: 'opinion', message });
      const reply = await model.chat(promptFor(persona, text), sampling);
      if (reply.ending === 'aborted') throw signal.reason;
      if (reply.ending === 'too-long') throw new Error("The patch does not fit in the model's window.");
      if (reply.ending === 'broken' || !reply.text.trim()) {
        opinion.gaps.push(`The ${persona.name} persona gave no usable reply.`);
        continue;
      }
      opinion.personas.push(persona.name);
      const remarks = readRemarks(reply.ending === 'cut-short' ? `${reply.text.trimEnd()}…` : reply.text, changed);
      for (const remark of remarks.slice(0, mostPerPersona))
        merge(opinion.findings, remark, persona.name, request.behaviour);
    }
  } catch (error) {
    const stopped = front.cancel.aborted ? 'It was cancelled.' : 'It reached the time limit.';
    opinion.gaps.push(signal.aborted ? stopped : messageOf(error));
  } finally {
    clearTimeout(timer);
  }
  opinion.findings.sort((a, b) => a.path.localeCompare(b.path, 'en') || a.line - b.line);
  return opinion;
}

function merge(findings: OpinionFinding[], remark: Remark, persona: string, behaviour?: Behaviour): void {
  const { at, message } = remark;
  const call = callBearingOut(remark, behaviour);
  const onLine = findings.filter(({ path, line }) => path === at.path && line === at.line);
  const twin = onLine.find((one) => similarity(one.message, message, gistOf) >= sameShare);
  if (!twin) findings.push({ ...at, message, personas: [persona], ...(call && { borneOutBy: call.message }) });
  else if (!twin.personas.includes(persona)) twin.personas.push(persona);
}

function gistOf(message: string): string[] {
  const words = message.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
  return words.filter((word) => !filler.test(word)).map((word) => word.slice(0, stemLetters));
}
