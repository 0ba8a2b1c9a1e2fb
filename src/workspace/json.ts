import { parseTree, printParseErrorCode, visit, type ParseError } from 'jsonc-parser';

/** Deeper than any settings file, and far from where the parser's recursion would run out of stack. */
const maxDepth = 16;

/** JSON as editors save it: comments and trailing commas are allowed. An empty file has no tree. */
export function parseJson(
  text: string,
  refuse: (offset: number, problem: string) => Error,
): ReturnType<typeof parseTree> {
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const open: Set<string>[] = [];
  const enter = (offset: number): void => {
    open.push(new Set());
    if (open.length > maxDepth) throw refuse(offset, `nested deeper than the limit of ${maxDepth} levels.`);
  };
  const leave = (): void => void open.pop();
  const onObjectProperty = (key: string, offset: number): void => {
    if (open.at(-1)?.has(key)) throw refuse(offset, `"${key}" is given twice. Keep one.`);
    open.at(-1)?.add(key);
  };
  const visitor = {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onObjectProperty,
  };
  visit(text, visitor, options);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, options);
  const [first] = errors;
  if (!first) return tree;
  const problem = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
  throw refuse(first.offset, `not valid JSON (${problem.toLowerCase()}). Mend that line.`);
}
