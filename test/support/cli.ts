import { spawn } from 'node:child_process';
import path from 'node:path';

export const cliPath = path.resolve(import.meta.dirname, '../../dist/cli.js');

export interface CliOptions {
  cwd: string;
  /** On top of this process's environment. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  input?: string | Buffer;
}

export interface CliResult {
  exitCode: number | null;
  stdout: string;
  stdoutBytes: Buffer;
  stderr: string;
}

/** Runs the built command with no terminal. */
export function runCli(args: string[], options: CliOptions) {
  return startCli(args, options).done;
}

export function startCli(args: string[], { cwd, env, input }: CliOptions) {
  const child = spawn(process.execPath, [cliPath, ...args], { cwd, env: cliEnvironment(env) });
  const stdout: Buffer[] = [];
  let stderr = '';
  child.stdout.on('data', (chunk) => stdout.push(chunk));
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
  child.stdin.on('error', () => undefined).end(input);
  const done = new Promise<CliResult>((resolve, reject) => {
    child.on('error', reject).on('close', (exitCode) => {
      const stdoutBytes = Buffer.concat(stdout);
      resolve({ exitCode, stdout: stdoutBytes.toString(), stdoutBytes, stderr });
    });
  });
  return { child, done };
}

/** Port 0 can have no server, so a test that names no host never reaches the developer's own Ollama. */
export function cliEnvironment(env?: NodeJS.ProcessEnv) {
  return { ...process.env, NODE_OPTIONS: undefined, OLLAMA_HOST: '127.0.0.1:0', ...env };
}
