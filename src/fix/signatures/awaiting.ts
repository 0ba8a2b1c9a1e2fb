import type { Splice } from '../../patch/splices.js';
import { awaiting, isTakenAsPromise, madeAsync } from '../diagnose/errors/names/awaits.js';
import {
  around,
  child,
  isAsync,
  isClass,
  isConstructor,
  isFunction,
  titleOf,
  type Node,
} from '../diagnose/errors/names/tree.js';
import type { Rewriting } from './arguments.js';
import type { CallSite } from './call-sites.js';
import type { Edit } from './edits.js';

export interface Awaiting extends Rewriting {
  /** The caller, where it has to become async too. */
  caller?: Node;
}

/** They wait for the function that they are given. `map` and `filter` do not. */
const waitsForCallback = /^(t\.)?(it|test|(before|after)(Each|All)?|onMounted)\b/;

/** What the call of a function that has become async needs. Nothing, where its caller cannot wait. */
export function awaitCall({ source, call }: CallSite): Awaiting | undefined {
  const { family, path, text } = source;
  const caller = around(call, isFunction);
  const wrapped = (before: string, after: string): Edit[] => [{ ...call, pieces: [before, call, after] }];
  if (family === 'rust') {
    if (text.startsWith('.await', call.end)) return { edits: [], imports: [] };
    return caller && isAsync(caller) ? { edits: wrapped('', '.await'), imports: [] } : undefined;
  }
  // What a plain function returned was its value, and its own callers take it for that.
  const isReturned = call.parent?.type === 'return_statement' || call.field === 'body';
  if (isTakenAsPromise(source, call) && !(isReturned && caller && !isAsync(caller))) return { edits: [], imports: [] };

  const [before, after] = awaiting(call).map((splice) => splice.text);
  const edits = wrapped(before ?? '', after ?? '');
  if (caller && isAsync(caller)) return { edits, imports: [] };
  // A runner may skip an async test, and Python has no `await` outside a function.
  if (family === 'python' && (!caller || /^(test|setUp|main$)/.test(titleOf(caller))))
    return { edits: wrapped('asyncio.run(', ')'), imports: ['import asyncio'] };
  // A component that awaits at its top draws nothing outside a Suspense.
  if (!caller) return !path.endsWith('.vue') && /^(import|export) /m.test(text) ? { edits, imports: [] } : undefined;
  if (!canBeAsync(caller)) return undefined;
  return { edits: [...edits, ...madeAsync(call).map(editOf), ...promisedType(caller, family)], imports: [], caller };
}

function canBeAsync(node: Node): boolean {
  const isProperty =
    /^((static )?[gs]et |function\s*\*|\*)/.test(node.text) || /^@\w*property/.test(node.parent?.text ?? '');
  if (
    isCalledByFramework(node) ||
    isProperty ||
    isConstructor(node) ||
    node.type === 'lambda' ||
    /^__\w+__$/.test(titleOf(node))
  )
    return false;
  return titleOf(node) !== '' || waitsForCallback.test(child(node.parent?.parent, 'function')?.text ?? '');
}

/** A framework would not wait for it: it is decorated, may override a method, or is an option of an object. */
function isCalledByFramework(node: Node): boolean {
  const { parent } = node;
  const owner = around(node, isClass);
  const derives = owner?.children.some(
    ({ type, field }) => field.startsWith('superclass') || type === 'class_heritage',
  );
  const isDecorated = parent?.type === 'decorated_definition' || node.children.some(({ type }) => type === 'decorator');
  return titleOf(node) !== '' && (isDecorated || derives === true || /^(object|pair)$/.test(parent?.type ?? ''));
}

function promisedType(node: Node, family: string): Edit[] {
  const type = family === 'javascript' ? child(node, 'return_type')?.children[0] : undefined;
  return type && !type.text.startsWith('Promise<') ? [{ ...type, pieces: ['Promise<', type, '>'] }] : [];
}

function editOf({ start, end, text }: Splice): Edit {
  return { start, end, pieces: [text] };
}
