import { languageOf } from '../../patch/languages.js';
import { descendants, namedChildren, withTree } from '../../patch/syntax.js';
import { decodeText } from '../../workspace/decode.js';
import type { FileChange } from '../../workspace/file-change.js';

/** Collections that are written out entry by entry. A token tree is what Rust's `vec!` holds. */
const tableTypes =
  'list tuple set dictionary expression_list array object literal_value array_expression token_tree'.split(' ');

/** An entry that the patch strikes from a table in the source, which it otherwise leaves as it was. */
export async function findStruckEntry(changes: readonly FileChange[]): Promise<string | undefined> {
  for (const { path, before, after } of changes) {
    if (!before || !after) continue;
    const [old, now] = [await tablesIn(path, before), await tablesIn(path, after)];
    for (const longer of onlyIn(old, now)) {
      for (const shorter of onlyIn(now, old)) {
        const struck = longer.find((entry) => !shorter.includes(entry));
        if (struck && shorter.length > 0 && shorter.every((entry) => longer.includes(entry))) return struck;
      }
    }
  }
  return undefined;
}

/** Each table's entries, by their joined text. */
type Tables = Map<string, string[]>;

async function tablesIn(path: string, bytes: Buffer): Promise<Tables> {
  const language = languageOf(path);
  if (!language) return new Map();
  return withTree(language, decodeText(bytes), (root) => {
    const tables = descendants(root, tableTypes).map((table) =>
      namedChildren(table).map(({ text }) => text.replace(/\s+/g, ' ')),
    );
    return new Map(tables.map((entries) => [entries.join('\n'), entries]));
  });
}

function onlyIn(tables: Tables, others: Tables): string[][] {
  return [...tables].filter(([key]) => !others.has(key)).map(([, entries]) => entries);
}
