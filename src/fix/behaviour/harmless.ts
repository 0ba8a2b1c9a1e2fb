import type { Definition } from '../../patch/outline.js';
import { functionIn, type Source } from './watched.js';

/** Modules of Python's standard library that only compute. */
const pureImport =
  /^(from|import) (math|re|string|itertools|functools|operator|collections(\.abc)?|typing|decimal|fractions|statistics|bisect|heapq|textwrap|unicodedata|datetime|enum|copy|json|__future__)( import [\w\s,()]+| as \w+)?$/;
/** What reaches outside with no import, or leaves a made-up value where a later call finds it. */
const ways =
  /\b(open|exec|eval|compile|import|__import__|require|getattr|globals?|nonlocal|globalThis|window|process|fetch|Function|WebSocket|XMLHttpRequest|Deno|Bun)\b/;
/** A variable or an empty container, which a call could fill for a later one. */
const store = /^(export )?(let|var)\b|=\s*(\[\]|\{\}|[\w. ]+\(\w*\));?$/;

/**
 * For where no wall holds a made-up input: whether the function, and all of its file that it names, can only compute.
 * It goes by words, and takes whatever is imported as able to do anything, so it errs towards a no.
 */
export function onlyComputes(source: Source, symbol: string): boolean {
  const textOf = ({ start, end }: Definition): string => source.text.slice(start, end);
  const wordsOf = (text: string): string[] => text.match(/[\w$]+/g) ?? [];
  const isFunction = ({ kind }: Definition): boolean => kind === 'function' || kind === 'class';
  const start = functionIn(source, symbol);
  if (!start || /^\s*from \S+ import \*/m.test(source.text)) return false;
  // A statement can bind any of its words: an import under a condition, a table, a client.
  const foreign = source.definitions
    .filter((one) => !isFunction(one) && !pureImport.test(textOf(one)))
    .flatMap((one) => (one.kind === 'import' || ways.test(textOf(one)) ? wordsOf(textOf(one)) : []))
    .filter((word) => !/^(const|let|var|from|as|if|else|try|except|return|default|type)$/.test(word));
  const reached = new Set([start]);
  // A set also visits what is added to it during the loop.
  for (const definition of reached) {
    const words = new Set(wordsOf(textOf(definition)));
    if (ways.test(textOf(definition)) || foreign.some((word) => words.has(word))) return false;
    if (definition.kind === 'statement' && store.test(textOf(definition))) return false;
    for (const other of source.definitions) if (words.has(other.name)) reached.add(other);
  }
  return true;
}
