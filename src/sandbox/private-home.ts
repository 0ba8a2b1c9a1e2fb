import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ecosystems } from '../runners/ecosystems.js';
import type { PrivateHome, Toolchains } from '../runners/furnishing.js';
import type { Copy } from '../workspace/copy/copy.js';
import { realPathOf } from '../workspace/paths.js';
import { gitSettingsText } from './own-repository.js';

type Base = keyof Toolchains;

/** Version managers and browsers that serve any language, and the toolchains of languages with no ecosystem here. */
const generalToolchains: Toolchains = {
  home: '.local/bin .asdf .asdfrc .tool-versions .proto .nix-profile .rbenv .rvm .gem .nuget/packages .dotnet .ghcup .opam',
  cache: 'ms-playwright selenium',
  config: 'mise',
  data: 'mise gem',
  state: 'mise',
};
const xdgFolders = { cache: '.cache', config: '.config', data: '.local/share', state: '.local/state' };
/** Where each system itself keeps settings, caches and data, below the home folder. */
const systemFolders: Partial<Record<NodeJS.Platform, Toolchains>> = {
  darwin: { config: 'Library/Application Support', cache: 'Library/Caches', data: 'Library/Application Support' },
  win32: { config: 'AppData/Roaming', cache: 'AppData/Local', data: 'AppData/Local' },
};
/** Enough to commit. Signing, credentials and hooks would reach for what a run cannot have. */
const gitSettings = '^(user\\.(name|email)|init\\.defaultbranch|safe\\.directory|core\\.(autocrlf|eol|longpaths))$';

export async function addPrivateHome({ tree, root }: Copy, base: NodeJS.ProcessEnv): Promise<PrivateHome> {
  const real = realPathOf(os.homedir());
  const folder = path.join(tree.top, '.closed-loop-home');
  for (const usual of Object.values(xdgFolders)) tree.addFolder(path.join(folder, usual));
  const all = [generalToolchains, ...ecosystems.flatMap(({ sandbox }) => sandbox?.toolchains ?? [])];
  for (const [kind, names] of all.flatMap((toolchains) => Object.entries(toolchains) as [Base, string][])) {
    for (const usual of foldersOf(kind)) {
      const chosen = usual.startsWith('.') && base[variableOf(kind)];
      for (const name of names.split(/\s+/)) {
        const source = path.join(chosen || path.join(real, usual), name);
        if (fs.existsSync(source)) tree.addLinkIfAbsent(path.join(folder, usual, name), source);
      }
    }
  }

  const settings = await gitSettingsText(root, ['--global', '--includes'], gitSettings);
  if (settings) tree.writeFile(path.join(folder, '.gitconfig'), settings);
  // Tools write in the XDG folders, so the user's values give way to the defaults in the private home.
  const unset = Object.fromEntries(Object.keys(xdgFolders).map((kind) => [variableOf(kind), undefined]));
  const config = systemFolders[process.platform]?.config ?? xdgFolders.config;
  return { folder, real, config, env: { ...unset, ...variablesFor(folder) } };
}

/** Many tools use the XDG folders on every system. */
function foldersOf(kind: Base): string[] {
  if (kind === 'home') return [''];
  const own = systemFolders[process.platform]?.[kind];
  return own ? [xdgFolders[kind], own] : [xdgFolders[kind]];
}

function variableOf(kind: string): string {
  return `XDG_${kind.toUpperCase()}_HOME`;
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
