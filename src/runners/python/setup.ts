import path from 'node:path';
import { namesIn } from '../../workspace/folders.js';
import { realPathOf } from '../../workspace/paths.js';
import { readText, upwards } from '../folder.js';
import type { TestPlan } from '../test-plan.js';
import { isOlder, leastOf } from '../versions.js';

/** As a read of `os.environ` fails, and as django-environ and python-decouple say it. */
export const unsetVariable =
  /environ\[["'](\w+)["']\][^]{0,400}?^(?:E +)?KeyError: '\1'|Set the (\w+) environment variable|UndefinedValueError: (\w+) not found/m;

/** Each captures the top-level module that lacks something. */
const lacksMember =
  /cannot import name '\w+' from '(\w+)|module '(\w+)[\w.]*' has no attribute|No module named '(\w+)\.[\w.]+'/;
/** How code fails on a Python that is older than it was written for. */
const newerLanguage =
  /SyntaxError|from '(typing|enum|datetime|itertools|functools)'|No module named '(tomllib|zoneinfo|graphlib)'|'type' object is not subscriptable|operand type\(s\) for \|/;
const requiredPython = /^\s*(?:requires-python|python_requires|python)\s*=\s*["']?([^"'\n]+)/m;
const requirementFile = /^(requirements.*\.txt|pyproject\.toml|setup\.(cfg|py)|Pipfile)$/;

const noSettings = /Requested .*, but settings are not configured/;
const unmigrated =
  /django\.db\.utils\.\w+: .*?(no such (?:table|column): \S+|table \S+ has no column named \w+|(?:relation|column) .+ does not exist|Unknown column '.+?'|Table '.+?' doesn't exist)/;
/** A slip in SQL that was written by hand gives the same error. */
const ownSql = /\.(execute|raw|extra)\(|RawSQL\(/;

export function needsSetup(text: string, plan: TestPlan, root: string): string | undefined {
  return oldInterpreter(text, plan, root) ?? oldPackage(text, plan, root) ?? djangoSetup(text, plan);
}

function djangoSetup(text: string, { manifests }: TestPlan): string | undefined {
  // A library configures the settings in its tests, and there the fault is in code that reads them too early.
  if (noSettings.test(text) && manifests.some((file) => path.posix.basename(file) === 'manage.py')) {
    return 'Django has no settings module. Set DJANGO_SETTINGS_MODULE, in the environment or in the configuration of pytest';
  }
  if (text.includes('Conflicting migrations detected')) {
    return 'Two migrations conflict. Run "python manage.py makemigrations --merge"';
  }
  const complaint = ownSql.test(text) ? undefined : unmigrated.exec(text)?.[1];
  return complaint && `A migration is missing (${complaint}). Run "python manage.py makemigrations"`;
}

function oldInterpreter(text: string, plan: TestPlan, root: string): string | undefined {
  if (!plan.python || !newerLanguage.test(text)) return undefined;
  const least = leastOf(requiredPython.exec(requirementsOf(plan, root))?.[1] ?? '');
  const inEnvironment = /^version(?:_info)? *= *(\d+\.\d+)/m.exec(readText(plan.python, '../../pyvenv.cfg'))?.[1];
  const version = inEnvironment ?? /python(\d\.\d+)$/.exec(realPathOf(plan.python))?.[1];
  if (!least || !version || !isOlder(version, least.split('.', 2).join('.'))) return undefined;
  return `The project needs Python ${least} or later, and ${plan.python} is ${version}. Select another interpreter`;
}

function oldPackage(text: string, plan: TestPlan, root: string): string | undefined {
  const module = lacksMember.exec(text)?.slice(1).find(Boolean);
  if (!module || !plan.python) return undefined;
  const requirements = requirementsOf(plan, root);
  for (const { name, version, folder } of installedFor(plan.python)) {
    // One that has a marker after it may be meant for another system.
    const declared = `(?:^|["'])\\s*${name.replace(/[-_.]/g, '[-_.]')}(?:\\[.*?\\])?\\s*(?:= *["'])?([~^>=(\\d][^"'\\n#;]*)(?=["'#]|$)`;
    const least = leastOf(new RegExp(declared, 'im').exec(requirements)?.[1] ?? '');
    if (!least || !isOlder(version, least)) continue;
    if (!new RegExp(`^${module}[/.]`, 'm').test(readText(folder, 'RECORD'))) continue;
    return `The project needs ${name} ${least} or later, and ${plan.python} has ${version}. Install the project's dependencies there`;
  }
  return undefined;
}

function requirementsOf({ cwd }: TestPlan, root: string): string {
  const folders = upwards(cwd).map((folder) => path.join(root, folder));
  const filesIn = (folder: string, name: RegExp): string[] =>
    namesIn(folder)
      .filter((file) => name.test(file))
      .map((file) => readText(folder, file));
  return folders
    .flatMap((folder) => [...filesIn(folder, requirementFile), ...filesIn(path.join(folder, 'requirements'), /\.txt$/)])
    .join('\n');
}

function installedFor(python: string): { name: string; version: string; folder: string }[] {
  const prefix = path.join(python, '../..');
  const libraries = namesIn(path.join(prefix, 'lib')).map((name) => path.join(prefix, 'lib', name));
  const sites = [...libraries, path.join(prefix, 'Lib')].map((library) => path.join(library, 'site-packages'));
  return sites.flatMap((site) =>
    namesIn(site).flatMap((entry) => {
      const [, name, version] = /^([\w.]+)-(\d.*)\.dist-info$/.exec(entry) ?? [];
      return name && version ? [{ name, version, folder: path.join(site, entry) }] : [];
    }),
  );
}
