export interface Agent {
  title: string;
  /** Its configuration, relative to the repository's root. */
  file: string;
  /** Absent for gptme, whose configuration is TOML. */
  json?: {
    event: string;
    /** What the file must hold besides its hooks. */
    preamble?: Record<string, unknown>;
    entry(command: string): Record<string, unknown>;
  };
  /** What sends the agent back. Absent where nothing can. */
  block?(reason: string): object;
}

export const agents = {
  claude: {
    title: 'Claude Code',
    file: '.claude/settings.json',
    json: { event: 'Stop', entry: (command) => ({ hooks: [{ type: 'command', command }] }) },
    block: (reason) => ({ decision: 'block', reason }),
  },
  vscode: {
    title: "VS Code's agent",
    file: '.github/hooks/closed-loop-vscode.json',
    json: { event: 'Stop', entry: (command) => ({ type: 'command', command }) },
    block: (reason) => ({ hookSpecificOutput: { hookEventName: 'Stop', decision: 'block', reason } }),
  },
  copilot: {
    title: 'Copilot CLI',
    file: '.github/hooks/closed-loop-copilot.json',
    json: {
      event: 'agentStop',
      preamble: { version: 1 },
      entry: (bash) => ({ type: 'command', bash, ...(process.platform === 'win32' && { powershell: `& ${bash}` }) }),
    },
    block: (reason) => ({ decision: 'block', reason }),
  },
  gptme: { title: 'gptme', file: 'gptme.toml' },
} satisfies Record<string, Agent>;

export type AgentName = keyof typeof agents;

export function isAgentName(name: string): name is AgentName {
  return Object.hasOwn(agents, name);
}

/** Whether a hook's command is ours and nothing else, wherever Closed Loop was installed at the time. */
export function isOurCommand(command: unknown, agent: string): boolean {
  if (typeof command !== 'string') return false;
  const unquoted = command.replace(/'[^']*'|"[^"]*"/g, '');
  return (
    !/[;&|]/.test(unquoted) &&
    new RegExp(`(closed-loop[\\w.]*|dist[\\\\/]cli\\.js)['"]? hook run ${agent}( --[\\w-]+)*$`).test(command)
  );
}
