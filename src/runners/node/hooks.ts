import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { installedPath } from '../../workspace/installation.js';
import type { Launch } from '../runner.js';

/** Loads runtime/runners/python into every Python that the command starts, however it gets there. */
export function hookPython(launch: Launch): undefined {
  const folder = installedPath('runtime', 'runners', 'python');
  const others = (launch.env.PYTHONPATH ?? '').split(path.delimiter).filter((entry) => entry && entry !== folder);
  launch.env.PYTHONPATH = [folder, ...others].join(path.delimiter);
  launch.env.CLOSED_LOOP_PYTHON_STARTUP = path.join(folder, 'closed_loop_startup.py');
  writeRequest(launch);
}

/** Loads runtime/runners/node into every Node.js that the command starts. */
export function hookNode(launch: Launch): undefined {
  addNodeOption(launch, '--require', installedPath('runtime', 'runners', 'node', 'preload.cjs'));
  delete launch.env.NODE_TEST_CONTEXT;
  writeRequest(launch);
}

/** For runners whose code Node.js loads itself, so that its own counts fit the files. */
export function hookNodeWithCoverage(launch: Launch): undefined {
  if (launch.coverage) launch.env.NODE_V8_COVERAGE = path.join(launch.scratch, 'v8');
  hookNode(launch);
}

export function addNodeOption(launch: Launch, flag: string, value: string): void {
  const option = `${flag}=${JSON.stringify(value)}`;
  const options = launch.env.NODE_OPTIONS ?? '';
  if (!options.includes(option)) launch.env.NODE_OPTIONS = `${options} ${option}`.trim();
}

/** Test names travel in a file, where no shell sees them. */
function writeRequest(launch: Launch): void {
  const file = path.join(launch.scratch, 'request.json');
  const only = launch.only?.map(({ unit, names }) => ({ file: path.join(launch.root, unit), names }));
  writeFileSync(file, JSON.stringify({ root: launch.root, only, coverage: launch.coverage }));
  launch.env.CLOSED_LOOP_REQUEST = file;
}
