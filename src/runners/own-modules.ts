import { readdirSync } from 'node:fs';
import path from 'node:path';
import { escapeRegExp } from '../workspace/text.js';
import { readText } from './folder.js';
import { isKnownModule } from './python/known-modules.js';
import { pythonImports } from './test-files/modules.js';
import { isTestPath } from './test-paths.js';
import type { TestPlan } from './test-plan.js';

/** Modules that are imported by a bare name lie near the top, and the walk is made for every such failure. */
const deepest = 3;
/** Short names are one letter from many others. */
const shortestMisspelt = 5;
const notOwn = /^(\.|node_modules$|site-packages$|__pycache__$|target$)/;
const environmentMark = /^(pyvenv\.cfg|conda-meta)$/;
const moduleFile = /\.(py|[cm]?[jt]sx?)$/;
const declaring =
  /(^|\/)(pyproject\.toml|setup\.(py|cfg)|tox\.ini|Pipfile|environment\.ya?ml|(uv|poetry|pdm)\.lock|[^/]*requirements[^/]*(\/[^/]+)?\.(txt|in))$/;

/** Root-relative files with their texts. */
type Texts = ReadonlyMap<string, string>;

/**
 * Whether the copy has a module of this name, or one that a slip of the finger turns into an undeclared name, or has
 * tests that were written for it.
 */
export function isOwnModule(name: string, plan: TestPlan, root: string): boolean {
  const paths = pathsBelow(root, '.', 0);
  const names = paths.flatMap((one) => (one.endsWith('/') || moduleFile.test(one) ? path.posix.parse(one).name : []));
  if (names.includes(name)) return true;
  const isDeclared = plan.manifests.some((manifest) => declares(readText(root, manifest), name));
  if (names.some((own) => isNearly(name, own)) && !isDeclared) return true;
  const files = paths.filter((one) => one.endsWith('.py') || declaresPackages(one));
  return isUnwrittenModule(name, new Map(files.map((file) => [file, readText(root, file)])));
}

/**
 * Whether a top-level Python module that is not there is the project's to write. Nothing may say that it is another's,
 * only tests may import it, and it has to be what one of them is about.
 */
export function isUnwrittenModule(name: string, texts: Texts): boolean {
  if (isForeignModule(name, texts)) return false;
  const code = [...texts].filter(([file]) => file.endsWith('.py'));
  const sources = code.map(([file]) => file).filter((file) => !isTestPath(file));
  const importers = code.filter(([, text]) => text.includes(name) && topImports(text).includes(name));
  if (importers.some(([file]) => !isTestPath(file))) return false;
  const modules = new Set(sources.map((file) => path.posix.parse(file).name));
  const packages = new Set(sources.flatMap((file) => file.split('/').slice(0, -1)));

  return importers.some(([file, text]) => {
    const own = pythonImports(text).flatMap(({ members }) => members.filter((one) => one.split('/')[0] === name));
    const used = text.match(new RegExp(`(?<=\\b${name}\\.)\\w+`, 'g')) ?? [];
    const words = [...own.flatMap((one) => one.split('/')), ...used].map(plain);
    const imported = topImports(text);
    // A test of a package's code that is named after a library tests how the two get on.
    if (imported.some((one) => packages.has(one))) return false;
    if (plain(name) === plain(path.posix.parse(file).name.replace(/^test_|_test$/, ''))) return true;
    const titles = (text.match(/(?<=\b(def test|class Test))\w+/g) ?? []).map(plain);
    return (
      !imported.some((one) => modules.has(one)) && titles.some((title) => words.some((word) => title.includes(word)))
    );
  });
}

/** Whether the standard library, a well-known package or one that the project declares has this top-level Python name. */
export function isForeignModule(name: string, texts: Texts): boolean {
  return isKnownModule(name) || [...texts].some(([file, text]) => declaresPackages(file) && declares(text, name));
}

export function declaresPackages(file: string): boolean {
  return declaring.test(file);
}

/** A manifest also says what the project itself is called and is about, and which modules it ships. */
function declares(manifest: string, name: string): boolean {
  const others = manifest
    .replace(/^\s*(#|(description|keywords|py[-_]modules|packages)\s*=).*/gm, '')
    .replace(/^\s*name\s*=.*/m, '');
  return new RegExp(`(?<![a-z\\d])(py)?${escapeRegExp(name).replaceAll('_', '[-_]')}(?![a-z\\d])`, 'i').test(others);
}

function topImports(text: string): string[] {
  return pythonImports(text).flatMap(({ base, members }) =>
    (base ? [base] : members).map((one) => one.replace(/\/.*/, '')),
  );
}

function plain(name: string): string {
  return name.replaceAll('_', '').toLowerCase();
}

/** The files in and below a root-relative folder, and the folders, which end in a slash. */
function pathsBelow(root: string, folder: string, depth: number): string[] {
  const entries = readdirSync(path.join(root, folder), { withFileTypes: true }).filter(
    ({ name }) => !notOwn.test(name),
  );
  const own = depth > 0 ? [`${folder}/`] : [];
  if (depth > 0 && entries.some(({ name }) => environmentMark.test(name))) return [];
  if (depth > deepest) return own;
  const inner = entries.flatMap((entry) => {
    const one = path.posix.join(folder, entry.name);
    return entry.isDirectory() ? pathsBelow(root, one, depth + 1) : [one];
  });
  return [...own, ...inner];
}

/** Whether one has a letter more than the other, or two swapped. */
function isNearly(a: string, b: string): boolean {
  if (a.length < shortestMisspelt) return false;
  let shared = 0;
  while (shared < a.length && a[shared] === b[shared]) shared++;
  const [restA, restB] = [a.slice(shared), b.slice(shared)];
  const swapped = restA.charAt(1) + restA.charAt(0) + restA.slice(2);
  return restA.slice(1) === restB || restA === restB.slice(1) || swapped === restB;
}
