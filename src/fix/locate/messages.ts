import { sourceOf } from '../codebase.js';
import { codeOf } from '../words.js';
import type { Place } from './suspect.js';

const stringLiteral = /(["'`])((?:\\.|(?!\1)[^\\\n])*)\1/g;
/** What a message has filled in: `%s`, `{name}`, `${name}`, or an escape. */
const hole = /%[-+#\d.]*[a-z]|\$?\{[^}]*\}|\\./i;
/** A shorter phrase, or a single word, is in many messages. */
const shortestPhrase = 12;

/** For each place that holds the wording of a message in `said`: 1, or less where other places hold it too. */
export function holdersOfMessages(places: readonly Place[], said: string): Map<Place, number> {
  const holders = new Map<string, Place[]>();
  for (const place of places) {
    const code = codeOf(sourceOf(place.file, place.definition), place.file.path);
    const phrases = [...code.matchAll(stringLiteral)].flatMap(([, , text = '']) => text.split(hole));
    for (const phrase of new Set(phrases.map((one) => one.trim()))) {
      if (phrase.length >= shortestPhrase && /\w \w/.test(phrase) && said.includes(phrase))
        holders.set(phrase, [...(holders.get(phrase) ?? []), place]);
    }
  }
  const strengths = new Map<Place, number>();
  for (const sharers of holders.values()) {
    for (const place of sharers) strengths.set(place, Math.max(strengths.get(place) ?? 0, 1 / sharers.length));
  }
  return strengths;
}
