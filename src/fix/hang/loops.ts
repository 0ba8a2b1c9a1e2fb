import { descendants, namedChildren, withTree, type SyntaxNode } from '../../patch/syntax.js';
import type { SourceFile } from '../codebase.js';
import type { Rows } from '../failure.js';

const loopTypes = [
  ...['while_statement', 'do_statement', 'for_statement'],
  ...['while_expression', 'loop_expression', 'for_expression'],
];
const walksOver = /^(async )?for .*\b(in|range)\b(?!.*\b(count|cycle|repeat|iter)\(|.*\.\.\s*\{)/;
const watchesClock = /\b(time|now|elapsed|monotonic|perf_counter|currentTimeMillis|nanoTime|Now|Since)\(|deadline/;
/** Captures a counter, and the side on which its bound lies. */
const bounded = /(?:^(?:while|for)\s*\(?|;)\s*(\w+)\s*([<>])=?[^|]*$/;

/** A file is looked at several times a second. */
const known = new WeakMap<SourceFile, Rows[]>();

/** Its loops that have no set end, inner ones before those around them. */
export async function openLoopsIn(file: SourceFile | undefined): Promise<Rows[]> {
  if (!file?.language) return [];
  const rowsOf = (loop: SyntaxNode): Rows => ({ startRow: loop.startPosition.row, endRow: loop.endPosition.row });
  const read = (root: SyntaxNode): Rows[] => descendants(root, loopTypes).filter(isOpen).map(rowsOf).reverse();
  const loops = known.get(file) ?? (await withTree(file.language, file.text, read));
  known.set(file, loops);
  return loops;
}

function isOpen(loop: SyntaxNode): boolean {
  const body = loop.childForFieldName('body');
  if (!body) return true;
  const header = loop.text.replace(body.text, '{');
  return !walksOver.test(header) && !watchesClock.test(header) && !countsToBound(header, body);
}

/** Whether every round takes the counter a step towards its bound, and nothing else moves it. */
function countsToBound(header: string, body: SyntaxNode): boolean {
  const [, counter, side] = bounded.exec(header) ?? [];
  if (!counter) return false;
  const sign = side === '<' ? '\\+' : '-';
  const step = new RegExp(`(^|;\\s*)(${counter}\\s*(${sign}${sign}|${sign}= *[1-9])|${sign}${sign}${counter}\\b)`);
  const move = new RegExp(`\\b${counter}\\s*(\\+\\+|--|([-+*/%]*|>>|<<)=(?!=))|(\\+\\+|--)${counter}\\b`, 'g');
  const moves = body.text.match(move)?.length ?? 0;
  if (step.test(header)) return moves === 0;
  const statements = namedChildren(body).flatMap((node) =>
    node.type === 'statement_list' ? namedChildren(node) : node,
  );
  const isStep = ({ text }: SyntaxNode): boolean => step.exec(text)?.index === 0;
  return moves === 1 && statements.some(isStep) && !/\bcontinue\b/.test(body.text);
}
