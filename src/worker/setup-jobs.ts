import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp } from 'node:fs/promises';
import path from 'node:path';
import { git } from '../workspace/git.js';
import { installedPath } from '../workspace/installation.js';

const sample = '1-shipping-js';

export function findOllama(): string | undefined {
  const name = process.platform === 'win32' ? 'ollama.exe' : 'ollama';
  // An editor that was open during the install still has its old PATH.
  const installFolders = [
    path.join(process.env.LOCALAPPDATA ?? '', 'Programs', 'Ollama'),
    '/Applications/Ollama.app/Contents/Resources',
    '/usr/local/bin',
  ];
  const folders = [...(process.env.PATH ?? '').split(path.delimiter), ...installFolders];
  return folders
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, name))
    .find((file) => existsSync(file));
}

/** A new copy each time, so the test is red again and nothing that the user wrote in an earlier one is lost. */
export async function copySample(parent: string): Promise<string> {
  await mkdir(parent, { recursive: true });
  const folder = await mkdtemp(path.join(parent, 'sample-'));
  await cp(installedPath('samples', sample), folder, { recursive: true });
  await git(folder, ['init', '--quiet']);
  return folder;
}
