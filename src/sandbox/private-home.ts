import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { git } from '../workspace/git.js';
import { realPathOf } from '../workspace/paths.js';
import type { Copy } from '../workspace/copy/copy.js';

/** The home folder that runs get. It lies in the copy's tree, and so is reset with it. */
export interface PrivateHome {
  folder: string;
  /** The user's own. */
  real: string;
  /** The variables that lead there. An undefined one has a default that does. */
  env: NodeJS.ProcessEnv;
}

type Base = 'home' | 'cache' | 'config' | 'data' | 'state';

/** Where toolchains, version managers and package caches live. Each is linked, and a run can only read it. */
const toolchains: Record<Base, string> = {
  home: `.cargo .rustup .pyenv .python-version .conda .condarc .virtualenvs .local/lib .local/bin .local/pipx Library/Python
    .nvm .volta .fnm .nodenv .node-version .bun .npm/_cacache .npm/_npx .node_modules .yarn/berry .pnpm-store Library/pnpm
    .asdf .asdfrc .tool-versions .proto .pixi .goenv .gvm sdk .m2/repository .sdkman .jenv .rbenv .rvm .gem .nuget/packages
    .dotnet .ghcup .opam .nix-profile AppData/Roaming/Python AppData/Roaming/npm`,
  cache: `node/corepack ms-playwright puppeteer Cypress mongodb-binaries prisma pypoetry/virtualenvs huggingface/hub
    torch/hub selenium`,
  config: 'mise',
  data: 'mise uv/python uv/tools pnpm fnm virtualenvs hatch pdm pipx gem',
  state: 'mise',
};
const xdgFolders = { cache: '.cache', config: '.config', data: '.local/share', state: '.local/state' };
/** Tools write in these, so the user's values give way to defaults in the private home. */
const writtenPlaces = /^(XDG_(CACHE|CONFIG|DATA|STATE)_HOME|npm_config_(cache|logs_dir)|(UV|PIP)_CACHE_DIR)$/i;
/** Enough to commit. Signing, credentials and hooks would reach for what a run cannot have. */
const gitSettings = '^(user\\.(name|email)|init\\.defaultbranch|safe\\.directory|core\\.(autocrlf|eol|longpaths))$';

export async function addPrivateHome({ tree, root }: Copy, base: NodeJS.ProcessEnv): Promise<PrivateHome> {
  const real = realPathOf(os.homedir());
  const folder = path.join(tree.top, '.closed-loop-home');
  for (const usual of Object.values(xdgFolders)) tree.addFolder(path.join(folder, usual));
  for (const [kind, names] of Object.entries(toolchains) as [Base, string][]) {
    for (const usual of foldersOf(kind)) {
      const chosen = usual.startsWith('.') && base[`XDG_${kind.toUpperCase()}_HOME`];
      for (const name of names.split(/\s+/)) {
        const source = path.join(chosen || path.join(real, usual), name);
        if (fs.existsSync(source)) tree.addLink(path.join(folder, usual, name), source);
      }
    }
  }

  const settings = await git(root, ['config', '--global', '--includes', '-z', '--get-regexp', gitSettings]);
  const lines = [...settings.matchAll(/([^\0.]+)\.([^\0\n]+)\n([^\0]*)\0/g)].map(
    ([, section, key, value]) => `[${section}]\n\t${key} = ${JSON.stringify(value)}\n`,
  );
  if (lines.length > 0) tree.writeFile(path.join(folder, '.gitconfig'), lines.join(''));
  return { folder, real, env: { ...withoutWrittenPlaces(base), ...variablesFor(folder) } };
}

/** Where this system keeps a user's settings, below the home folder. */
export function configFolder(): string {
  if (process.platform === 'win32') return 'AppData/Roaming';
  return process.platform === 'darwin' ? 'Library/Application Support' : xdgFolders.config;
}

/** Many tools use the XDG folders on every system. */
function foldersOf(kind: Base): string[] {
  if (kind === 'home') return [''];
  const onMac = kind === 'cache' ? 'Library/Caches' : configFolder();
  const own = { darwin: [onMac], win32: ['AppData/Local'] }[process.platform as string] ?? [];
  return [xdgFolders[kind], ...(kind === 'cache' || kind === 'data' ? own : [])];
}

function withoutWrittenPlaces(base: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.keys(base).flatMap((name) => (writtenPlaces.test(name) ? [[name, undefined]] : [])));
}

function variablesFor(folder: string): NodeJS.ProcessEnv {
  if (process.platform !== 'win32') return { HOME: folder };
  return {
    HOME: folder,
    USERPROFILE: folder,
    HOMEDRIVE: folder.slice(0, 2),
    HOMEPATH: folder.slice(2),
    APPDATA: path.join(folder, 'AppData', 'Roaming'),
    LOCALAPPDATA: path.join(folder, 'AppData', 'Local'),
  };
}
