import { isInside } from '../../../patch/outline.js';
import { sourceOf } from '../../codebase.js';
import type { Place, Suspect } from '../../locate/suspect.js';
import { functionsLike } from '../evidence/alike.js';
import { withShortDocs } from '../excerpts.js';

/** In characters. The best few may take more, as a long function must not give way to short ones that are less suspect. */
const room = { usual: 3_600, ofLeaders: 7_000, leaders: 2, ofCopies: 900 };
/** A file's name, a class line and a fence. */
const headingChars = 70;
/** A suspect with less of the best one's score would only fill the window. */
const leastShare = 0.6;
const mostPlaces = 8;
/** A field with a type and no value, or a type variable. */
const onlyAType = /^[\w$]+\??: [^=]*$|^\w+ = (\w+\.)?(TypeVar|ParamSpec)\(/;

/**
 * The code that a quick model is shown first: the suspects that come near the best one, as far as they fit a short prompt.
 * Short functions that are like the best one follow, as no test may reach their share of the fault.
 */
export function openingOf(suspects: readonly Suspect[], failure: string): Place[] {
  const leastScore = leastShare * (suspects[0]?.score ?? 0);
  const chosen: Place[] = [];
  let chars = 0;
  for (const [rank, suspect] of suspects.entries()) {
    const { file, definition, score } = suspect;
    if (score < leastScore || chosen.length >= mostPlaces) break;
    if (isAmong(chosen, suspect)) continue;
    if (rank > 0 && definition.kind === 'statement' && onlyAType.test(sourceOf(file, definition))) continue;
    const size = sizeOf(suspect);
    if (rank > 0 && chars + size > (rank < room.leaders ? room.ofLeaders : room.usual)) continue;
    chosen.push({ file, definition });
    chars += size;
  }
  let left = room.ofCopies;
  for (const copy of chosen.slice(0, 1).flatMap((best) => functionsLike(best, failure))) {
    if (isAmong(chosen, copy) || sizeOf(copy) > left) continue;
    chosen.push(copy);
    left -= sizeOf(copy);
  }
  return chosen;
}

function isAmong(places: readonly Place[], { file, definition }: Place): boolean {
  return places.some((place) => place.file === file && isInside(definition, place.definition));
}

function sizeOf(place: Place): number {
  return withShortDocs(place).code.length + headingChars;
}
