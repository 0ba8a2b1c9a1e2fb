import path from 'node:path';
import { readBindings, without, type Binding } from '../../../../patch/bindings.js';
import { languageOf } from '../../../../patch/languages.js';
import { spliced } from '../../../../patch/splices.js';
import { withTree } from '../../../../patch/syntax.js';
import { isPackageIndex } from '../../../../runners/test-files/modules.js';
import { escapeRegExp } from '../../../../workspace/text.js';
import type { Mend } from '../mend.js';
import { withImport } from './import-place.js';
import { importStatement, specifierOf, type Import } from './import-statement.js';
import { exporting, isDefaultExport } from './missing-export.js';
import type { Project } from './project.js';
import type { Scene } from './scene.js';
import { lookUp, named, type Name, type Source } from './source.js';
import { standardLibrary } from './standard-library.js';
import { holds } from './tree.js';

interface Lead {
  statement: string;
  cost: number;
  /** The definition, where its file has to export it first. */
  hidden?: Name;
}

/** Each costs a parse, and the first few show how the project does it. */
const mostImporters = 4;

export async function addMissingImports(scene: Scene): Promise<Mend[]> {
  const { project } = scene;
  const mends: Mend[] = [];
  for (const { kind, name: said, site, frames } of scene.complaints) {
    if (kind === 'unused') mends.push(...(await dropImport(scene, said, frames[0]?.path)));
    if (!site || (kind !== 'unbound' && kind !== 'export')) continue;
    const { source, node, text: name } = site;
    // The name may have moved, or be exported in another way, and then its old import goes.
    const stale = kind === 'export' ? source.imports.find((one) => one.name === name && holds(one, node)) : undefined;
    if (!stale && (kind === 'export' || lookUp(source, name, node))) continue;
    const base = (stale && (await project.parse(source.path, without(source.text, stale)))) ?? source;
    for (const { statement, cost, hidden } of await leadsFor(scene, site)) {
      const text =
        stale && isAlone(source, stale)
          ? spliced(source.text, [{ ...stale.statement, text: statement }])
          : await withImport(project, base, statement);
      if (text === base.text || text === source.text) continue;
      const texts = new Map([[source.path, text]]);
      if (hidden) texts.set(hidden.source.path, exporting(project, hidden));
      const why = stale ? `\`${name}\` is not exported as it is imported` : `\`${name}\` is used but not imported`;
      mends.push({ texts, why, at: { path: source.path, row: node.row }, cost: cost + (stale ? 0.4 : 0) });
    }
  }
  return mends;
}

function isAlone({ imports }: Source, binding: Binding): boolean {
  return imports.every((other) => other === binding || other.statement.start !== binding.statement.start);
}

/** Go refuses an import that is not used. With another complaint beside it, that one is the likelier cause. */
async function dropImport({ project, complaints }: Scene, quoted: string, file = ''): Promise<Mend[]> {
  const source = await project.source(file);
  const binding = source?.imports.find(({ start, end }) => source.text.slice(start, end).endsWith(quoted));
  if (!source || !binding) return [];
  const at = { path: file, row: source.text.slice(0, binding.start).split('\n').length - 1 };
  const cost = complaints.every(({ kind }) => kind === 'unused') ? 2.5 : 3.5;
  return [
    {
      texts: new Map([[file, without(source.text, binding)]]),
      why: `\`${binding.name}\` is imported but not used`,
      at,
      cost,
    },
  ];
}

/** The best evidence is the cheapest. */
async function leadsFor({ project }: Scene, site: Name): Promise<Lead[]> {
  const { source, text } = site;
  const old = await project.oldSource(source.path);
  const removed = old && (await copiedImport(project, old, source, text));
  return [
    ...(removed ? [{ statement: removed, cost: 1 }] : []),
    ...(await asOthersImport(project, site)),
    ...(await fromDefinitions(project, site)),
    ...fromModules(project, site),
  ];
}

async function asOthersImport(project: Project, { source, text }: Name): Promise<Lead[]> {
  const word = escapeRegExp(text);
  const importing = new RegExp(
    `\\b(import|use)\\b[^;=\\n]*\\b${word}\\b|\\b${word}\\b.*require\\(|^\\s*(${word},?|${word} ".*"|".*\\b${word}(/v\\d+)?")$`,
    'm',
  );
  const files = project.holding(text, importing).filter((file) => file !== source.path);
  const leads: Lead[] = [];
  for (const other of await project.sources(files.slice(0, mostImporters))) {
    const statement = await copiedImport(project, other, source, text);
    // A test imports the project from outside, and may use packages that the project does not.
    if (statement) leads.push({ statement, cost: project.isTest(other.path) ? 1.6 : 1.1 });
  }
  return leads;
}

async function fromDefinitions(project: Project, { source, text }: Name): Promise<Lead[]> {
  if (project.family === 'go') return [];
  const word = escapeRegExp(text);
  const defining = new RegExp(
    `\\b(def|class|function\\*?|const|let|var|enum|type|interface|struct|trait|fn|static) ${word}\\b|^${word}\\b.*=`,
    'm',
  );
  const files = project.holding(text, defining).filter((file) => file !== source.path && !project.isTest(file));
  return (await project.sources(files.slice(0, mostImporters))).flatMap((home) => {
    const definition = lookUp(home, text, home.root);
    if (!definition || definition.from !== undefined) return [];
    const isItem = !isDefaultExport(definition);
    const isHidden = isItem && project.family === 'javascript' && exporting(project, definition) !== home.text;
    const statement = importStatement(project, source, {
      module: specifierOf(project, source, home.path),
      name: text,
      isItem,
    });
    return isHidden ? { statement, cost: 1.7, hidden: definition } : { statement, cost: 1.2 };
  });
}

/** A module of that name, the project's or the standard library's, or a well-known member of one. */
function fromModules(project: Project, { source, text: name, node }: Name): Lead[] {
  const lead = (one: Omit<Import, 'name'>, cost: number): Lead => ({
    statement: importStatement(project, source, { ...one, name }),
    cost,
  });
  const member = /^(?:\.|::)(\w+)/.exec(source.text.slice(node.end))?.[1];
  const isGo = project.family === 'go';
  const leads: Lead[] = [];
  for (const file of member ? project.holding(member) : []) {
    const stem = path.posix.parse(isGo || isPackageIndex(file) ? path.posix.dirname(file) : file).name;
    if (stem === name && !project.unitOf(source.path).includes(file))
      leads.push(lead({ module: specifierOf(project, source, file), isWhole: true }, 1.2));
  }
  for (const [module, members] of standardLibrary(project.family)) {
    if (member && (isGo ? path.posix.basename(module) : module) === name)
      leads.push(lead({ module, isStandard: true }, 1.25));
    if (isGo || !members.includes(name)) continue;
    const isFamiliar = source.names.some(({ from }) => from?.replace('node:', '') === module);
    // `time.sleep` wants the module, and `datetime.now` the class of the same name.
    const isModuleMeant = module === name && members.includes(member ?? '');
    leads.push(lead({ module, isItem: true, isStandard: true }, (isFamiliar ? 1.15 : 1.3) + (isModuleMeant ? 0.5 : 0)));
  }
  return leads;
}

/** The statement by which `model` imports a name, cut down to that name, as `target` would write it. */
async function copiedImport(
  project: Project,
  model: Source,
  target: Source,
  text: string,
): Promise<string | undefined> {
  const binding = model.imports.find(({ name }) => name === text || name.startsWith(`${text}.`));
  const name = binding && named(model, text).find(({ binds, node }) => binds && holds(binding, node));
  const language = languageOf(model.path);
  if (!binding || !language || name?.from === undefined) return undefined;
  const [file] = project.resolve(model.path, name.from);
  if (file === target.path) return undefined;
  const isRelative =
    /^(\.|super|self)/.test(name.from) && path.posix.dirname(model.path) !== path.posix.dirname(target.path);
  if (isRelative && !file) return undefined;
  const module = isRelative && file ? specifierOf(project, target, file) : name.from;
  if (model.path !== target.path && name.item === text)
    return importStatement(project, target, { module, name: text, isItem: true });
  if (model.family === 'go') return `import ${model.text.slice(binding.start, binding.end)}`;
  let statement = model.text.slice(binding.statement.start, binding.statement.end);
  for (;;) {
    const code = statement;
    const other = (await withTree(language, code, (root) => readBindings(root, code, language))).find(
      (one) => one.name !== binding.name,
    );
    if (!other) return statement.replace(name.from, () => module);
    statement = without(statement, other);
  }
}
