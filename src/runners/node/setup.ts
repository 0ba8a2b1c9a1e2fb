import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { findOnPath, readText, upwards } from '../folder.js';
import type { TestPlan } from '../test-plan.js';
import { isOlder, leastOf } from '../versions.js';
import { packageManager, readPackage } from './package.js';

/** Each captures the package that lacks something. Compiled code calls a package through a variable of nearly its name. */
const lacksMember =
  /(?:requested module|Cannot find module|Module) '"?((?:@[\w.-]+\/)?[\w.-]+)|"exports" in (?:\S*[\\/])?node_modules[\\/]((?:@[\w.-]+[\\/])?[\w.-]+)|\b_?(\w+?)(?:_\d)?\.\w+\)? is not a (?:function|constructor)/;
/** How code fails on a Node.js that is older than it was written for. */
const newerRuntime =
  /ERR_UNKNOWN_BUILTIN_MODULE|ERR_UNKNOWN_FILE_EXTENSION|ERR_REQUIRE_ESM|node: bad option|(?:module|package) 'node:|\b(?:Object|Map|Array|Promise|Iterator)\.\w+ is not a function/;

export function needsSetup(text: string, plan: TestPlan, root: string): string | undefined {
  const manager = (): string => packageManager(root, plan.cwd);
  if (text.includes('NODE_MODULE_VERSION')) {
    return `An installed package was built for another version of Node.js. Run "${manager()} rebuild"`;
  }
  if (text.includes('@prisma/client did not initialize yet')) return 'Prisma has no client. Run "prisma generate"';
  const folders = [...new Set(plan.steps.flatMap(({ cwd }) => upwards(cwd)))];
  const outdated = oldPackage(text, folders, root);
  return outdated ? `${outdated}. Run "${manager()} install"` : oldRuntime(text, folders, root);
}

function oldPackage(text: string, folders: string[], root: string): string | undefined {
  const plain = (name = ''): string => name.replace(/[\W_]/g, '').toLowerCase();
  const named = plain(lacksMember.exec(text)?.slice(1).find(Boolean));
  for (const folder of named ? folders : []) {
    const own = readPackage(root, folder);
    const declared = Object.entries({ ...own?.dependencies, ...own?.devDependencies });
    const [name = '', range = ''] = declared.find(([one]) => plain(one) === named) ?? [];
    const installed = upwards(folder).map((above) => readPackage(root, path.join(above, 'node_modules', name)));
    const [least, version] = [leastOf(String(range)), installed.find(Boolean)?.version];
    if (least && version && isOlder(version, least)) {
      return `The project needs ${name} ${least} or later, and ${version} is installed`;
    }
  }
  return undefined;
}

function oldRuntime(text: string, folders: string[], root: string): string | undefined {
  if (!newerRuntime.test(text)) return undefined;
  const wanted = folders.flatMap((folder) => [
    String(readPackage(root, folder)?.engines?.node ?? ''),
    ...['.nvmrc', '.node-version'].map((file) => readText(root, folder, file)),
  ]);
  const least = wanted.map(leastOf).find(Boolean);
  const version = least && (/^Node\.js v([\d.]+)$/m.exec(text)?.[1] ?? versionOnPath());
  if (!least || !version || !isOlder(version, least)) return undefined;
  return `The project needs Node.js ${least} or later, and the tests run on ${version}. Put that version on PATH`;
}

/** In the editor, our own Node.js is not the user's. */
function versionOnPath(): string | undefined {
  const node = findOnPath('node', process.env.PATH);
  return node && /\d[\d.]*/.exec(spawnSync(node, ['--version'], { encoding: 'utf8' }).stdout ?? '')?.[0];
}
