import { readdirSync } from 'node:fs';
import path from 'node:path';
import { escapeRegExp } from '../workspace/text.js';
import { readText } from './folder.js';
import type { TestPlan } from './test-plan.js';

/** Modules that are imported by a bare name lie near the top, and the walk is made for every such failure. */
const deepest = 3;
/** Short names are one letter from many others. */
const shortestMisspelt = 5;
const notOwn = /^(\.|node_modules$|site-packages$|__pycache__$|target$)/;
const environmentMark = /^(pyvenv\.cfg|conda-meta)$/;
const moduleFile = /\.(py|[cm]?[jt]sx?)$/;

/** Whether the copy has a module of this name, or one that a slip of the finger turns into an undeclared name. */
export function isOwnModule(name: string, plan: TestPlan, root: string): boolean {
  const names = moduleNames(root, 0);
  if (names.includes(name)) return true;
  const declared = new RegExp(`\\b${escapeRegExp(name).replaceAll('_', '[-_]')}\\b`, 'i');
  const isDeclared = (manifest: string): boolean => declared.test(readText(root, manifest));
  return names.some((own) => isNearly(name, own)) && !plan.manifests.some(isDeclared);
}

/** The names in and below a folder, and below the root its own too. */
function moduleNames(folder: string, depth: number): string[] {
  const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !notOwn.test(name));
  const own = depth > 0 ? [path.basename(folder)] : [];
  if (depth > 0 && entries.some(({ name }) => environmentMark.test(name))) return [];
  if (depth > deepest) return own;
  const inner = entries.flatMap((entry) => {
    if (entry.isDirectory()) return moduleNames(path.join(folder, entry.name), depth + 1);
    return moduleFile.test(entry.name) ? [path.parse(entry.name).name] : [];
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
