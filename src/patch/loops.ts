import { languageOf } from './languages.js';
import { descendants, namedChildren, withTree, type SyntaxNode } from './syntax.js';

/** Rows count from 0, and `endRow` is its last. */
export interface Loop {
  startRow: number;
  endRow: number;
  text: string;
  /** It has no set end: it neither walks over something, nor counts to a bound, nor watches the clock. */
  isOpen: boolean;
  /** It sleeps, or waits for something. */
  waits: boolean;
  /** The names that it sets, in Python and JavaScript. */
  assigned: ReadonlySet<string>;
}

const walkingTypes = ['for_in_statement', 'enhanced_for_statement'];
const loopTypes = [
  ...['while_statement', 'do_statement', 'for_statement', ...walkingTypes],
  ...['while_expression', 'loop_expression', 'for_expression'],
];
/** What sets a name, and the field that holds the name. */
const targetFields: Record<string, string> = {
  assignment: 'left',
  augmented_assignment: 'left',
  for_statement: 'left',
  for_in_clause: 'left',
  named_expression: 'name',
  as_pattern: 'alias',
  assignment_expression: 'left',
  augmented_assignment_expression: 'left',
  update_expression: 'argument',
  variable_declarator: 'name',
  for_in_statement: 'left',
};
const waiting = /\b([sS]leep|setTimeout|delay|wait|recv)\w*\(/;
const walksOver = /^(async )?for .*\b(in|range)\b(?!.*\b(count|cycle|repeat|iter)\(|.*\.\.\s*\{)/;
const watchesClock = /\b(time|now|elapsed|monotonic|perf_counter|currentTimeMillis|nanoTime|Now|Since)\(|deadline/;
/** Captures a counter, and the side on which its bound lies. */
const bounded = /(?:^(?:while|for)\s*\(?|;)\s*(\w+)(?:\s*\*\s*\1)?\s*([<>])=?[^|]*$/;

/** A file's loops, inner ones before those around them. */
export async function loopsIn(path: string, text: string): Promise<Loop[]> {
  const language = languageOf(path);
  return language ? withTree(language, text, (root) => descendants(root, loopTypes).map(readLoop).reverse()) : [];
}

function readLoop(loop: SyntaxNode): Loop {
  const { startPosition, endPosition, text } = loop;
  const targets = descendants(loop, Object.keys(targetFields)).map((node) =>
    node.childForFieldName(targetFields[node.type] ?? ''),
  );
  return {
    startRow: startPosition.row,
    endRow: endPosition.row,
    text,
    isOpen: isOpen(loop),
    waits: waiting.test(text),
    assigned: new Set(targets.flatMap((target) => namesSetBy(target?.text ?? ''))),
  };
}

/** `a[i]` and `a.b` change an object, and leave the names as they are. */
function namesSetBy(target: string): string[] {
  return target.replace(/[\p{L}\d_$]+(\.[\p{L}\d_$]+|\[[^\]]*\])+/gu, '').match(/[\p{L}\d_$]+/gu) ?? [];
}

function isOpen(loop: SyntaxNode): boolean {
  if (walkingTypes.includes(loop.type)) return false;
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
  const by = `(${sign}=|= *${counter} *${sign}) *[1-9]`;
  const step = new RegExp(`(^|;\\s*)(${counter}\\s*(${sign}${sign}|${by})|${sign}${sign}${counter}\\b)`);
  const move = new RegExp(`\\b${counter}\\s*(\\+\\+|--|([-+*/%]*|>>|<<)=(?!=))|(\\+\\+|--)${counter}\\b`, 'g');
  const moves = body.text.match(move)?.length ?? 0;
  if (step.test(header)) return moves === 0;
  const statements = namedChildren(body).flatMap((node) =>
    node.type === 'statement_list' ? namedChildren(node) : node,
  );
  const isStep = ({ text }: SyntaxNode): boolean => step.exec(text)?.index === 0;
  return moves === 1 && statements.some(isStep) && !/\bcontinue\b/.test(body.text);
}
