import path from 'node:path';
import { execa } from 'execa';

/** Runs a script under bench/, which reads JSON and prints JSON, and may import the modules that lie here. */
export async function runPython<Output>(script: string, input: object): Promise<Output> {
  const options = { input: JSON.stringify(input), env: { PYTHONPATH: import.meta.dirname } };
  const { stdout } = await execa('python3', ['-B', path.join(import.meta.dirname, script)], options);
  return JSON.parse(stdout);
}
