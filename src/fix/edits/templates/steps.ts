import { indentOf } from '../../../patch/code-lines.js';
import { namedChildren, type SyntaxNode } from '../../../patch/syntax.js';
import { escapeRegExp } from '../../../workspace/text.js';
import { identifiersOf } from '../../words.js';
import type { Scope, Template, Tweak } from './template.js';

/** Tweaks that add a forgotten statement, or move one across the end of a block. */
export const steps: Template[] = [addExit, addCount, repeatForIdle, moveOut, moveIn];

const costs = { exit: 2.6, count: 2.4, repeat: 2.4, moveOut: 2.6, moveIn: 3.2, next: 0.2 };

const block = /^(block|statement_block|statement_list)$/;
const loop = /^(for|while|do|loop)_/;
const exit = /^(return|break|continue|raise|throw|fallthrough)\b/;

/** A branch runs on where it was to leave. */
function addExit(node: SyntaxNode, scope: Scope): Tweak[] {
  const branch = ownerOf(node);
  const isCase = /case/.test(branch?.type ?? '');
  if (!branch || !(isCase || /^(if|else|elif|except|catch)_/.test(branch.type)) || !endsBlock(node)) return [];
  if (exit.test(node.text)) return [];
  const words = [...(isInLoop(node) ? ['continue', 'break'] : isCase ? ['break'] : []), 'return'];
  return words.map((word, index) => after(node, word + scope.statementEnd, costs.exit + costs.next * index, scope));
}

/** A counter that is set, and never moves. */
function addCount(node: SyntaxNode, scope: Scope): Tweak[] {
  if (!endsBlock(node) || exit.test(node.text) || !isInLoop(node)) return [];
  return scope.variablesBefore(node).flatMap((name) => {
    const own = `(?<![\\w.])${escapeRegExp(name)}`;
    const isCounter = new RegExp(`${own} :?= \\d`).test(scope.source);
    if (!isCounter || new RegExp(`${own} ?(\\+\\+|--|[-+]=)`).test(scope.source)) return [];
    return [after(node, scope.family === 'go' ? `${name}++` : `${name} += 1${scope.statementEnd}`, costs.count, scope)];
  });
}

/** What a statement does with one variable was to be done with another, which nothing uses: `self.b = b` after `self.a = a`. */
function repeatForIdle(node: SyntaxNode, scope: Scope): Tweak[] {
  if (!isStatement(node) || node.text.includes('\n') || exit.test(node.text)) return [];
  const variables = scope.variablesBefore(node);
  const used = variables.filter((name) => identifiersOf(node.text).has(name));
  const [own] = used;
  if (!own || used.length > 1) return [];
  const pattern = new RegExp(`(?<![\\p{L}\\d])${escapeRegExp(own)}(?![\\p{L}\\d_])`, 'gu');
  return variables
    .filter((name) => scope.uses.isIdle(name))
    .map((idle) =>
      after(
        node,
        node.text.replace(pattern, () => idle),
        costs.repeat,
        scope,
      ),
    );
}

/** Python's last statement of a block was to follow it. */
function moveOut(node: SyntaxNode, scope: Scope): Tweak[] {
  const [owner, before] = [ownerOf(node), node.previousNamedSibling];
  const isMovable = scope.family === 'python' && endsBlock(node) && /^(for|while|if|with)_/.test(owner?.type ?? '');
  if (!isMovable || !owner || !before || owner.endIndex !== node.endIndex) return [];
  return [indented(node, indentOf(scope.lineOf(owner)), costs.moveOut, scope)];
}

/** Python's statement after a block was to end it. */
function moveIn(node: SyntaxNode, scope: Scope): Tweak[] {
  const before = scope.family === 'python' && isStatement(node) ? node.previousNamedSibling : null;
  const body = before && /^(for|while|if|with)_/.test(before.type) ? before.lastNamedChild : null;
  const last = body && block.test(body.type) ? body.lastNamedChild : null;
  return last && !exit.test(last.text) ? [indented(node, indentOf(scope.lineOf(last)), costs.moveIn, scope)] : [];
}

function indented(node: SyntaxNode, indent: string, cost: number, scope: Scope): Tweak {
  const own = indentOf(scope.lineOf(node));
  return {
    node,
    start: node.startIndex - own.length,
    text: indent + node.text.replaceAll(`\n${own}`, `\n${indent}`),
    cost,
  };
}

function after(node: SyntaxNode, code: string, cost: number, scope: Scope): Tweak {
  return { node, text: `${node.text}\n${indentOf(scope.lineOf(node))}${code}`, cost };
}

function isStatement({ parent, isNamed, type }: SyntaxNode): boolean {
  return isNamed && !type.endsWith('comment') && (block.test(parent?.type ?? '') || parent?.type === 'switch_case');
}

function endsBlock(node: SyntaxNode): boolean {
  return isStatement(node) && (namedChildren(node.parent).at(-1)?.equals(node) ?? false);
}

/** The statement or clause whose block holds a statement. */
function ownerOf(node: SyntaxNode): SyntaxNode | null {
  let owner = node.parent;
  while (owner && block.test(owner.type)) owner = owner.parent;
  return owner;
}

function isInLoop({ parent }: SyntaxNode): boolean {
  return parent !== null && !/function|lambda|method/.test(parent.type) && (loop.test(parent.type) || isInLoop(parent));
}
