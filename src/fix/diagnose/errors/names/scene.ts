import { languageOf } from '../../../../patch/languages.js';
import { spliced, type Splice } from '../../../../patch/splices.js';
import type { Protection } from '../../../guard/protected-paths.js';
import type { Frame } from '../../../locate/trace.js';
import { identifiersOf } from '../../../words.js';
import type { ErrorLeads, Mend } from '../mend.js';
import { complaintsIn, type Complaint } from './complaints.js';
import { Project } from './project.js';
import { lookUp, named, type Name, type Source } from './source.js';
import { around, child, isCall, isFunction, lastRow, lastWord, titleOf, type Node } from './tree.js';

/** What the failures and the work give to go on. */
export interface Scene {
  project: Project;
  protection: Protection;
  /** All that the failures say. */
  said: string;
  frames: Frame[];
  /** Each with the place where its name is written, if that was found. */
  complaints: (Complaint & { site?: Name })[];
  /** The files in which to look for a slip that no complaint names. A patch may touch each. */
  sources: Source[];
  /** The names in the failing tests. */
  tested: Set<string>;
}

export type Finder = (scene: Scene) => Promise<Mend[]>;

const unparsed = /^(E +)?(Syntax|Indentation)Error\b(?!.*JSON)|: syntax error/m;
/** A frame may name the first row of a statement, and the name lie this far below. */
const statementRows = 6;
/** A name that more files define does not say which one a test means. */
const mostTestedFiles = 3;
/** Each is looked up in the whole project. */
const mostCalls = 150;

export async function sceneOf({ codebase, failures, work, protection }: ErrorLeads): Promise<Scene | undefined> {
  const frames = failures.flatMap((failure) => failure.frames);
  const paths = [...frames, ...failures.flatMap(({ test }) => test?.file ?? []), ...work].map(({ path }) => path);
  const family = paths.map((path) => languageOf(path)?.family).find(Boolean);
  const said = failures.map(({ text }) => text).join('\n');
  const heard = complaintsIn(failures, codebase.files);
  if (!family || family === 'java' || (heard.length === 0 && unparsed.test(said) && !said.includes('await')))
    return undefined;
  const project = await Project.open(family, codebase, work, protection.isTest);
  const tests = failures.flatMap(({ test }) => test?.file.lines.slice(test.startRow, test.endRow + 1) ?? []);
  const tested = identifiersOf(tests.join('\n'));
  const isOpen = (path: string): boolean => !protection.reasonFor(path);
  const defining = new RegExp(`\\b(def|function|func|const) (${[...tested].join('|').replaceAll('$', '\\$')}) ?[(=]`);
  const called = project.work.length > 0 ? [] : project.holding('', defining).filter(isOpen).slice(0, mostTestedFiles);
  const sources = await project.sources([...paths, ...called].filter(isOpen));
  const complaints: Scene['complaints'] = [];
  for (const complaint of heard) {
    const site = await siteOf(complaint, project, sources);
    // What a module does not export is undefined where it is called, unless the import itself is checked.
    const imported =
      complaint.kind === 'member' && site?.role === 'variable' && lookUp(site.source, site.text, site.node);
    complaints.push(
      imported && imported.from ? { ...complaint, kind: 'export', site: imported } : { ...complaint, site },
    );
  }
  return {
    project,
    protection,
    said,
    frames,
    complaints,
    sources,
    tested,
  };
}

/** What a mend at a node costs for its place: nothing where both the error and the work point, infinite where neither leads. */
export function distanceOf(scene: Scene, { path }: Source, node: Node): number {
  const { project, frames, tested } = scene;
  const isFramed = (one: Node): boolean =>
    frames.some((frame) => frame.path === path && one.row <= frame.row && frame.row <= lastRow(one));
  if (isWritten(project, path, node)) return isFramed(node) ? 0 : 0.2;
  if (isFramed(node)) return 0.3;
  const outer = around(node, isFunction);
  if (!outer) return Infinity;
  if (isFramed(outer) || isWritten(project, path, outer)) return 0.7;
  return tested.has(titleOf(outer)) ? 0.9 : Infinity;
}

export interface Call {
  source: Source;
  call: Node;
  callee: Node;
  distance: number;
}

/** The calls that the error or the work leads to, and those of the functions `titled`. The nearest first. */
export function callsIn(scene: Scene, sources = scene.sources, titled?: ReadonlySet<string>): Call[] {
  const calls = sources.flatMap((source) =>
    source.nodes.filter(isCall).flatMap((call) => {
      const callee = child(call, 'function') ?? child(call, 'constructor');
      if (!callee) return [];
      const distance = Math.min(distanceOf(scene, source, call), titled?.has(lastWord(callee.text)) ? 0.5 : Infinity);
      return distance < Infinity ? { source, call, callee, distance } : [];
    }),
  );
  return calls.sort((a, b) => a.distance - b.distance).slice(0, mostCalls);
}

export function isWritten(project: Project, path: string, node: Node): boolean {
  for (let row = lastRow(node); row >= node.row; row--) if (project.wrote(path, row)) return true;
  return false;
}

/** A mend within one file. */
export function mendOf(
  { path, text }: Source,
  { row }: Pick<Node, 'row'>,
  splices: Splice[],
  why: string,
  cost: number,
): Mend {
  return { texts: new Map([[path, spliced(text, splices)]]), why, at: { path, row }, cost };
}

export function replacing({ start, end }: Node, text: string): Splice {
  return { start, end, text };
}

async function siteOf(
  { kind, name, frames }: Complaint,
  project: Project,
  sources: Source[],
): Promise<Name | undefined> {
  if (name === 'default') {
    const lacksDefault = (file: string): boolean =>
      !/\bdefault\b|module\.exports/.test(project.texts.get(file) ?? 'default');
    const isDefault = ({ node }: Name): boolean => node.parent?.type === 'import_clause';
    return sources
      .flatMap(({ names }) => names.filter(isDefault))
      .find((one) => project.moduleFiles(one).some(lacksDefault));
  }
  const fits = ({ role, item }: Name): boolean => {
    if (kind === 'unbound') return role === 'variable';
    if (kind === 'export') return item === name;
    return kind === 'key' || kind === 'keyword' ? role === kind : true;
  };
  const rank = ({ role, binds }: Name): number => Number(binds) + Number(kind === 'member' && role !== 'member');
  const sitesIn = (source?: Source): Name[] =>
    source
      ? named(source, name)
          .filter(fits)
          .sort((a, b) => rank(a) - rank(b))
      : [];
  for (const { path, row } of frames) {
    const near = sitesIn(await project.source(path)).filter(
      ({ node }) => node.row >= row && node.row <= row + statementRows,
    );
    const site = near.find(({ node }) => node.row === row) ?? near[0];
    if (site) return site;
  }
  // A test that catches the error shows its text without its frames, and a failed import may have none.
  const others = kind === 'export' ? await project.sources(project.holding(name)) : [];
  const all = [...sources, ...others].flatMap(sitesIn);
  return all.find(({ source, node }) => project.wrote(source.path, node.row)) ?? all[0];
}
