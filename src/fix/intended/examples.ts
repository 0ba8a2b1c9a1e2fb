import { descendants, withTree } from '../../patch/syntax.js';
import type { Codebase } from '../codebase.js';
import type { Symptom, Update } from './update.js';

const printed = /^got:\n([^]*?)\nwant(?: \(unordered\))?:$/m;
const outputComment = /^([ \t]*)\/\/ ?(?:unordered )?output:(.*(?:\n[ \t]*\/\/.*)*)/dim;

/** A Go example says in a comment what it prints. One that now prints nothing has nothing left to show. */
export async function exampleUpdates({ name, file: path, text }: Symptom, codebase: Codebase): Promise<Update[]> {
  const lines = printed.exec(text)?.[1]?.trim().split('\n');
  const file = lines?.[0] && (await codebase.file(path ?? ''));
  if (!file || file.language?.family !== 'go') return [];
  return withTree(file.language, file.text, (root) => {
    const example = descendants(root, ['function_declaration']).find(
      (one) => one.childForFieldName('name')?.text === name,
    );
    const match = example && outputComment.exec(example.text);
    const [, indent, old = ''] = match ?? [];
    const [from] = match?.indices?.[2] ?? [];
    if (!example || from === undefined) return [];
    const isInline = lines.length === 1 && !old.includes('\n');
    const now = isInline ? ` ${lines[0]}` : lines.map((line) => `\n${indent}// ${line}`.trimEnd()).join('');
    const start = example.startIndex + from;
    const edits = new Map([[file.path, [{ start, end: start + old.length, text: now }]]]);
    return [{ kind: 'value', edits, isAtCheck: true }];
  });
}
