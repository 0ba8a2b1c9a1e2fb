import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { cliEnvironment, cliPath } from '../support/cli.js';

const onTerminal = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';

/** Runs the built command on a real pseudo-terminal, which Node cannot open by itself. */
export function openTerminal(args: string[], cwd: string) {
  const env = cliEnvironment({ TERM: 'xterm', NO_COLOR: undefined });
  const child = spawn('python3', ['-c', onTerminal, process.execPath, cliPath, ...args], { cwd, env });
  let raw = '';
  let read = 0;
  let open = true;
  child.stdout.setEncoding('utf8').on('data', (text) => (raw += text));
  const exitCode = once(child, 'close').then(([code]) => {
    open = false;
    return code;
  });

  return {
    exitCode,
    raw: () => raw,
    type: (keys: string) => child.stdin.write(keys),
    /** Waits for `pattern`, and gives all that was shown since the last wait. */
    async see(pattern: RegExp) {
      for (;;) {
        const text = stripVTControlCharacters(raw.slice(read));
        if (pattern.test(text)) {
          read = raw.length;
          return text;
        }
        if (!open) throw new Error(`The command ended without ${pattern}:\n${text}`);
        await sleep(20);
      }
    },
    close: () => child.kill(),
  };
}
