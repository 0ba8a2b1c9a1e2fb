import { fenced } from '../../src/fix/reply/code-blocks.js';
import { readBindings } from '../../src/patch/bindings.js';
import { fenceNameOf, languageOf, type Language } from '../../src/patch/languages.js';
import { isInside, outline, type Definition } from '../../src/patch/outline.js';
import { withTree } from '../../src/patch/syntax.js';
import { changedFiles, textAt } from '../commits/lay-out.js';
import { startAnswering } from '../talk.js';
import { isTest } from './lay-out.js';

/** A definition that the commit adds or changes. */
interface Written extends Definition {
  text: string;
  /** If the parent has it: the text by which a prompt shows it. A function may be shown without its documentation. */
  old?: string;
}

/** A source file that the commit adds or changes. */
interface Source {
  path: string;
  text: string;
  isNew: boolean;
  written: Written[];
  imports: { name: string; statement: string; isNew: boolean }[];
}

/** What a prompt shows or asks for: a line `path:` or `path (Symbol):`, and the code block under it. */
interface Request {
  path: string;
  symbol?: string;
  code: string;
}

const request = /^([\w./-]+\.\w+)(?: \((.+)\))?:\n(`{3,}).*\n([^]*?)\n\3$/gm;
/** It stands where code is missing, and names that code. */
const loneComment = /^(#|\/\/).*$/;

/** A model that gives the authors' code for what a prompt shows or asks for, and knows nothing else. */
export async function startAuthorsModel(clone: string, commit: string) {
  const sources: Source[] = [];
  for (const file of changedFiles(clone, commit)) {
    const language = languageOf(file);
    if (language && !isTest(file)) sources.push(await readSource(clone, commit, file, language));
  }
  const model = { name: 'authors', contextLength: 8192 };
  const { host, talk, close } = await startAnswering(model, (prompt) => answer(sources, prompt));
  return { flags: { model: model.name, host }, talk, close };
}

function answer(sources: Source[], prompt: string): string {
  const requests = [...prompt.matchAll(request)].map(([, path, symbol, , code]): Request => ({ path, symbol, code }));
  const blocks = [...new Set(requests.map(({ path }) => path))].flatMap((path) => {
    const own = requests.filter((one) => one.path === path);
    return sources.flatMap((source) => blocksFrom(source, path, own));
  });
  return blocks.join('\n\n') || 'I see nothing to change in this code.';
}

/** What one of the authors' files has for the requests about `path`. New code may be asked for in another file than theirs. */
function blocksFrom(source: Source, path: string, requests: Request[]): string[] {
  const block = (code: string, symbol?: string): string =>
    `${path}${symbol ? ` (${symbol})` : ''}:\n${fenced(code, fenceNameOf(path))}`;
  const isHere = source.path === path;
  // A declaration in the typings is no answer for a file of JavaScript.
  if (fenceNameOf(source.path) !== fenceNameOf(path)) return [];
  const asked = source.written.filter((one) =>
    requests.some((request) => (one.old === undefined ? asksFor(request, one) : isHere && shows(request, one))),
  );
  const wantsFile = requests.some(({ symbol, code }) => !symbol && loneComment.test(code));
  if (source.isNew && wantsFile && (isHere || asked.length > 0)) return [block(source.text.trimEnd())];

  const given = withHelpers(asked, source.written);
  const code = given.map(({ text }) => text).join('\n');
  const imports = source.imports.filter(({ name, isNew }) => (isNew || !isHere) && mentions(code, name));
  const statements = [...new Set(imports.map(({ statement }) => statement))];
  return [
    ...(statements.length > 0 ? [block(statements.join('\n'))] : []),
    ...given.map(({ text, name, symbol }) => block(text, symbol === name ? undefined : symbol)),
  ];
}

function asksFor({ symbol, code }: Request, one: Written): boolean {
  if (symbol) return symbol === one.symbol;
  return !one.parent && loneComment.test(code) && mentions(code, one.symbol);
}

function shows({ symbol, code }: Request, one: Written): boolean {
  return (!symbol || symbol === one.symbol) && one.old !== undefined && code.includes(one.old);
}

/** With the new definitions of the same file that they use, and the methods of a new type. Outermost only. */
function withHelpers(asked: Written[], written: Written[]): Written[] {
  const given = new Set(asked);
  for (const user of given)
    for (const one of written) {
      const isNamed = mentions(user.text, one.name) && !written.some((owner) => isMemberOfNew(one, owner));
      if (one.old === undefined && (isNamed || isMemberOfNew(one, user))) given.add(one);
    }
  return written.filter((one) => given.has(one) && ![...given].some((other) => other !== one && isInside(one, other)));
}

function isMemberOfNew(one: Written, owner: Written): boolean {
  return owner.old === undefined && one.symbol.startsWith(`${owner.symbol}.`);
}

function mentions(text: string, name: string): boolean {
  return name !== '' && text.split(/[^\w$]+/).includes(name);
}

async function readSource(clone: string, commit: string, path: string, language: Language): Promise<Source> {
  const [before, text] = [textAt(clone, `${commit}^`, path), textAt(clone, commit, path)];
  const [olds, news] = [await outline(path, before), await outline(path, text)];
  const textOf = (whole: string, { start, end }: Definition): string =>
    whole.slice(whole.lastIndexOf('\n', start) + 1, end);
  const [oldTexts, newTexts] = [olds.map((one) => textOf(before, one)), news.map((one) => textOf(text, one))];

  // Overloads share a symbol, so a definition's old text is the first of that symbol that the commit does not keep.
  const gone = olds.filter((_, index) => !newTexts.includes(oldTexts[index]));
  const written = news.flatMap((one, index): Written[] => {
    if (one.kind === 'import' || oldTexts.includes(newTexts[index])) return [];
    const at = gone.findIndex(({ symbol, kind }) => symbol === one.symbol && kind === one.kind);
    const [old] = at < 0 ? [] : gone.splice(at, 1);
    const shown = old && before.slice(old.coreStart, old.kind === 'function' ? old.bodyStart : old.end);
    return [{ ...one, text: newTexts[index], old: shown?.trim() }];
  });

  const bindingsIn = (code: string) => withTree(language, code, (root) => readBindings(root, code, language));
  const oldKeys = (await bindingsIn(before)).map(({ key }) => key);
  const imports = (await bindingsIn(text)).map(({ name, key, statement, start, end }) => ({
    name,
    // Go refuses an import that is not used, and so one of a list goes alone.
    statement:
      language.family === 'go' ? `import ${text.slice(start, end)}` : text.slice(statement.start, statement.end),
    isNew: !oldKeys.includes(key),
  }));
  return { path, text, isNew: before === '', written, imports };
}
