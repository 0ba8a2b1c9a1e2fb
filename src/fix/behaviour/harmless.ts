import type { Definition } from '../../patch/outline.js';
import { escapeRegExp } from '../../workspace/text.js';
import { functionIn, type Source } from './watched.js';

/** Modules of Python's standard library that only compute. */
const pureImport =
  /^(from|import) (math|re|string|itertools|functools|operator|collections(\.abc)?|typing|decimal|fractions|statistics|bisect|heapq|textwrap|unicodedata|datetime|enum|copy|json|__future__)( import [\w\s,()]+| as \w+)?$/;
/** What reaches outside with no import, or leaves a made-up value where a later call finds it. */
const ways =
  /\b(open|exec|eval|compile|import|__import__|require|getattr|globals?|nonlocal|globalThis|window|process|fetch|Function|WebSocket|XMLHttpRequest|Deno|Bun)\b/;
/** A variable, an empty container or an empty slot. A call could fill it for a later one, or set-up code with a connection. */
const store = /^(export )?(let|var)\b|=\s*(\[\]|\{\}|[\w. ]+\(\w*\));?$|\b(None|null|undefined)\b/;
const rebinding = /^\s*global .*/gm;
const cacheDecorator = /^\s*@.*(cache|memo)/im;
const writing = String.raw`\s*(\[.*\]\s*(\?\?|\|\|)?=(?!=)|\.(set|setdefault|add|append|push)\()`;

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
    .concat(source.text.match(rebinding)?.flatMap(wordsOf) ?? [])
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

/** Whether it keeps results outside itself, where one version would find those of another and give them as its own. */
export function remembers(source: Source, symbol: string): boolean {
  const found = functionIn(source, symbol);
  if (!found) return false;
  const [head, body] = [source.text.slice(found.start, found.coreStart), source.text.slice(found.bodyStart, found.end)];
  if (cacheDecorator.test(head) && body.includes(`${found.name}(`)) return true;
  const isWritten = (name: string): boolean => new RegExp(`(?<![\\w$.])${escapeRegExp(name)}${writing}`).test(body);
  return source.definitions.some(
    ({ kind, parent, name }) => kind === 'statement' && !parent && name && isWritten(name),
  );
}
