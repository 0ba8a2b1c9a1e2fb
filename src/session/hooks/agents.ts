export interface Agent {
  title: string;
  /** Its configuration, relative to the repository's root. */
  file: string;
  /** What the agent must be for the hook to run at all. */
  needs?: string;
  /** Absent for gptme, whose configuration is TOML. */
  json?: {
    event: string;
    /** What the file must hold besides its hooks. */
    preamble?: Record<string, unknown>;
    entry(command: string): Record<string, unknown>;
    /** The key of the time limit, in seconds. */
    timeoutKey: string;
  };
  /** What sends the agent back. Absent where nothing can. */
  block?(reason: string): object;
}

/** VS Code and Copilot each run all of `.github/hooks`, and each obeys only its own one of these two shapes. */
const blockEither = (reason: string): object => ({
  decision: 'block',
  reason,
  hookSpecificOutput: { hookEventName: 'Stop', decision: 'block', reason },
});
/** On Windows both use PowerShell, which needs `&` before a quoted path. */
const inPowerShell = (command: string): string => `& ${command}`;

export const agents = {
  claude: {
    title: 'Claude Code',
    file: '.claude/settings.json',
    json: { event: 'Stop', entry: (command) => ({ hooks: [{ type: 'command', command }] }), timeoutKey: 'timeout' },
    block: (reason) => ({ decision: 'block', reason }),
  },
  vscode: {
    title: "VS Code's agent",
    file: '.github/hooks/closed-loop-vscode.json',
    json: {
      event: 'Stop',
      entry: (command) => ({
        type: 'command',
        command,
        windows: inPowerShell(command),
        powershell: inPowerShell(command),
      }),
      timeoutKey: 'timeout',
    },
    block: blockEither,
  },
  copilot: {
    title: 'Copilot CLI',
    file: '.github/hooks/closed-loop-copilot.json',
    json: {
      event: 'agentStop',
      preamble: { version: 1 },
      entry: (bash) => ({ type: 'command', bash, powershell: inPowerShell(bash) }),
      timeoutKey: 'timeoutSec',
    },
    block: blockEither,
  },
  gptme: { title: 'gptme', file: 'gptme.toml', needs: 'version 0.33 or later' },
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
