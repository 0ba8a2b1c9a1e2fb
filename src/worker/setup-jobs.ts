import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp } from 'node:fs/promises';
import path from 'node:path';
import { memoryAt } from '../model/choice.js';
import { isLoopback, resolveHost, withoutCredentials } from '../model/host.js';
import { listModels } from '../model/installed.js';
import type { SetupCheck } from '../setup/check.js';
import { runDoctor, type DoctorOptions } from '../setup/doctor.js';
import { formatSize, pullModel, suggestModel } from '../setup/models.js';
import { git } from '../workspace/git.js';
import { installedPath } from '../workspace/installation.js';
import type { JobFront } from './messages.js';

/** Sizes are ready to show. */
export interface ModelChoices {
  host: string;
  installed: { name: string; size: string }[];
  suggested: { name: string; size: string; installed: boolean };
  /** Unknown for another machine. */
  memory?: string;
}

const sample = '1-shipping-js';

export function doctor(request: DoctorOptions, front: JobFront): Promise<SetupCheck[]> {
  return runDoctor({ ...request, signal: front.cancel, confirm: front.confirm });
}

export async function models(setting: string | undefined, front: JobFront): Promise<ModelChoices> {
  const host = resolveHost(setting);
  const installed = await listModels(host, front.cancel);
  const memoryBytes = memoryAt(host);
  const suggested = suggestModel(installed, memoryBytes);
  return {
    host: withoutCredentials(host),
    installed: installed.map(({ name, sizeBytes }) => ({ name, size: formatSize(sizeBytes) })),
    suggested: { ...suggested, size: formatSize(suggested.sizeBytes) },
    memory: isLoopback(host) ? formatSize(memoryBytes) : undefined,
  };
}

export async function pull({ host, name }: { host?: string; name: string }, front: JobFront): Promise<string> {
  await pullModel(host, name, {
    signal: front.cancel,
    onProgress: ({ completedBytes, totalBytes, status }) => {
      if (!totalBytes) return front.report({ kind: 'progress', message: status });
      const message = `${formatSize(completedBytes)} of ${formatSize(totalBytes)}`;
      front.report({ kind: 'progress', message, fraction: completedBytes / totalBytes });
    },
  });
  return name;
}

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
