import { languageOf } from '../../patch/languages.js';
import { readOutline, type Definition } from '../../patch/outline.js';
import { errorRows, withTree } from '../../patch/syntax.js';
import { countDeadCode } from './dead-code.js';

/** What the guard compares before and after an edit. A file with no grammar has an empty shape. */
export interface Shape {
  errorRows: number[];
  deadCode: number;
  definitions: Definition[];
  /** The text of the tests and doctests that live in the file. */
  inlineTests: string;
}

export async function shapeOf(path: string, text: string): Promise<Shape> {
  const language = languageOf(path);
  if (!language) return { errorRows: [], deadCode: 0, definitions: [], inlineTests: '' };
  return withTree(language, text, (root) => {
    const definitions = readOutline(root);
    const tests = definitions.filter((definition) => definition.isTest).map(({ start, end }) => text.slice(start, end));
    const inlineTests = [...tests, ...(text.match(/^[ \t]*>>> .*/gm) ?? []).map((line) => line.trim())].join('\n');
    return { errorRows: errorRows(root), deadCode: countDeadCode(root), definitions, inlineTests };
  });
}

export async function breaksShape(path: string, oldText: string, text: string): Promise<boolean> {
  const [before, after] = [await shapeOf(path, oldText), await shapeOf(path, text)];
  return after.errorRows.length > before.errorRows.length || after.deadCode > before.deadCode;
}
