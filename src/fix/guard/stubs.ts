import { codeLines, type Token } from '../../patch/code-lines.js';
import { outline, type Definition } from '../../patch/outline.js';
import type { Codebase } from '../codebase.js';
import { symbolOf, type Missing } from '../missing/missing.js';
import { isTelling } from '../review/literals.js';
import { identifiersOf } from '../words.js';

/** All that it takes to give a fixed answer, or to pick one by comparing. */
const plumbing =
  /^(return|if|elif|else|match|switch|case|default|and|or|_|true|false|nil|null|none|some|ok|string|from|into|to_string|equals|get|===?|=>|->|&&|\|\||[-(){}[\],:;?.])$/i;
const constructors = /^(__init__|constructor|new)$/;

/** The first of the missing things that a file's new text defines only so far as to give the tests their own values back. */
export async function findStub(
  path: string,
  text: string,
  missing: readonly Missing[],
  codebase: Codebase,
): Promise<string | undefined> {
  const named = missing.filter(({ name }) => name && text.includes(name));
  const definitions = named.length > 0 ? await outline(path, text) : [];
  for (const one of named) {
    const functions = definitions.filter(
      ({ kind, name, symbol, parent }) =>
        kind === 'function' &&
        !constructors.test(name) &&
        name !== parent?.name &&
        [symbol, parent?.symbol].includes(symbolOf(one)),
    );
    const tests = await Promise.all([...new Set(one.uses.map((use) => use.path))].map((file) => codebase.text(file)));
    const verdicts = await Promise.all(functions.map((definition) => isStub(path, text, definition, tests.join('\n'))));
    if (functions.length > 0 && verdicts.every(Boolean)) return symbolOf(one);
  }
  return undefined;
}

async function isStub(path: string, text: string, definition: Definition, tests: string): Promise<boolean> {
  const { name, symbol, coreStart, bodyStart, startRow, endRow } = definition;
  const head = text.slice(coreStart, bodyStart);
  const list = /\(([^]*?)\)/.exec(head.slice(head.indexOf(name)))?.[1] ?? head.slice(head.indexOf('=') + 1);
  const parameters = identifiersOf(list.replace(/&?(mut )?\b(self|cls)\b/, ''));
  const bodyRow = text.slice(0, bodyStart).split('\n').length - 1;
  const bodyColumn = bodyStart - text.lastIndexOf('\n', bodyStart - 1) - 1;
  const tokens = (await codeLines(path, text, startRow, endRow)).flatMap(({ row, tokens }) =>
    tokens.filter(({ column }) => row > bodyRow || (row === bodyRow && column >= bodyColumn)),
  );
  const literals = tokens.filter(({ kind }) => kind === 'number' || kind === 'string');
  const hasAnswer = literals.length > 0 || tokens.some((token) => /^(true|false)$/i.test(token.text));
  const isOnlyPlumbing = tokens.every(
    (token, at) =>
      literals.includes(token) || (parameters.has(token.text) ? isCompared(tokens, at) : plumbing.test(token.text)),
  );
  const isTheTests = ({ text: literal }: Token): boolean =>
    !isTelling(literal.replaceAll("'", '"')) || tests.includes(literal.trim().replace(/^['"`]|['"`]$/g, ''));
  // With nothing to go by, a function is a constant by nature, and so is a method that gives a name or a label.
  const isConstant = parameters.size === 0 && (symbol === name || literals.some(({ kind }) => kind === 'string'));
  return hasAnswer && isOnlyPlumbing && !isConstant && literals.every(isTheTests);
}

/** Whether a parameter only picks an answer, and is no part of it, as it is in `return n == 0`. */
function isCompared(tokens: Token[], at: number): boolean {
  const words = tokens.map(({ text }) => text);
  const [before, after] = [words.slice(0, at).join(' '), words.slice(at + 1).join(' ')];
  const isKey = /(\b(match|switch)( \()?|\} \[|\} \. get \()$/.test(before);
  const picks = /\b(if|elif)\b(?!.*\breturn\b)/.test(before) || after.includes('?');
  return isKey || (picks && /^(===?|\. equals) /.test(after));
}
