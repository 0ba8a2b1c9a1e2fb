import { childrenOf } from '../../workspace/folders.js';
import type { GitReader } from '../../workspace/git-reader.js';
import { quoteWord } from '../own-command.js';
import type { Project } from '../project.js';
import { readText } from '../records.js';
import { editFile } from '../text-file.js';
import { agents, type Agent, type AgentName } from './agents.js';
import { addJsonHook, removeJsonHook } from './json-hooks.js';
import { digestOf, Memory } from './memory.js';
import { rememberNewestEntry, type HookOptions } from './stop.js';
import { addTomlHook, removeTomlHook } from './toml-hooks.js';

/** Hosts end a hook after half a minute or so. This outlasts the limit on one run of the tests. */
const verifyTimeoutSeconds = 660;

/** `launch` is the words that start the `closed-loop` command. Gives what to tell the user. */
export async function installHook(
  project: Project,
  name: AgentName,
  launch: string[],
  options: HookOptions,
): Promise<string[]> {
  const agent: Agent = agents[name];
  const chosen = { '--no-handoff': !options.handoff, '--unattended': options.unattended, '--verify': options.verify };
  const flags = Object.entries(chosen).flatMap(([flag, isOn]) => (isOn ? flag : []));
  const timeoutSeconds = options.verify ? verifyTimeoutSeconds : undefined;
  const command = [...launch.map(quoteWord), 'hook', 'run', name, ...flags].join(' ');
  const [file = agent.file] = filesWithHook(project.root, name);
  const memory = originalOf(project.repository, name);
  const changed = editFile(project.root, file, (text, eol) => {
    const edited = agent.json
      ? addJsonHook(text, { file, agent: name, format: agent.json }, eol, command, timeoutSeconds)
      : addTomlHook(text ?? '', eol, command, timeoutSeconds);
    memory.keep({ text: withoutHook(text, file, name, memory), installedDigest: digestOf(edited) });
    return edited;
  });
  if (changed) await rememberNewestEntry(project);
  const when = options.unattended
    ? 'when anything is open'
    : 'when its last message claims passing tests over a red run, or a file or commit that does not exist, or when a new journal entry fails a check other than git_clean';
  return [
    changed
      ? `Installed the stop hook for ${agent.title} in ${file}.`
      : `The stop hook for ${agent.title} is already in ${file}.`,
    options.handoff
      ? `It writes the verdict to the handoff note, ${project.layout.handoff}.`
      : 'It leaves the handoff note alone.',
    agent.block ? `It sends the agent back once ${when}.` : `${agent.title} cannot be sent back.`,
    ...(options.verify ? ['It runs the tests in a sandbox when they are said to pass and no run is recorded.'] : []),
    ...(agent.needs ? [`It needs ${agent.needs} of ${agent.title}.`] : []),
  ];
}

export function removeHook(repository: GitReader, name: AgentName): string[] {
  const agent: Agent = agents[name];
  const memory = originalOf(repository, name);
  const changed = [...new Set([agent.file, ...filesWithHook(repository.root, name)])].filter((file) =>
    editFile(repository.root, file, (text) => withoutHook(text, file, name, memory)),
  );
  memory.forget();
  return [
    changed.length > 0
      ? `Removed the stop hook for ${agent.title} from ${changed.join(' and ')}.`
      : `There is no stop hook for ${agent.title} to remove.`,
  ];
}

/** The configuration without our hook. The text alone does not tell whether an empty list or file was there. */
function originalOf(repository: GitReader, name: AgentName): Memory {
  return new Memory(repository, `before-${name}-hook`);
}

/** A file that has changed since the install has the hook cut out, and goes if that leaves nothing that was the user's. */
function withoutHook(text: string | undefined, file: string, agent: AgentName, memory: Memory): string | undefined {
  if (text === undefined) return text;
  const { text: original, installedDigest } = memory.read();
  if (installedDigest === digestOf(text) && (original === undefined || typeof original === 'string')) return original;
  const { json: format }: Agent = agents[agent];
  const edited = format ? removeJsonHook(text, { file, agent, format }) : removeTomlHook(text);
  const isBare = ['', '{}', JSON.stringify(format?.preamble)].includes(edited.replace(/\s/g, ''));
  return edited !== text && isBare && original === undefined ? undefined : edited;
}

/** Every file in .github/hooks counts, so the user may have moved our entry to another. */
function filesWithHook(root: string, name: AgentName): string[] {
  const folder = '.github/hooks';
  if (!agents[name].file.startsWith(folder)) return [];
  return childrenOf(`${root}/${folder}`)
    .filter((child) => child.isFile() && child.name.endsWith('.json'))
    .map((child) => `${folder}/${child.name}`)
    .filter((file) => readText(root, file).includes(` hook run ${name}`));
}
