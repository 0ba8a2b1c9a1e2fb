import { nextItem, type Binding } from '../../../../patch/bindings.js';
import { addImport } from '../../../../patch/imports.js';
import { insertion, spliced } from '../../../../patch/splices.js';
import type { Project } from './project.js';
import type { Source } from './source.js';
import { standardLibrary } from './standard-library.js';
import { holds } from './tree.js';

/** The file's text with an import where its author would put it: among those of its kind, and in their order. */
export async function withImport(project: Project, source: Source, statement: string): Promise<string> {
  const { path, text, imports, root } = source;
  const plain = await addImport(path, text, statement);
  const fresh = await project.parse(path, statement);
  const [binding] = fresh?.imports ?? [];
  if (plain === text || source.family === 'go' || !fresh || !binding) return plain;

  const list = imports.filter((one) => one.isTopLevel && binding.list && one.list === binding.list);
  if (list.length > 0) {
    const next = list.find(({ name }) => name > binding.name);
    if (!next || list.some(({ name }, index) => name < (list[index - 1]?.name ?? ''))) return plain;
    return spliced(text, [
      insertion(next.start, statement.slice(binding.start, binding.end) + nextItem(text, next, '')),
    ]);
  }

  // Only the imports at the head of the file count. A later one may come after the use.
  const isImport = root.children.map((node) => imports.some((one) => one.isTopLevel && holds(node, one)));
  const end = root.children.find((_, index) => !isImport[index] && isImport[index - 1])?.start ?? Infinity;
  const head = imports.filter((one) => one.isTopLevel && one.start < end);
  const key = orderOf(project, fresh, binding);
  const orderIn = (one: Binding): string => orderOf(project, source, one);
  const peers = head.filter((one) => orderIn(one)[0] === key[0]);
  const among = peers.length > 0 ? peers : head;
  const before = among.findLast((one) => orderIn(one) <= key);
  if (before) return spliced(text, [insertion(`${text}\n`.indexOf('\n', before.statement.end), `\n${statement}`)]);
  return among[0] ? spliced(text, [insertion(among[0].statement.start, `${statement}\n`)]) : plain;
}

/** Its first letter is the import's kind: the standard library's come first, then other packages', then the project's. */
function orderOf(project: Project, source: Source, binding: Binding): string {
  const code = source.text.slice(binding.statement.start, binding.statement.end);
  if (code.includes('__future__')) return '0';
  const from =
    source.names.find((name) => name.from && holds(binding, name.node))?.from ?? /\.\w*/.exec(code)?.[0] ?? '';
  const isStandard = standardLibrary(source.family).has(from.replace('node:', '').replace(/\W.*/, ''));
  const isOwn = from.startsWith('.') || project.resolve(source.path, from).length > 0;
  return `${isOwn ? 3 : isStandard ? 1 : 2}${Number(code.startsWith('from'))}${from}`;
}
