import { nextItem, readBindings, without, type Binding } from './bindings.js';
import { codeLines } from './code-lines.js';
import { standardClassPackage } from './java-classes.js';
import { languageOf, type Language } from './languages.js';
import { plainCode } from './line-edit.js';
import { spanningHunk } from './line-hunks.js';
import { outline, type Definition } from './outline.js';
import { withTree } from './syntax.js';

/** Modules of the standard library that a small edit often starts to use. */
const standardModules: Record<string, string[]> = {
  python: ['math', 're', 'itertools', 'functools', 'collections', 'string', 'json', 'operator', 'heapq', 'bisect'],
  go: ['fmt', 'math', 'sort', 'strings', 'strconv', 'errors', 'bytes', 'regexp', 'unicode', 'slices', 'time'],
};

/**
 * Adds what an import statement brings in, to a list of the same module where there is one. A name that the file has
 * keeps its meaning, unless `mayChange` allows it for the statement that imports it.
 */
export async function addImport(
  path: string,
  text: string,
  statement: string,
  mayChange: (statement: string) => boolean = () => false,
): Promise<string> {
  const language = languageOf(path);
  if (!language) return text;
  const own = new Set((await outline(path, text)).flatMap(({ name, parent }) => (name && !parent ? name : [])));
  for (;;) {
    const [held, fresh] = [await bindingsOf(language, text), await bindingsOf(language, statement)];
    const rivalOf = ({ name, key }: Binding): Binding | undefined =>
      held.find((old) => old.key === key || (name !== '' && old.name === name));
    const taken = fresh.find((binding) => own.has(binding.name) || rivalOf(binding));
    if (!taken) return withBindings(path, text, held, statement, fresh);
    const rival = rivalOf(taken);
    if (rival && rival.key !== taken.key && mayChange(text.slice(rival.statement.start, rival.statement.end)))
      text = without(text, rival);
    else statement = without(statement, taken);
  }
}

/** Imports the standard modules that an edit starts to use, and in Go drops those that it stops using. */
export async function mendImports(path: string, oldText: string, text: string): Promise<string> {
  const family = languageOf(path)?.family ?? '';
  const uses = (source: string, name: string): boolean => new RegExp(`(?<![\\w.])${name}\\.[A-Za-z_]`).test(source);
  // A docstring elsewhere may name a module too, and to tell it from code takes long in a long file.
  const lines = text.split('\n');
  const { start, newEnd } = spanningHunk(oldText.split('\n'), lines);
  const edited = lines
    .slice(start, newEnd)
    .filter((line) => !/^\s*from \S+ import /.test(line))
    .join('\n');
  for (const name of standardModules[family] ?? []) {
    if (!uses(edited, name) || new RegExp(`\\bimport .*\\b${name}\\b|"${name}"`).test(text)) continue;
    const code = await codeWithoutStrings(path, text);
    if (!uses(code, name) || new RegExp(`(?<![\\w.])${name}\\b(?!\\.)`).test(code)) continue;
    text = await addImport(path, text, family === 'go' ? `import "${name}"` : `import ${name}`);
  }
  if (family === 'java') return importClasses(path, oldText, text, edited);
  if (family !== 'go') return text;
  const [oldCode, code] = [await codeWithoutStrings(path, oldText), await codeWithoutStrings(path, text)];
  const importsEnd = (await importsOf(path, text)).at(-1)?.end ?? 0;
  return text.replace(/^[ \t]*(?:import )?"(?:[^"\n]*\/)?(\w+)"\n/gm, (line, name: string, offset: number) => {
    const abandoned = offset < importsEnd && !uses(code, name) && (uses(oldCode, name) || !oldText.includes(line));
    return abandoned ? '' : line;
  });
}

/** A name that the file had before means what it meant, which may be a class of its own package. */
async function importClasses(path: string, oldText: string, text: string, edited: string): Promise<string> {
  for (const name of new Set(edited.match(/(?<![\w.])[A-Z]\w+/g))) {
    const home = standardClassPackage(name);
    if (!home || text.includes(`import ${home}.*;`)) continue;
    const use = new RegExp(`(?<![\\w.])${name}\\b`);
    const [oldCode, code] = [await codeWithoutStrings(path, oldText), await codeWithoutStrings(path, text)];
    const isDeclared = new RegExp(`\\b(class|interface|enum|record) ${name}\\b`).test(code);
    if (use.test(code) && !use.test(oldCode) && !isDeclared)
      text = await addImport(path, text, `import ${home}.${name};`);
  }
  return text;
}

async function withBindings(
  path: string,
  text: string,
  held: Binding[],
  statement: string,
  fresh: Binding[],
): Promise<string> {
  const list = fresh[0]?.list;
  if (fresh.length === 0) return text;
  if (languageOf(path)?.family === 'go') {
    for (const { start, end } of fresh) text = await addGoImport(path, text, statement.slice(start, end));
    return text;
  }
  if (languageOf(path)?.family === 'java') return addJavaImport(path, text, statement);
  const last = fresh.every((binding) => binding.list === list) && list && held.findLast((old) => old.list === list);
  if (!last) {
    const anchor = (await importsOf(path, text)).at(-1) ?? (await preambleOf(path, text));
    return insertAfter(text, anchor, statement);
  }
  const items = fresh.map(({ start, end }) => nextItem(text, last, statement.slice(start, end)));
  return text.slice(0, last.end) + items.join('') + text.slice(last.end);
}

async function bindingsOf(language: Language, text: string): Promise<Binding[]> {
  const all = await withTree(language, text, (root) => readBindings(root, text, language));
  return all.filter(({ isTopLevel }) => isTopLevel);
}

async function addGoImport(path: string, text: string, spec: string): Promise<string> {
  const imports = await importsOf(path, text);
  if (imports.some((old) => text.slice(old.start, old.end).includes(spec.slice(spec.indexOf('"'))))) return text;
  const group = imports.find((old) => /^import \(\n/.test(text.slice(old.start, old.end)));
  if (!group) return insertAfter(text, imports.at(-1), `${imports.length > 1 ? '' : '\n'}import ${spec}`);
  const lines = text.slice(group.start, group.end).split('\n');
  const pathOf = (line: string): string | undefined => /".*"/.exec(line)?.[0];
  const row = lines.findIndex((line, index) => index > 0 && !((pathOf(line) ?? '~') < (pathOf(spec) ?? '')));
  lines.splice(row, 0, (/^\s+/.exec(lines[1] ?? '')?.[0] ?? '\t') + spec);
  return text.slice(0, group.start) + lines.join('\n') + text.slice(group.end);
}

/** Among the imports of its kind, static or not, after the last that sorts before it. Style checks ask for that. */
async function addJavaImport(path: string, text: string, statement: string): Promise<string> {
  const all = (await importsOf(path, text)).map((one) => ({ ...one, code: text.slice(one.start, one.end) }));
  const imports = all.filter(({ code }) => code.startsWith('import'));
  const topOf = (code: string): string => code.replace(/\..*/s, '');
  const alike = imports.filter(({ code }) => topOf(code) === topOf(statement));
  const next = alike.find(({ code }) => code > statement);
  if (next) return `${text.slice(0, next.start)}${statement}\n${text.slice(next.start)}`;
  const anchor = alike.at(-1) ?? all.at(-1);
  return insertAfter(text, anchor, anchor && imports.length === 0 ? `\n${statement}` : statement);
}

async function importsOf(path: string, text: string): Promise<Definition[]> {
  return (await outline(path, text)).filter((definition) => definition.kind === 'import' && !definition.parent);
}

/** A docstring, a `use strict`, a `#!` line, or Rust's inner comments and attributes, which must stay first. */
async function preambleOf(path: string, text: string): Promise<{ end: number } | undefined> {
  const [first] = await outline(path, text);
  if (languageOf(path)?.family === 'rust') {
    const last = [...text.slice(0, first?.start).matchAll(/^(\/\/!.*|#!\[[^]*?\]$|\/\*![^]*?\*\/)/gm)].at(-1);
    return last && { end: last.index + last[0].length };
  }
  if (first && /^['"]/.test(text.slice(first.start))) return first;
  const header = /^(#.*\n)+/.exec(text)?.[0];
  return header ? { end: header.length - 1 } : undefined;
}

function insertAfter(text: string, anchor: { end: number } | undefined, statement: string): string {
  if (!anchor) return `${statement}\n${text.startsWith('\n') ? '' : '\n'}${text}`;
  const lineEnd = (text + '\n').indexOf('\n', anchor.end);
  return `${text.slice(0, lineEnd)}\n${statement}${text.slice(lineEnd)}`;
}

async function codeWithoutStrings(path: string, text: string): Promise<string> {
  return plainCode(await codeLines(path, text, 0, Infinity), { strings: false });
}
