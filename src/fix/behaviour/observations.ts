import fs from 'node:fs';
import * as z from 'zod/mini';
import { objectIn } from '../../runners/folder.js';
import { statOf } from '../../workspace/files.js';
import type { Mask } from '../../workspace/mask.js';
import { mayHoldSecret } from '../../workspace/secret-values.js';

const outcomeShape = z.object({
  kind: z.enum(['returned', 'raised', 'hung']),
  /** Of the result, or of the error. */
  type: z.string(),
  text: z.string(),
  /** The arguments that the call changed, as it left them. */
  left: z.optional(z.string()),
  /** The error comes from a `raise` or a `throw`. */
  isMeant: z.optional(z.boolean()),
  /** The code of each condition that the call met, with each way that it went. */
  ways: z.array(z.tuple([z.string(), z.boolean()])),
});

const observationShape = z.object({
  watched: z.number(),
  call: z.string(),
  /** A test made the call, or the function's documentation, or it was made up near `seed`. */
  origin: z.enum(['test', 'example', 'near']),
  seed: z.string(),
  /** The place of the argument in which it differs from `seed`. */
  varied: z.optional(z.number()),
  /** The result that the documentation gives. */
  expected: z.optional(z.string()),
  /** By version. */
  outcomes: z.array(outcomeShape),
  isSteady: z.boolean(),
});

export type CallOutcome = z.infer<typeof outcomeShape>;
export type Observation = z.infer<typeof observationShape>;

/** Far more than the probes' own limits let them write. */
const mostLogBytes = 8 * 1024 * 1024;

/** The calls that say something, and may be shown. */
export function readObservations(log: string, mask: Mask): Observation[] {
  const stat = statOf(log);
  if (!stat?.isFile() || stat.size > mostLogBytes) return [];
  const lines = fs.readFileSync(log, 'utf8').split('\n');
  const all = lines.flatMap((line) => observationShape.safeParse(objectIn(line)).data ?? []);
  // Where chance or state decides one call, it may have decided the others that looked steady.
  const unsteady = new Set(all.filter(({ isSteady }) => !isSteady).map(({ watched }) => watched));
  // No mask knows a secret that was reversed or cut short, so all that was made of one goes.
  const secret = new Set(all.filter((one) => holdsSecret(one, mask)).map(({ seed }) => seed));
  const usable = all.filter((one) => !unsteady.has(one.watched) && !secret.has(one.seed) && !mayOnlyBeSlow(one));
  const tested = new Set(usable.filter(({ origin }) => origin === 'test').map(({ call }) => call));
  const own = usable.filter(({ origin, call }) => origin === 'test' || !tested.has(call));
  return [...new Map(own.map((one) => [`${one.watched} ${one.origin} ${one.call}`, one])).values()];
}

/** A larger input can take right code, such as one that lists permutations, past the limit on steps. */
function mayOnlyBeSlow({ call, seed, outcomes }: Observation): boolean {
  const sumIn = (text: string): number => (text.match(/\d+/g) ?? []).reduce((sum, digits) => sum + Number(digits), 0);
  return outcomes.some(({ kind }) => kind === 'hung') && (call.length > seed.length || sumIn(call) > sumIn(seed));
}

function holdsSecret({ call, expected = '', outcomes }: Observation, mask: Mask): boolean {
  const textsOf = ({ type, text, left = '', ways }: CallOutcome): string[] => [
    type,
    text,
    left,
    ...ways.map(([code]) => code),
  ];
  const shown = [call, expected, ...new Set(outcomes.flatMap(textsOf))].join('\n');
  return [shown, shown.replace(/\\([\\'"])/g, '$1')].some((text) => mask(text) !== text || mayHoldSecret(text));
}
