import fs from 'node:fs';
import { languageOf, type Language } from '../../patch/languages.js';
import type { Definition } from '../../patch/outline.js';
import { insertion, spliced, type Splice } from '../../patch/splices.js';
import { descendants, namedChildren, withTree, type SyntaxNode } from '../../patch/syntax.js';
import { pythonStart } from '../../runners/python/canaries.js';
import { installedPath } from '../../workspace/installation.js';
import { disputedBounds, withConditionsMarked, type Marks } from './conditions.js';
import { examplesOf, type Example } from './examples.js';
import { functionIn, type Source } from './watched.js';

/** What runtime/probes/compare.py and compare.js are told. */
export interface Settings {
  /** The file that they write their lines in. */
  log: string;
  versions: number;
  /** Whether a call may hold more than plain data. An object can hold a connection. */
  takesObjects: boolean;
}

const limits = {
  /** Of the processor's time, for all the calls of one process. */
  ms: 1000,
  /** The tests' own calls of one function. Of those that the patch changes, and of the others, `varied` get neighbours. */
  seeds: 80,
  varied: 5,
  neighbours: 20,
  /** A difference has to show this many times more, which a toss of a coin seldom does. */
  repeats: 2,
  /** Of one value. Nobody would read a larger one. */
  characters: 1000,
  items: 200,
  depth: 3,
};

/** Of one function. They share the time of the made-up calls. */
const mostExamples = 10;

/** One version of a function, with its conditions marked. */
interface Copy {
  definition: Definition;
  name: string;
  parameters: string;
  body: string;
  /** From its `def`, `function` or parameters on. */
  text: string;
  at: Record<'start' | 'parametersStart' | 'end', number>;
  isArrow: boolean;
  usesThis: boolean;
}

interface Dialect {
  /** Puts the copies, by their version's number, beside the first. */
  watch(id: number, copies: [Copy, ...(Copy | undefined)[]], text: string): Splice[];
  preamble(root: SyntaxNode, text: string, settings: string): Splice[];
  /** Matches a function that cannot be called again by itself. */
  unfit: RegExp;
  marks: Marks;
}

const functionTypes = [
  ...['function_definition', 'function_declaration', 'method_definition'],
  ...['arrow_function', 'function_expression'],
];

/**
 * The first of `sources`, in which each function of `ids` also holds its other versions, and compares them when a test
 * calls it. Nothing, if one of them cannot be.
 */
export async function instrument(
  path: string,
  sources: readonly [Source, ...Source[]],
  ids: ReadonlyMap<string, number>,
  settings: Settings,
): Promise<string | undefined> {
  const language = languageOf(path);
  const dialect = language && dialects[language.family];
  if (!language || !dialect) return undefined;
  const [{ text }] = sources;
  const splices: Splice[] = [];
  const examples: Record<number, Example[]> = {};
  const bounds: Record<number, number[]> = {};
  for (const [symbol, id] of ids) {
    const copies: (Copy | undefined)[] = [];
    for (const source of sources) copies.push(await copyOf(language, source, symbol, dialect.marks));
    const [first, ...others] = copies;
    if (!first || copies.some((copy) => !copy || dialect.unfit.test(copy.text))) return undefined;
    examples[id] = examplesOf(text, first.definition).slice(0, mostExamples);
    bounds[id] = disputedBounds(copies.map((copy) => copy?.body ?? ''));
    const differing = others.map((copy) => (copy?.text === first.text ? undefined : copy));
    splices.push(...dialect.watch(id, [first, ...differing], text));
  }
  const told = JSON.stringify({ ...settings, limits, examples, bounds });
  return spliced(text, [...(await withTree(language, text, (root) => dialect.preamble(root, text, told))), ...splices]);
}

async function copyOf(language: Language, source: Source, symbol: string, marks: Marks): Promise<Copy | undefined> {
  const definition = functionIn(source, symbol);
  if (!definition) return undefined;
  return withTree(language, source.text, (root) => {
    const bodyOf = (node: SyntaxNode): SyntaxNode | null => node.childForFieldName('body');
    const node = descendants(root, functionTypes).find((one) => bodyOf(one)?.startIndex === definition.bodyStart);
    const parameters = node?.childForFieldName('parameters') ?? node?.childForFieldName('parameter');
    const body = node && bodyOf(node);
    if (!node || !parameters || !body) return undefined;
    const marked = withConditionsMarked(body, marks);
    return {
      definition,
      name: definition.name,
      parameters: parameters.type === 'identifier' ? `(${parameters.text})` : parameters.text,
      body: body.type === 'statement_block' ? marked : `{ return (${marked}); }`,
      text:
        source.text.slice(node.startIndex, body.startIndex) + marked + source.text.slice(body.endIndex, node.endIndex),
      at: { start: node.startIndex, parametersStart: parameters.startIndex, end: node.endIndex },
      isArrow: node.type === 'arrow_function',
      usesThis: descendants(node, ['this']).length > 0,
    };
  });
}

const dialects: Partial<Record<Language['family'], Dialect>> = {
  python: {
    unfit: /^async\b/,
    marks: (code) => [`(_closed_loop_saw(${code}, (`, ')))'],
    watch(id, [first, ...others], text) {
      const indent = text.slice(text.lastIndexOf('\n', first.at.start - 1) + 1, first.at.start);
      const copies = others.flatMap((copy, index) => {
        const renamed = copy?.text.replace(/^def\s+[^\s([]+/, 'def _closed_loop_copy');
        return renamed ? `@_closed_loop_version(${id}, ${index + 1})\n${indent}${renamed}\n${indent}` : [];
      });
      const watched = `@_closed_loop_watch(${id}, ${JSON.stringify(first.name)})\n${indent}${first.text}`;
      return [
        insertion(first.definition.start, copies.join('')),
        { start: first.at.start, end: first.at.end, text: watched },
      ];
    },
    preamble(root, _text, settings) {
      const lines = [
        `_closed_loop_compare = {"SETTINGS": __import__("json").loads(${JSON.stringify(settings)})}`,
        `exec(${JSON.stringify(helper('py'))}, _closed_loop_compare)`,
        ...['watch', 'version', 'saw'].map((name) => `_closed_loop_${name} = _closed_loop_compare["${name}"]`),
      ];
      return [insertion(pythonStart(root), `\n${lines.join('\n')}\n`)];
    },
  },
  javascript: {
    // A copy of an object has no private fields, and a plain function no `super`.
    unfit: /^(\w+\s+)*(async\b|\*|[gs]et\s+[\w$]|constructor\b)|\bsuper\b|\.#|\bnew\.target\b/,
    // A bracket at the start of a line would go on from the line before.
    marks: (code) => [` closedLoopSaw(${code}, (`, '))'],
    watch(id, copies) {
      const [{ name, at, isArrow }] = copies;
      const versions = copies.map((copy) => (copy ? `function ${copy.parameters} ${copy.body}` : 'undefined'));
      const receiver = copies.some((copy) => copy?.usesThis) ? 'this' : 'undefined';
      const call = `closedLoopWatch(${id}, ${JSON.stringify(name)}, [${versions.join(', ')}], ${receiver}, closedLoopArgs)`;
      const text = `(...closedLoopArgs) ${isArrow ? '=> ' : ''}{ return ${call}; }`;
      return [{ start: at.parametersStart, end: at.end, text }];
    },
    preamble(root, text, settings) {
      const start = namedChildren(root).find(({ type }) => type !== 'hash_bang_line')?.startIndex ?? 0;
      const told = `function closedLoopCompareSettings() { return ${settings}; }`;
      return [insertion(start, '// @ts-nocheck\n'), insertion(text.length, `\n${helper('js')}${told}\n`)];
    },
  },
};

function helper(extension: string): string {
  return fs.readFileSync(installedPath('runtime', 'probes', `compare.${extension}`), 'utf8');
}
