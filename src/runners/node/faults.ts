import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Faults } from '../ecosystem.js';
import { readText, upwards } from '../folder.js';
import { isOwnModule } from '../own-modules.js';
import type { TestPlan } from '../test-plan.js';
import { dependsOn, packageManager } from './package.js';
import { needsSetup } from './setup.js';

const unresolved = /(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) ['"]?([^'"\s]+)/;
/** Node names a file of the project by its whole path, which is root-relative by now. */
const absentFile = /Cannot find module '(?!node_modules)[^']+\.[cm]?[jt]sx?' imported from/;
const packageName = /^(@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/;

export const nodeFaults: Faults = {
  missingDependency(text, plan, root) {
    if (absentFile.test(text)) return undefined;
    const name = packageName.exec(unresolved.exec(text)?.[1] ?? '')?.[0];
    return name && isMissingPackage(name, plan, root) ? howToInstall(name, plan, root) : undefined;
  },
  needsSetup,
  missingProgram: (name, plan, root) => (isDeclared(name, plan, root) ? howToInstall(name, plan, root) : undefined),
  noTests: /^(Error: )?No (tests?|test files) found|^Could not find '/m,
  frames: [
    { file: /^\s+at (?:.*? \()?(?:async )?(.+?):\d+:\d+\)?(?: \{)?$/ },
    { file: /^\s+at .*\((<anonymous>|native|index \d+)\)$/ },
  ],
};

function howToInstall(name: string, plan: TestPlan, root: string): string {
  const install = `${packageManager(root, plan.cwd)} ${isDeclared(name, plan, root) ? 'install' : `add ${name}`}`;
  return `"${name}" is not installed. Run "${install}", then try again.`;
}

/** An installed package that lacks a file, a folder of the project and a path alias are all the project's to fix. */
function isMissingPackage(name: string, plan: TestPlan, root: string): boolean {
  const folders = packageFolders(plan).map((folder) => path.join(root, folder));
  if (folders.some((folder) => existsSync(path.join(folder, 'node_modules', name)))) return false;
  if (isDeclared(name, plan, root)) return true;
  const isAlias = folders.some((folder) => readText(folder, 'tsconfig.json').includes(`"${name.split('/')[0]}/`));
  return !isAlias && !isOwnModule(name, plan, root);
}

function isDeclared(name: string, plan: TestPlan, root: string): boolean {
  return packageFolders(plan).some((folder) => dependsOn(root, folder, name === 'tsc' ? 'typescript' : name));
}

function packageFolders(plan: TestPlan): string[] {
  return [...new Set(plan.steps.flatMap((step) => upwards(step.cwd)))];
}
