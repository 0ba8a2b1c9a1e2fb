import path from 'node:path';
import { spliced, type Splice } from '../../../../patch/splices.js';
import { isPackageIndex } from '../../../../runners/test-files/modules.js';
import { similarity } from '../../../words.js';
import type { Mend } from '../mend.js';
import { specifierOf } from './import-statement.js';
import { gapBetween, typo } from './nearness.js';
import type { Project } from './project.js';
import { mendOf, replacing, type Scene } from './scene.js';
import { lookUp, named, type Source } from './source.js';
import { standardLibrary } from './standard-library.js';
import { child, type Node } from './tree.js';

/** A file that the work removed, and the one that took its place. */
export type Move = Record<'from' | 'to', string>;

/** Of their words. git's own bar for a rename is a half too. */
const leastAlike = 0.5;

export async function followMoves({ project, protection, complaints }: Scene): Promise<Mend[]> {
  const mends: Mend[] = [];
  for (const move of movesIn(project)) {
    const stale = (await staleImports(project, move)).filter(({ source }) => !protection.reasonFor(source.path));
    const [first] = stale;
    if (!first) continue;
    mends.push({
      texts: new Map(stale.map(({ source, splices }) => [source.path, spliced(source.text, splices)])),
      why: `${move.from} was renamed to ${move.to}, but is still imported`,
      at: { path: first.source.path, row: first.rows[0] ?? 0 },
      cost: complaints.some(({ name }) => name === stemOf(move.from)) ? 0.9 : 1.5,
    });
  }
  return mends;
}

export async function respellModules({ project, complaints, sources }: Scene): Promise<Mend[]> {
  const mends: Mend[] = [];
  for (const { name } of complaints.filter(({ kind }) => kind === 'module')) {
    const known = new Set([...[...project.texts.keys()].map(stemOf), ...standardLibrary(project.family).keys()]);
    const near = [...known].filter((stem) => gapBetween(name, stem) <= typo);
    for (const source of sources) {
      const node = specifiers(source).find(({ text }) => text.split(/[./]/).includes(name));
      if (!node) continue;
      const start = node.start + node.text.lastIndexOf(name);
      const why = (meant: string): string => `\`${node.text}\` is imported where \`${meant}\` is meant`;
      for (const text of near)
        mends.push(
          mendOf(source, node, [{ start, end: start + name.length, text }], why(text), 1 + gapBetween(name, text)),
        );
      for (const file of [...project.texts.keys()].filter((one) => stemOf(one) === name && one !== source.path)) {
        const specifier = specifierOf(project, source, file);
        if (specifier !== node.text)
          mends.push(mendOf(source, node, [replacing(node, specifier)], why(specifier), 1.2));
      }
    }
  }
  return mends;
}

export function movesIn({ work }: Project): Move[] {
  const added = work.filter(({ old }) => old === undefined);
  return work.flatMap(({ path: from, old = '', file }) => {
    const heirs = file ? [] : added.map((one) => ({ to: one.path, share: similarity(old, one.file?.text ?? '') }));
    const [heir] = heirs.sort((a, b) => b.share - a.share);
    return heir && heir.share >= leastAlike ? { from, to: heir.to } : [];
  });
}

/** The edits that make each file which names a moved module name its new place. */
export async function staleImports(
  project: Project,
  move: Move,
): Promise<{ source: Source; splices: Splice[]; rows: number[] }[]> {
  const sources = await project.sources(project.holding(stemOf(move.from)));
  return sources.flatMap((source) => {
    const edits = [...editsFor(project, source, move)];
    const splices = edits.map(([node, text]) => replacing(node, text));
    return edits.length > 0 ? { source, splices, rows: edits.map(([node]) => node.row) } : [];
  });
}

function editsFor(project: Project, source: Source, { from, to }: Move): Map<Node, string> {
  const [stem, newStem] = [stemOf(from), stemOf(to)];
  const isMoved = (files: string[]): boolean => files.length > 0 && files.every((file) => file === from);
  const edits = new Map<Node, string>();
  if (source.family === 'rust') {
    for (const { node } of named(source, stem))
      if (node.parent?.type === 'mod_item' || source.text.startsWith('::', node.end)) edits.set(node, newStem);
    return edits;
  }
  const isBeside = path.posix.dirname(from) === path.posix.dirname(to);
  for (const node of specifiers(source).filter(({ text }) => isMoved(project.resolve(source.path, text)))) {
    const at = node.text.lastIndexOf(stem);
    const specifier = isBeside
      ? node.text.slice(0, at) + newStem + node.text.slice(at + stem.length)
      : specifierOf(project, source, to);
    edits.set(node, specifier);
    if (node.parent?.type !== 'import_statement') continue;
    for (const use of source.nodes) if (use.field === 'object' && use.text === node.text) edits.set(use, specifier);
  }
  for (const { node, item, role, from: module } of isBeside ? named(source, stem) : []) {
    const origin =
      role === 'variable'
        ? lookUp(source, stem, node)
        : named(source, stem).find((one) => one.node === node && item && module);
    if (origin?.item === stem && isMoved(project.moduleFiles(origin))) edits.set(node, newStem);
  }
  return edits;
}

/** Where the file names a module. */
function specifiers({ nodes }: Source): Node[] {
  return nodes.filter(({ type, field, parent }) => {
    if (type === 'string_fragment')
      return (
        parent?.field === 'source' || /^(require|import)$/.test(child(parent?.parent?.parent, 'function')?.text ?? '')
      );
    const statement = parent?.type === 'aliased_import' ? parent.parent : parent;
    return field === 'module_name' || (type === 'dotted_name' && statement?.type === 'import_statement');
  });
}

function stemOf(file: string): string {
  return path.posix.parse(isPackageIndex(file) ? path.posix.dirname(file) : file).name;
}
