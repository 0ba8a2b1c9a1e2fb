import { type Language, languageOf } from '../../patch/languages.js';
import { descendants, namedChildren, type SyntaxNode, withTree } from '../../patch/syntax.js';
import type { FileChange } from '../../workspace/file-change.js';
import { textOf } from './trial.js';

/** Collections that are written out entry by entry. A token tree is what Rust's `vec!` holds. */
const tableTypes =
  'list tuple set dictionary expression_list array object literal_value array_expression array_initializer token_tree'.split(
    ' ',
  );

/** An entry that the patch strikes from a table in the source, which it otherwise leaves as it was. */
export async function findStruckEntry(changes: readonly FileChange[]): Promise<string | undefined> {
  for (const { path, before, after } of changes) {
    const language = languageOf(path);
    if (!language) continue;
    const [old, now] = [await tablesIn(language, textOf(before)), await tablesIn(language, textOf(after))];
    for (const longer of onlyIn(old, now)) {
      for (const shorter of onlyIn(now, old)) {
        const struck = longer.find((entry) => !shorter.includes(entry));
        if (struck && shorter.every((entry) => longer.includes(entry))) return struck;
      }
    }
  }
  return undefined;
}

/** The tables that have entries, each as a text with one entry to a line. */
async function tablesIn(language: Language, text: string): Promise<Set<string>> {
  const entriesOf = (table: SyntaxNode): string[] => namedChildren(table).map(({ text }) => text.replace(/\s+/g, ' '));
  const tables = await withTree(language, text, (root) => descendants(root, tableTypes).map(entriesOf));
  return new Set(tables.map((entries) => entries.join('\n')).filter(Boolean));
}

function onlyIn(tables: Set<string>, others: Set<string>): string[][] {
  return [...tables].filter((table) => !others.has(table)).map((table) => table.split('\n'));
}
