import { descendants, withTree, type SyntaxNode } from '../../patch/syntax.js';
import { codeOfVue, grammarOf, isVueFile } from '../../patch/vue.js';
import { checkers } from '../../runners/ecosystems.js';
import type { Failure } from '../failure.js';

/** Says what a node does that quiets a checker, if anything. */
type Reader = (node: SyntaxNode) => string | false | undefined;

const silencer =
  /@ts-(?:ignore|expect-error|nocheck)|@vue-(?:ignore|expect-error|skip)|\b(?:type|pyright): *ignore|# *(?:mypy|pyright): *[\w-]+|\bnolint\b|\bno_type_check\b|\/\/ ?(?:go:build|\+build) .*/g;
const docCast = /@type *\{[^}]*\} *\*\/ *\(|@(?:type|param|returns?) *\{(?:any|\*|\?)\}/g;

const cast = 'a cast';
const untyped = 'a parameter without a type';
const lacksType: Reader = (node) => !node.childForFieldName('type') && untyped;

const readers: Partial<Record<string, Record<string, Reader>>> = {
  javascript: {
    predefined_type: ({ text }) => text === 'any' && '`any`',
    as_expression: ({ text }) => !/\bas const$/.test(text) && cast,
    type_assertion: () => cast,
    non_null_expression: () => 'a non-null `!`',
    variable_declarator: ({ text }) => /^[\w$]+!:/.test(text) && 'a non-null `!`',
    public_field_definition: ({ text }) => /^[\w$# ]+!:/.test(text) && 'a non-null `!`',
    ambient_declaration: () => 'a `declare`',
    required_parameter: (node) =>
      /_(declaration|definition)$/.test(node.parent?.parent?.type ?? '') &&
      !node.childForFieldName('value') &&
      lacksType(node),
  },
  python: {
    identifier: ({ text, parent }) => text === 'Any' && !/import|dotted_name/.test(parent?.type ?? '') && '`Any`',
    call: (node) => /^((typing\w*|t)\.)?cast$/.test(node.childForFieldName('function')?.text ?? '') && cast,
  },
  go: {
    type_identifier: ({ text, parent }) => text === 'any' && parent?.type !== 'type_constraint' && '`any`',
    interface_type: ({ namedChildCount }) => namedChildCount === 0 && '`interface{}`',
    type_assertion_expression: () => cast,
    selector_expression: ({ text }) => text === 'unsafe.Pointer' && cast,
  },
};

/** Whether a checker is among what is red, be it a step of its own or hidden in a command. */
export function holdTypeErrors(failures: readonly Failure[]): boolean {
  const named = checkers.filter(({ isAnonymous }) => !isAnonymous);
  return failures.some(({ checker, text }) => checker ?? named.some((one) => one.read(text).length > 0));
}

/** What `text` has more of than `old` that would quiet a checker and mend nothing, as the object of "It adds". */
export async function addedEvasion(path: string, old: string, text: string): Promise<string | undefined> {
  const before = await evasionsIn(path, old);
  for (const evasion of await evasionsIn(path, text)) {
    if (!before.includes(evasion)) return evasion;
    before.splice(before.indexOf(evasion), 1);
  }
  return (await typedCountOf(path, text)) < (await typedCountOf(path, old)) ? 'code without its types' : undefined;
}

async function evasionsIn(path: string, text: string): Promise<string[]> {
  const marks = [
    ...(text.match(silencer) ?? []).map((mark) => `\`${mark}\``),
    ...(text.match(docCast) ?? []).map(() => cast),
  ];
  const language = grammarOf(path);
  const own = language && readers[language.family];
  if (!language || !own) return marks;
  const code = await withTree(language, isVueFile(path) ? codeOfVue(text) : text, (root) =>
    descendants(root, Object.keys(own)).flatMap((node) => own[node.type]?.(node) || []),
  );
  return [...marks, ...code];
}

/** mypy does not look into a function that has no types, nor vue-tsc into a script that is not TypeScript. */
async function typedCountOf(path: string, text: string): Promise<number> {
  const language = grammarOf(path);
  if (isVueFile(path)) return text.match(/<script[^>]* lang=["']ts/g)?.length ?? 0;
  if (language?.family !== 'python') return 0;
  return withTree(language, text, (root) => {
    const returns = descendants(root, ['function_definition']).filter((one) => one.childForFieldName('return_type'));
    return returns.length + descendants(root, ['typed_parameter', 'typed_default_parameter']).length;
  });
}
