import path from 'node:path';
import type { Project } from './project.js';
import type { Source } from './source.js';

export interface Import {
  module: string;
  name: string;
  /** One of the module's names, and not the module or its default. */
  isItem?: boolean;
  /** All that a module of the project exports. */
  isWhole?: boolean;
  isStandard?: boolean;
}

/** As the file writes its imports, or else as the project does. */
export function importStatement(
  project: Project,
  source: Source,
  { module, name, isItem, isWhole, isStandard }: Import,
): string {
  if (source.family === 'go') return `import "${module}"`;
  if (source.family === 'rust') return `use ${isItem ? `${module}::${name}` : module};`;
  if (source.family === 'python') {
    if (isItem) return `from ${module} import ${name}`;
    return isWhole && module.includes('.')
      ? `from ${module.slice(0, -name.length).replace(/(?<=\w)\.$/, '')} import ${name}`
      : `import ${module}`;
  }
  const habit = (pattern: RegExp): string | undefined =>
    [source.text, ...project.texts.values()]
      .map((text) => pattern.exec(text)?.[1])
      .find((found) => found !== undefined);
  const quote = habit(/(?:\bfrom |require\()(['"])/) ?? "'";
  const end = habit(/(?:\bfrom ['"].*['"]|= require\(.*\))(;?)$/m) ?? ';';
  const gap = habit(/^(?:import|const) \{( ?)\w.*(?:from|require)/m) ?? ' ';
  const prefix = isStandard
    ? (habit(/(?:from |require\()['"](node:|(?=(?:fs|path|util|os|url|events|crypto)['"]))/) ?? 'node:')
    : '';
  const [names, quoted] = [isItem ? `{${gap}${name}${gap}}` : name, quote + prefix + module + quote];
  if (isCommonJs(project, source)) return `const ${names} = require(${quoted})${end}`;
  return `import ${isWhole ? '* as ' : ''}${names} from ${quoted}${end}`;
}

export function isCommonJs(project: Project, { path: file, text }: Source): boolean {
  const signs = [text, ...project.texts.values()].map((one) => /^(import|export)\b|\brequire\(|\bexports\b/m.exec(one));
  return file.endsWith('.cjs') || (!/\.(mjs|[cm]?tsx?)$/.test(file) && !signs.find(Boolean)?.[1]);
}

/** What an import in `source` calls a file of the project. */
export function specifierOf(project: Project, source: Source, file: string): string {
  const known = source.names.find(
    ({ from }) => from !== undefined && project.resolve(source.path, from).join() === file,
  );
  if (known?.from) return known.from;
  const { dirname, relative, extname, join } = path.posix;
  const bare = file.slice(0, -extname(file).length);
  if (source.family === 'go') {
    const [name = '', folder = ''] =
      [...project.goModules].findLast(([, one]) => !relative(one, file).startsWith('..')) ?? [];
    return join(name, relative(folder, dirname(file)));
  }
  if (source.family === 'rust')
    return [
      'crate',
      ...bare
        .replace(/^(.*\/)?src\//, '')
        .split('/')
        .filter((part) => !/^(lib|main|mod)$/.test(part)),
    ].join('::');
  if (source.family === 'python') return pythonModule(project, source, bare.replace(/\/__init__$/, ''));
  const texts = [source.text, ...project.texts.values()];
  const model = texts.map((text) => /(?:from |require\()['"](\.\.?\/[^'"]*)/.exec(text)?.[1]).find(Boolean);
  const extension =
    model === undefined ? (isCommonJs(project, source) ? '' : '.js') : (/\.[cm]?[jt]sx?$/.exec(model)?.[0] ?? '');
  const ending = extension && (extension.includes('t') ? extname(file) : extname(file).replace(/tsx?/, 'js'));
  return (
    relative(dirname(source.path), ending ? bare : bare.replace(/\/index$/, '')).replace(/^(?!\.\.\/)/, './') + ending
  );
}

function pythonModule(project: Project, source: Source, bare: string): string {
  const { dirname, relative } = path.posix;
  let root = dirname(bare);
  while (root !== '.' && project.texts.has(`${root}/__init__.py`)) root = dirname(root);
  const isPackaged = root !== dirname(bare);
  if (!isPackaged && root !== dirname(source.path)) root = /^src\//.test(bare) ? 'src' : '.';
  const absolute = relative(root, bare).replaceAll('/', '.');
  const top = absolute.replace(/\..*/, '');
  const isInside = isPackaged && relative(root, source.path).startsWith(`${top}/`);
  const habit = new RegExp(`^from (\\.|${top.replace(/\W/g, '.')}\\b)`, 'm');
  const siblings = [...project.texts].flatMap(([file, text]) => (dirname(file) === dirname(source.path) ? text : []));
  const prefersRelative = [source.text, ...siblings].map((text) => habit.exec(text)?.[1]).find(Boolean) === '.';
  if (!isInside || !prefersRelative) return absolute;
  return `.${relative(dirname(source.path), bare)
    .replace(/\.\.\/?/g, '.')
    .replaceAll('/', '.')}`;
}
