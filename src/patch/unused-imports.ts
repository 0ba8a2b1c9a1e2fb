import { escapeRegExp } from '../workspace/text.js';
import { readBindings, without, type Binding } from './bindings.js';
import { languageOf } from './languages.js';
import { spliced } from './splices.js';
import { withTree, type SyntaxNode } from './syntax.js';

/** The traits of Rust's standard library that code uses through their methods, without naming them. */
const standardTraits =
  /^(Write|Read|BufRead|Seek|FromStr|Hash|Hasher|Error|Borrow(Mut)?|Deref(Mut)?|Any|Try\w+|\w+Ext|Display|Debug|Add|Sub|Mul|Div|Neg|Not)$/;

/**
 * Takes out each import that `text` adds and does not use. `wanted` are the names that something outside the file needs
 * of it.
 */
export async function withoutUnusedImports(
  path: string,
  oldText: string,
  text: string,
  wanted: ReadonlySet<string>,
): Promise<string> {
  const language = languageOf(path);
  if (!language || text === oldText) return text;
  const old = await withTree(language, oldText, (root) => readBindings(root, oldText, language));
  const oldKeys = new Set(old.map(({ key }) => key));
  const oldCode = codeBeside(old, oldText);
  for (;;) {
    const now = text;
    const unused = await withTree(language, now, (root) => {
      const all = readBindings(root, now, language);
      const fresh = all.filter(({ key, isFixed }) => !oldKeys.has(key) && !isFixed);
      if (fresh.length === 0) return undefined;
      const code = codeBeside(all, now);
      // Where imports are the whole change, the tests tell whether one that binds no name has an effect.
      const isWholeChange = code.replace(/\s+/g, '') === oldCode.replace(/\s+/g, '');
      return fresh.find((binding) => {
        if (language.family === 'rust' && mayBeImplied(binding) && (isWholeChange || hasNewCall(oldCode, code)))
          return false;
        return binding.name ? !wanted.has(binding.name) && !isUsed(binding, root, now, all) : !isWholeChange;
      });
    });
    if (!unused) return withoutLoneBraces(oldText, text);
    text = without(text, unused);
    if (unused.removal.start === 0 && !oldText.startsWith('\n')) text = text.replace(/^\n+/, '');
  }
}

/** Rust writes a list of one without its braces. */
function withoutLoneBraces(oldText: string, text: string): string {
  return text.replace(/^use .*::\{(?!self\})\w+\};$/gm, (line) =>
    oldText.includes(line) ? line : line.replace(/[{}]/g, ''),
  );
}

/** A mention in a comment, a message or another import, or after a dot, is no use. */
function isUsed({ name }: Binding, root: SyntaxNode, text: string, all: Binding[]): boolean {
  const mentions = text.matchAll(new RegExp(`(?<![\\w$]|[^.]\\.)${escapeRegExp(name)}(?![\\w$])`, 'g'));
  for (const { index } of mentions) {
    if (all.some(({ statement }) => statement.start <= index && index < statement.end)) continue;
    const node = root.descendantForIndex(index, index + 1);
    if (node?.type === 'string_content' ? namesCode(node, text[index - 1]) : node && isReference(node)) return true;
  }
  return false;
}

function isReference(node: SyntaxNode): boolean {
  const { parent, type } = node;
  const isLabel = parent?.type === 'keyword_argument' && parent.childForFieldName('name')?.equals(node);
  return !isLabel && /^((type_|package_|shorthand_property_)?identifier)$/.test(type);
}

/** Python names code in `__all__` and in a quoted type, and Rust in a format string. */
function namesCode(content: SyntaxNode, before: string | undefined): boolean {
  const holder = content.parent?.parent;
  if (content.parent?.type === 'string_literal') return before === '{';
  return holder?.type === 'type' || /^__all__\b/.test(holder?.parent?.text ?? '');
}

/** A trait, or what a wildcard brings in, is used without its name. */
function mayBeImplied({ name, key }: Binding): boolean {
  return name === '' || (/^ ?(std|core|alloc)::/.test(key) ? standardTraits.test(name) : /^[A-Z][a-z]/.test(name));
}

function hasNewCall(oldCode: string, code: string): boolean {
  const known = new Set(oldCode.match(/\w+/g));
  return (code.match(/\b\w+(?=!?\(|::<)|\b[A-Z]\w*/g) ?? []).some((name) => !known.has(name));
}

function codeBeside(bindings: Binding[], text: string): string {
  const cuts = new Map(bindings.map(({ statement }) => [statement.start, { ...statement, text: '' }]));
  return spliced(text, [...cuts.values()]);
}
