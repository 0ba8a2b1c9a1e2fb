import { fenced } from './code-blocks.js';
import { searchAndReplace } from './edits.js';

/** Every agent's tools have their own names for these. */
const roles = {
  path: /path|^(target_?)?file(_?name)?$/i,
  before: /^(old|search|find|original|before)/i,
  after: /^(new|replace(?!_?all)|updated|after)/i,
  code: /content|code|text|source|diff|patch|input/i,
};
/** From the first bracket that opens JSON, to the last that closes one before the end of its block or tag. */
const json = /(?:\[\s*)?\{\s*"(?:(?!\n```|<\/tool_call>|\n\{)[^])*[}\]]/g;
const taggedCall = /<(function|invoke)[= ][^]*?<\/\1>/g;
const taggedArgument = /<parameter(?:=| name=")(\w+)"?>\n?([^]*?)\n?<\/parameter>/g;

/**
 * A model that was trained as an agent may call a tool that it was never offered. This gives what its calls would
 * write, as code blocks and as search and replace blocks. Nothing, if the reply has no such call.
 */
export function writtenByCalls(reply: string): string | undefined {
  const tagged = [...reply.matchAll(taggedCall)].map(([call]) =>
    Object.fromEntries([...call.matchAll(taggedArgument)].map(([, name, value]) => [name, value])),
  );
  const calls: unknown[] = tagged.length > 0 ? tagged : [...reply.matchAll(json)].map(([text]) => parse(text));
  return calls.flatMap((call) => blocksOf(call, '')).join('\n') || undefined;
}

function blocksOf(value: unknown, outerPath: string): string[] {
  if (typeof value !== 'object' || value === null) return [];
  const fields = Object.entries(value as Record<string, unknown>);
  const textFor = (role: RegExp): string | undefined =>
    fields.flatMap(([name, text]) => (role.test(name) && typeof text === 'string' ? text : []))[0];
  const path = textFor(roles.path) ?? outerPath;
  const [before, after] = [textFor(roles.before), textFor(roles.after)];
  if (before && after !== undefined) return [`${path}\n${searchAndReplace(before, after)}`];
  // OpenAI's format holds the arguments as JSON within a string.
  const inner = fields.flatMap(([name, one]) =>
    blocksOf(name === 'arguments' && typeof one === 'string' ? parse(one) : one, path),
  );
  const code = after ?? textFor(roles.code);
  if (inner.length > 0 || !code || !(path || code.includes('\n'))) return inner;
  return [`${path}\n${code.startsWith('```') ? code : fenced(code)}`];
}

/** Models leave real line ends in their strings. */
function parse(text: string): unknown {
  const escaped = text.replace(/"(?:[^"\\]|\\[^])*"/g, (string) =>
    string.replace(/\r?\n/g, '\\n').replaceAll('\t', '\\t'),
  );
  try {
    return JSON.parse(escaped);
  } catch {
    return undefined;
  }
}
