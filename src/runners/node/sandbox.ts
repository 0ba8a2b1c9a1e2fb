import { existsSync } from 'node:fs';
import path from 'node:path';
import { installedPath } from '../../workspace/installation.js';
import { findAbove, readText } from '../folder.js';
import type { Furnishing, Listing, SandboxNeeds, SandboxSite } from '../furnishing.js';
import { nodeOption } from './hooks.js';
import { addNodeModules } from './node-modules.js';

export const nodeSandbox: SandboxNeeds = {
  toolchains: {
    home: `.nvm .volta .fnm .nodenv .node-version .bun .npm/_cacache .npm/_npx .node_modules .yarn/berry .pnpm-store
      Library/pnpm AppData/Roaming/npm`,
    cache: 'node/corepack puppeteer Cypress mongodb-binaries prisma',
    data: 'pnpm fnm',
  },
  // npm sets these for a script, and node:test for a test.
  parentVariables: /^(npm_(package|lifecycle)_.*|npm_config_local_prefix|INIT_CWD|NODE_TEST_CONTEXT)$/,
  standsIn(root, listing) {
    const folders = nodeModulesIn(root, listing);
    return (file) => folders.includes(file);
  },
  furnish,
};

const yarnStore = /(^|\/)\.yarn(\/(cache|unplugged|releases|plugins))?$/;
const settingsFile = /(^|\/)(package\.json|vite(st)?\.([\w-]+\.)*[cm]?[jt]s)$/;
/** npm writes in these, and their defaults lie in the private home. */
const writtenPlace = /^npm_config_(cache|logs_dir)$/i;

async function furnish(site: SandboxSite): Promise<Furnishing> {
  const { copy, listing, plan } = site;
  const { root, copyRoot, tree } = copy;
  const { linked, hasWorkspacePackages } = await addNodeModules(copy, nodeModulesIn(root, listing), selfWriting(site));
  const above = findAbove(root, 'node_modules');
  if (above) tree.addLinkIfAbsent(path.join(tree.top, 'node_modules'), above);
  const stores = listing.ignoredFolders.filter((folder) => yarnStore.test(folder));
  for (const store of stores) tree.addLinkIfAbsent(path.join(copyRoot, store), path.join(root, store));

  // A linked package may import one of the workspace without declaring it.
  const redirects = hasWorkspacePackages && linked.length > 0;
  const redirect = nodeOption('--require', installedPath('runtime', 'sandbox', 'redirect.cjs'));
  return {
    linked,
    excluded: stores,
    isGuarded: !plan.steps.some((step) => /\b(bun|deno)\b/.test(step.text)),
    variables: (env) => ({
      ...Object.fromEntries(Object.keys(env).flatMap((name) => (writtenPlace.test(name) ? [[name, undefined]] : []))),
      ...(redirects && { NODE_OPTIONS: `${redirect} ${env.NODE_OPTIONS ?? ''}`.trim() }),
      npm_config_update_notifier: 'false',
      pnpm_config_verify_deps_before_run: 'false',
    }),
  };
}

function nodeModulesIn(root: string, { ignoredFolders, links }: Listing): string[] {
  return [...ignoredFolders, ...links].filter(
    (folder) => path.posix.basename(folder) === 'node_modules' && existsSync(path.join(root, folder)),
  );
}

/** The installed packages that these tests make write in their own folder, which a link would not allow. */
function selfWriting({ plan, listing }: SandboxSite): string[] {
  const settings = listing.files.filter((file) => settingsFile.test(file)).map((file) => readText(plan.root, file));
  const texts = [...plan.steps.map((step) => step.text), ...settings];
  // vitest's type check keeps tsc's build state beside vitest's own code.
  return texts.some((text) => /--typecheck|vitest typecheck|\btypecheck\s*:\s*\{/.test(text)) ? ['vitest'] : [];
}
