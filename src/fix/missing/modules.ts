import { posix } from 'node:path';
import { languageOf } from '../../patch/languages.js';
import { objectIn, upwards } from '../../runners/folder.js';
import { declaresPackages, isUnwrittenModule } from '../../runners/own-modules.js';
import { isPackageIndex, withoutImportExtension } from '../../runners/test-files/modules.js';
import type { SourceFile } from '../codebase.js';
import type { Inquiry } from './inquiry.js';

const builtFolder = /(?<=^|\/)(dist|build|out|lib)(?=\/|$)/;
const alias = /^([@~#]\/|[~#]|src\/)/;

/** The project's file that an import of Python or JavaScript means. A package may import itself, by its name or folder. */
export async function moduleFile(inquiry: Inquiry, from: string, specifier: string): Promise<string | undefined> {
  const { codebase, project } = inquiry;
  const found = project.resolve(from, specifier);
  if (found.length > 0 || project.family === 'python') return found.find(isPackageIndex) ?? found[0];
  for (const folder of upwards(posix.dirname(from))) {
    const manifest = posix.join(folder, 'package.json');
    const { name, main } = objectIn<{ name?: unknown; main?: unknown }>((await codebase.text(manifest)) ?? '') ?? {};
    const isFolder = specifier.startsWith('.') && posix.join(from, '..', specifier, 'package.json') === manifest;
    if (specifier !== name && !isFolder) continue;
    const entries = [...(typeof main === 'string' ? [main] : []), 'src/index', 'index'];
    return entries.flatMap((entry) => project.resolve(manifest, `./${entry}`))[0];
  }
  return undefined;
}

/** Where a module that is imported and is not there would be. Nothing, unless it is the project's to write. */
export async function pathOfNewModule(
  inquiry: Inquiry,
  asker: SourceFile,
  specifier: string,
): Promise<string | undefined> {
  const path =
    inquiry.project.family === 'python'
      ? await pythonPath(inquiry, asker, specifier)
      : scriptPath(inquiry, asker, specifier);
  if (!path || path.startsWith('../')) return undefined;
  // A file of that name in another language is what it is built from.
  const bare = path.replace(/\.\w+$/, '').replace(/_pb2?(_grpc)?$/, '');
  const isSourceOf = (file: string): boolean =>
    file.startsWith(bare) && /^\.(d\.ts|pyx|pyi|c|cc|cpp|rs|proto|json|vue|svelte|node)$/.test(file.slice(bare.length));
  return inquiry.codebase.files.some((file) => file === path || isSourceOf(file)) ? undefined : path;
}

async function pythonPath(
  { codebase, project }: Inquiry,
  asker: SourceFile,
  module: string,
): Promise<string | undefined> {
  const [, dots = '', dotted = ''] = /^(\.*)(.*)/.exec(module) ?? [];
  const parts = dotted.split('.');
  const [top = ''] = parts;
  const file = `${parts.join('/')}.py`;
  if (!top) return undefined;
  if (dots) return posix.join(asker.path, '../'.repeat(dots.length), file);

  const sources = [...project.texts.keys()];
  const holds = (root: string): boolean => sources.some((path) => path.startsWith(posix.join(root, top, '/')));
  const [home] = project.resolve(asker.path, top).filter((path) => !project.isTest(path));
  if (home && !isPackageIndex(home)) return undefined;
  const roots = upwards(posix.dirname(asker.path)).flatMap((folder) => [posix.join(folder, 'src'), folder]);
  const root = home ? posix.join(home, '../..') : roots.find(holds);
  if (root) {
    const isBelowModule = parts.some((_, count) =>
      project.texts.has(`${posix.join(root, ...parts.slice(0, count))}.py`),
    );
    return parts.length > 1 && !isBelowModule ? posix.join(root, file) : undefined;
  }

  const texts = new Map(project.texts);
  for (const path of codebase.files.filter(declaresPackages)) texts.set(path, (await codebase.text(path)) ?? '');
  if (!isUnwrittenModule(top, texts)) return undefined;
  const isOpen = (folder: string): boolean =>
    !project.isTest(posix.join(folder, file)) && !project.texts.has(posix.join(folder, '__init__.py'));
  const hasSource = (folder: string): boolean =>
    sources.some((path) => !project.isTest(path) && (folder === '.' || path.startsWith(`${folder}/`)));
  return posix.join(roots.filter(isOpen).find(hasSource) ?? '.', file);
}

function scriptPath({ codebase, project }: Inquiry, asker: SourceFile, specifier: string): string | undefined {
  const sources = [...project.texts.keys()].filter((path) => !project.isTest(path));
  const hasSource = (folder: string): boolean => sources.some((path) => path.startsWith(`${folder}/`));
  let path: string;
  if (specifier.startsWith('.')) {
    path = posix.join(asker.path, '..', specifier);
    const built = builtFolder.exec(path);
    const above = built ? path.slice(0, built.index) : '';
    if (built && !hasSource(above + built[0]) && hasSource(`${above}src`)) path = path.replace(builtFolder, 'src');
  } else if (alias.test(specifier)) {
    const roots = upwards(posix.dirname(asker.path)).map((folder) => posix.join(folder, 'src'));
    path = posix.join(roots.find(hasSource) ?? '.', specifier.replace(alias, ''));
  } else return undefined;

  if (path.endsWith('.json')) return path;
  if (/\.(s?css|less|svg|png|html|vue|svelte|wasm|node)$|[?/]$|\?|^\.$/.test(path)) return undefined;
  const bare = withoutImportExtension(path);
  if (codebase.files.includes(path)) return undefined;
  const nearest = upwards(posix.dirname(path))
    .map((folder) => sources.filter((one) => posix.dirname(one) === folder))
    .find((siblings) => siblings.length > 0);
  const isTyped = (file: string): boolean => languageOf(file)?.name !== 'javascript';
  const writesTypes = nearest?.some(isTyped) ?? isTyped(asker.path);
  // TypeScript's imports name the file that it builds.
  if (bare !== path) return writesTypes ? path.replace(/js(x?)$/, 'ts$1') : path;
  const isComponent = asker.path.endsWith('x') && /^\p{Lu}/u.test(posix.basename(bare));
  return `${bare}.${writesTypes ? 'ts' : 'js'}${isComponent ? 'x' : ''}`;
}
