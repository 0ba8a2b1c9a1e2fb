import { parseTree, printParseErrorCode, visit, type JSONVisitor, type Node } from 'jsonc-parser';

/** Deeper than any settings file, and far from where the parser's recursion would run out of stack. */
const maxDepth = 16;

/** JSON as editors save it: comments and trailing commas are allowed. An empty file has no tree. */
export function parseJson(text: string, refuse: (offset: number, problem: string) => Error): Node | undefined {
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const seen = new Set<string>();
  const enter: JSONVisitor['onObjectBegin'] = (offset, _length, _row, _column, pathOf) => {
    if (pathOf().length >= maxDepth) throw refuse(offset, `nested deeper than the limit of ${maxDepth} levels.`);
  };
  const onObjectProperty: JSONVisitor['onObjectProperty'] = (key, offset, _length, _row, _column, pathOf) => {
    const place = JSON.stringify([...pathOf(), key]);
    if (seen.has(place)) throw refuse(offset, `"${key}" is given twice. Keep one.`);
    seen.add(place);
  };
  const onError: JSONVisitor['onError'] = (error, offset) => {
    const problem = printParseErrorCode(error).replace(/\B[A-Z]/g, ' $&');
    throw refuse(offset, `not valid JSON (${problem.toLowerCase()}). Mend that line.`);
  };
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectProperty, onError }, options);
  return parseTree(text, [], options);
}
