import { codeLines } from './code-lines.js';
import { languageOf } from './languages.js';
import { codeOf } from './line-edit.js';
import { outline, type Definition } from './outline.js';

/** Modules of the standard library that a small edit often starts to use. */
const standardModules: Record<string, string[]> = {
  python: ['math', 're', 'itertools', 'functools', 'collections', 'string', 'json', 'operator', 'heapq', 'bisect'],
  go: ['fmt', 'math', 'sort', 'strings', 'strconv', 'errors', 'bytes', 'regexp', 'unicode', 'slices', 'time'],
};

/** Adds an import statement, unless the file has it. One that binds all the names of an old one takes its place. */
export async function addImport(path: string, text: string, statement: string): Promise<string> {
  const imports = await importsOf(path, text);
  if (languageOf(path)?.family === 'go') {
    for (const spec of statement.startsWith('import')
      ? (statement.match(/(?:\b(?!import\b)\w+ )?"[^"]+"/g) ?? [])
      : []) {
      text = await addGoImport(path, text, spec);
    }
    return text;
  }
  const [wanted, names] = [wordsOf(statement), boundWords(statement)];
  const held = imports.map((old) => {
    const source = text.slice(old.start, old.end);
    return { old, words: wordsOf(source), bound: boundWords(source) };
  });
  if (held.some(({ words, bound }) => holdsAll(words, wanted) && holdsAll(bound, names))) return text;
  const outdone = held.find(({ bound }) => bound.length > 0 && holdsAll(names, bound))?.old;
  if (outdone) return text.slice(0, outdone.start) + statement + text.slice(outdone.end);
  return insertAfter(text, imports.at(-1) ?? (await preambleOf(path, text)), statement);
}

/** Imports the standard modules that an edit starts to use, and in Go drops those that it stops using. */
export async function mendImports(path: string, oldText: string, text: string): Promise<string> {
  const family = languageOf(path)?.family ?? '';
  const uses = (source: string, name: string): boolean => new RegExp(`(?<![\\w.])${name}\\.[A-Za-z_]`).test(source);
  for (const name of standardModules[family] ?? []) {
    if (!uses(text, name) || new RegExp(`\\bimport .*\\b${name}\\b|"${name}"`).test(text)) continue;
    const code = await codeWithoutStrings(path, text);
    if (!uses(code, name) || new RegExp(`(?<![\\w.])${name}\\b(?!\\.)`).test(code)) continue;
    text = await addImport(path, text, family === 'go' ? `import "${name}"` : `import ${name}`);
  }
  if (family !== 'go') return text;
  const [oldCode, code] = [await codeWithoutStrings(path, oldText), await codeWithoutStrings(path, text)];
  const importsEnd = (await importsOf(path, text)).at(-1)?.end ?? 0;
  return text.replace(/^[ \t]*(?:import )?"(?:[^"\n]*\/)?(\w+)"\n/gm, (line, name: string, offset: number) => {
    const abandoned = offset < importsEnd && !uses(code, name) && (uses(oldCode, name) || !oldText.includes(line));
    return abandoned ? '' : line;
  });
}

async function addGoImport(path: string, text: string, spec: string): Promise<string> {
  const imports = await importsOf(path, text);
  if (imports.some((old) => text.slice(old.start, old.end).includes(spec.slice(spec.indexOf('"'))))) return text;
  const group = imports.find((old) => /^import \(\n/.test(text.slice(old.start, old.end)));
  if (!group) return insertAfter(text, imports.at(-1), `${imports.length > 1 ? '' : '\n'}import ${spec}`);
  const lines = text.slice(group.start, group.end).split('\n');
  const row = lines.findIndex((line, index) => index > 0 && !(line.trim().startsWith('"') && line.trim() < spec));
  lines.splice(row, 0, (/^\s+/.exec(lines[1] ?? '')?.[0] ?? '\t') + spec);
  return text.slice(0, group.start) + lines.join('\n') + text.slice(group.end);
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
  return codeOf(await codeLines(path, text, 0, Infinity), { strings: false });
}

function wordsOf(statement: string): string[] {
  return statement.match(/[\w$./@-]+/g) ?? [];
}

function holdsAll(words: string[], others: string[]): boolean {
  return others.every((word) => words.includes(word));
}

/** The names that an import brings in. */
function boundWords(statement: string): string[] {
  const names =
    statement
      .replace(/(\w+)::\{([^{}]*)\bself\b/, '{$2$1')
      .replace(/^from \S+|['"][^'"]*['"]|[\w:]*::|[\w$.]+\s+as\s|[\w$]+:\s/g, '')
      .match(/[\w$]+/g) ?? [];
  return names.filter((name) => !/^(import|from|as|const|let|var|require|use|pub|type|static)$/.test(name));
}
