import { isInside } from '../../../patch/outline.js';
import { sourceOf } from '../../codebase.js';
import type { Place } from '../../locate/suspect.js';
import { codeOf, identifiersOf, tokensOf } from '../../words.js';

/** A shorter line, such as `if err != nil {`, stands in any function. */
const leastTokens = 12;
/** A line that more functions have is the file's habit, and no copy. */
const mostBearers = 3;
/** A name that is not called, and is no member. */
const variable = /(?<![\w$.'"])[\p{L}_$][\w$]*(?![\w$]*\s*[('"])/gu;

/**
 * The other functions of its file that have one of its lines, whatever the variables are called. They may share its fault.
 * Those with a line whose calls `failure` names come first.
 */
export function functionsLike(place: Place, failure: string): Place[] {
  const { file, definition } = place;
  const others = file.definitions
    .filter((one) => one.kind === 'function' && !one.isTest && !isInside(one, definition) && !isInside(definition, one))
    .map((one) => ({ place: { file, definition: one }, shapes: shapesOf({ file, definition: one }) }));
  const said = identifiersOf(failure);
  const named = (shape: string): number =>
    [...identifiersOf(shape)].filter((name) => name !== '_' && said.has(name)).length;
  const bearers = [...shapesOf(place)]
    .sort((a, b) => named(b) - named(a))
    .map((shape) => others.filter(({ shapes }) => shapes.has(shape)));
  return [...new Set(bearers.filter(({ length }) => length <= mostBearers).flat())].map((one) => one.place);
}

function shapesOf({ file, definition }: Place): Set<string> {
  const body = codeOf(sourceOf(file, { ...definition, start: definition.bodyStart }), file.path);
  const lines = body.split('\n').map((line) => tokensOf(line.replace(variable, '_')));
  return new Set(lines.filter(({ length }) => length >= leastTokens).map((tokens) => tokens.join(' ')));
}
