import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { agents, isAgentName, type Agent } from '../session/hooks/agents.js';
import { judgeStop, type HookOptions } from '../session/hooks/stop.js';
import { openProject } from '../session/project.js';
import { openRepository } from '../workspace/git-reader.js';
import { installedPath } from '../workspace/installation.js';
import { messageOf, UserError } from '../workspace/user-error.js';
import { inert, jsonLine, tell } from './text.js';

/** A host writes its input at once, and one that writes none waits this long at every stop. */
const inputWaitMs = 500;
/** The input can hold the agent's last message. More than this is no input of a hook. */
const maxInputCharacters = 16 * 1024 * 1024;

export async function hookCommand(action: string, agent: string, options: HookOptions): Promise<number> {
  if (!isAgentName(agent))
    throw new UserError(`"${agent}" is not an agent. Name one of: ${Object.keys(agents).join(', ')}.`, 'usage');
  if (action === 'run') return run(agents[agent], options);
  if (action !== 'install' && action !== 'remove')
    throw new UserError(`"${action}" is not an action. Name install, remove or run.`, 'usage');
  const { installHook, removeHook } = await import('../session/hooks/install.js');
  const lines =
    action === 'remove'
      ? removeHook(await openRepository(process.cwd()), agent)
      : await installHook(await openProject(process.cwd()), agent, ownLaunch(), options);
  if (action === 'install' && options.handoff) lines.push('To leave the note alone, install again with --no-handoff.');
  process.stdout.write(inert(`${lines.join('\n')}\n`));
  return 0;
}

/** Always 0: hosts read exit code 2 as "send the agent back", and a fault would do so for ever. */
async function run(agent: Agent, options: HookOptions): Promise<number> {
  try {
    const input = agent.block ? await readInput() : {};
    const folder = typeof input.cwd === 'string' && existsSync(input.cwd) ? input.cwd : process.cwd();
    const isActive = typeof input.stop_hook_active === 'boolean' ? input.stop_hook_active : undefined;
    const stop = { sessionId: `${input.session_id ?? input.sessionId}`, wasSentBack: agent.block ? isActive : true };
    const { reason, notices } = await judgeStop(await openProject(folder), stop, options);
    for (const notice of notices) tell(`closed-loop: warning: ${notice}`);
    if (reason && agent.block) process.stdout.write(jsonLine(agent.block(reason)));
  } catch (error) {
    tell(`closed-loop: ${messageOf(error)}`);
  }
  return 0;
}

/** A host may leave the pipe open, or send nothing at all. */
function readInput(): Promise<Record<string, unknown>> {
  if (process.stdin.isTTY) return Promise.resolve({});
  return new Promise((resolve) => {
    let text = '';
    const finish = (input: Record<string, unknown>): void => {
      clearTimeout(timer);
      process.stdin.destroy();
      resolve(input);
    };
    const timer = setTimeout(() => setImmediate(finish, {}), inputWaitMs);
    process.stdin.setEncoding('utf8').on('data', (chunk: string) => {
      text += chunk;
      if (text.length > maxInputCharacters) return finish({});
      try {
        finish(Object(JSON.parse(text.trim())));
      } catch {
        // The rest may still come.
      }
    });
    process.stdin.on('end', () => finish({})).on('error', () => finish({}));
  });
}

/** The bare name serves a whole team, but only where it will still be on PATH when the hook fires. */
function ownLaunch(): string[] {
  const script = realpathSync(installedPath('dist', 'cli.js'));
  const lasting = (process.env.PATH ?? '')
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder) && !folder.includes('node_modules'));
  const isOnPath = lasting.some((folder) => {
    const bin = path.join(folder, 'closed-loop');
    return existsSync(bin) && (process.platform === 'win32' || realpathSync(bin) === script);
  });
  if (isOnPath) return ['closed-loop'];
  const hasNode = lasting.some((folder) => ['node', 'node.exe'].some((name) => existsSync(path.join(folder, name))));
  return [hasNode ? 'node' : process.execPath, script];
}
