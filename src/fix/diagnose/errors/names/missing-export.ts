import { nextItem } from '../../../../patch/bindings.js';
import { addImport } from '../../../../patch/imports.js';
import { insertion, spliced } from '../../../../patch/splices.js';
import { isPackageIndex } from '../../../../runners/test-files/modules.js';
import type { Mend } from '../mend.js';
import { importStatement, isCommonJs, specifierOf } from './import-statement.js';
import type { Project } from './project.js';
import type { Scene } from './scene.js';
import { lookUp, named, type Name, type Source } from './source.js';
import { around, child, type Node } from './tree.js';

/** A list counts as sorted with fewer than one item in this many out of place. */
const sortedness = 10;

/** A name that the project defines, and that the module which is asked for it does not hand on. */
export async function addMissingExports({ project, protection, complaints }: Scene): Promise<Mend[]> {
  const mends: Mend[] = [];
  for (const { kind, name, site } of complaints) {
    if (!site || !/^(export|member|unbound)$/.test(kind) || !/python|javascript/.test(project.family)) continue;
    const from = site.from ?? (site.owner ? undefined : lookUp(site.source, name, site.node)?.from);
    const files = from === undefined ? project.ownerFiles(site) : project.resolve(site.source.path, from);
    const asked = kind === 'unbound' ? project.wildcardFiles(site.source.path) : files;
    if (asked.length === 0) continue;
    const homes = await project.sources(project.holding(name).filter((file) => !protection.isTest(file)));
    for (const definition of homes
      .flatMap((home) => lookUp(home, name, home.root) ?? [])
      .filter((one) => !one.from && !isDefaultExport(one))) {
      const { source, node } = definition;
      const texts = new Map([[source.path, exporting(project, definition)]]);
      const isReached = asked.some((file) => file === source.path || project.wildcardFiles(file).includes(source.path));
      const index = isReached ? undefined : await project.source(asked.find(isPackageIndex) ?? '');
      if (index) texts.set(index.path, await handingOn(project, index, definition));
      else if (!isReached) continue;
      if (texts.get(source.path) === source.text) texts.delete(source.path);
      const at = index
        ? { path: index.path, row: exportList(index)?.row ?? 0 }
        : { path: source.path, row: exportList(source)?.row ?? node.row };
      if (texts.size > 0)
        mends.push({ texts, why: `\`${name}\` is defined but not exported`, at, cost: index ? 1.3 : 1.1 });
    }
  }
  return mends;
}

/** The text of a definition's file, which exports it in the way that it exports the rest. */
export function exporting(project: Project, { source, text, node }: Name): string {
  const list = exportList(source);
  const isExported = (name: Name): boolean =>
    around(name.node, (outer) => outer === list) !== undefined || /exports$/.test(name.owner?.text ?? '');
  const statement = around(node, (outer) => outer.parent === source.root);
  if (named(source, text).some(isExported) || !statement || statement.type === 'export_statement') return source.text;
  if (list || source.family === 'python') return listing(source, text);
  if (!isCommonJs(project, source)) return spliced(source.text, [insertion(statement.start, 'export ')]);
  const [, owner = 'module.exports', end = ';'] = /^((?:module\.)?exports)\.\w+ = \w+(;?)$/m.exec(source.text) ?? [];
  return `${source.text.trimEnd()}\n${owner}.${text} = ${text}${end}\n`;
}

export function isDefaultExport({ source, text }: Name): boolean {
  const exported = /(?:export default (?:async )?(?:function |class )?|module\.exports = )([\w$]+)/.exec(source.text);
  return exported?.[1] === text;
}

/** The text of a package's index, which imports a definition and lists it. */
export async function handingOn(project: Project, index: Source, { source, text }: Name): Promise<string> {
  const statement = importStatement(project, index, {
    module: specifierOf(project, index, source.path),
    name: text,
    isItem: true,
  });
  if (index.family === 'python' || isCommonJs(project, index) || exportList(index))
    return addImport(index.path, listing(index, text), statement);
  const sibling = index.names.findLast(
    ({ from, role }) => role === 'path' && from && project.resolve(index.path, from).includes(source.path),
  );
  if (sibling?.node.parent)
    return spliced(index.text, [insertion(sibling.node.parent.end, nextItem(index.text, sibling.node.parent, text))]);
  return `${index.text.trimEnd()}\n${statement.replace('import', 'export')}\n`;
}

function exportList({ root }: Source): Node | undefined {
  const lists = root.children.map((statement) => {
    const [first] = statement.children;
    if (first?.type === 'export_clause') return child(statement, 'source') ? undefined : first;
    return /^(__all__|module\.exports)\s*=\s*[[({]/.test(statement.text) ? child(first, 'right') : undefined;
  });
  return lists.findLast(Boolean);
}

/** With the name in the file's list of exports, if it has one: in its place if the list is sorted, and else last. */
function listing(source: Source, text: string): string {
  const items = exportList(source)?.children ?? [];
  const last = items.at(-1);
  if (!last) return source.text;
  const item = last.type === 'string' ? last.text.replace(/\w+/, text) : text;
  const disorders = items.filter((one, index) => one.text < (items[index - 1]?.text ?? '')).length;
  const before = disorders * sortedness < items.length ? (items.findLast((one) => one.text < item) ?? last) : last;
  return spliced(source.text, [insertion(before.end, nextItem(source.text, before, item))]);
}
