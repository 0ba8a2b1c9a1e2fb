import type { AgentName } from '../session/hooks/agents.js';
import { installHook, removeHook } from '../session/hooks/install.js';
import type { HookOptions } from '../session/hooks/stop.js';
import { openProject } from '../session/project.js';
import { openRepository } from '../workspace/git-reader.js';
import { writeLauncher, type LauncherPlace } from './launcher.js';

interface Hook {
  folder: string;
  agent: AgentName;
}

export async function install(hook: Hook & LauncherPlace & { options: HookOptions }): Promise<string[]> {
  const launcher = writeLauncher(hook);
  return installHook(await openProject(hook.folder), hook.agent, [launcher], hook.options);
}

export async function remove({ folder, agent }: Hook): Promise<string[]> {
  return removeHook(await openRepository(folder), agent);
}
