import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { agents, isAgentName, type Agent, type AgentName } from '../session/hooks/agents.js';
import { lastMessageOf } from '../session/hooks/last-message.js';
import { judgeStop, type HookOptions } from '../session/hooks/stop.js';
import { openProject } from '../session/project.js';
import { openRepository } from '../workspace/git-reader.js';
import { installedPath } from '../workspace/installation.js';
import { messageOf, UserError } from '../workspace/user-error.js';
import { interruptible } from './interrupt.js';
import { inert, jsonLine, tell } from './text.js';

/** A host writes its input at once, and one that writes none waits this long at every stop. */
const inputWaitMs = 500;
/** The input can hold the agent's last message. More than this is no input of a hook. */
const maxInputCharacters = 16 * 1024 * 1024;

export async function hookCommand(action: string, agent: string, options: HookOptions): Promise<number> {
  if (!isAgentName(agent))
    throw new UserError(`"${agent}" is not an agent. Name one of: ${Object.keys(agents).join(', ')}.`, 'usage');
  if (action === 'run') return run(agent, options);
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
async function run(name: AgentName, options: HookOptions): Promise<number> {
  const agent: Agent = agents[name];
  try {
    const input = agent.block ? await readInput() : {};
    const folder = typeof input.cwd === 'string' && existsSync(input.cwd) ? input.cwd : process.cwd();
    const isActive = typeof input.stop_hook_active === 'boolean' ? input.stop_hook_active : undefined;
    const stop = {
      agent: name,
      sessionId: `${input.session_id ?? input.sessionId}`,
      wasSentBack: agent.block ? isActive : true,
      lastMessage: readLastMessage(input),
    };
    const project = await openProject(folder);
    const { reason, notices } = await judgeStop(project, stop, options, () => runTests(project.root));
    for (const notice of notices) tell(`closed-loop: warning: ${notice}`);
    if (reason && agent.block) process.stdout.write(jsonLine(agent.block(reason)));
  } catch (error) {
    tell(`closed-loop: ${messageOf(error)}`);
  }
  return 0;
}

/** The journal is checked also where the message cannot be had. */
function readLastMessage(input: Record<string, unknown>): string | undefined {
  try {
    return lastMessageOf(input)?.replace(/\r\n?/g, '\n');
  } catch (error) {
    tell(`closed-loop: warning: ${messageOf(error)}`);
    return undefined;
  }
}

/** Nobody is there to ask, so the tests reach only what a person has allowed before. Gives why there is no receipt. */
async function runTests(folder: string): Promise<string | undefined> {
  const { verify } = await import('../sandbox/verify.js');
  const result = await interruptible((cancel) => verify({ folder, isUnattended: true }, { cancel, onNotice: tell }));
  const isRecorded = result.outcome !== 'error' && result.outcome !== 'unproven';
  return isRecorded ? undefined : `No run of the tests was recorded. ${result.message} Try "closed-loop verify".`;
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
