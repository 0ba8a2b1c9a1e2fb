import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { makeFolder } from './repository.js';

export const layers = ['bubblewrap', 'unshare', 'guards'] as const;
export type Layer = (typeof layers)[number];

const probes = { bubblewrap: 'bwrap --ro-bind / / --unshare-net true', unshare: 'unshare -Urmn true', guards: 'true' };
const refused = { bubblewrap: [], unshare: ['bwrap'], guards: ['bwrap', 'unshare'] };

/** A PATH on which the better layers fail as they do where the kernel refuses them. */
export function pathFor(layer: Layer) {
  const folder = makeFolder();
  for (const name of refused[layer]) {
    const script = `#!/bin/sh\necho '${name}: No permissions to create a new namespace' >&2\nexit 1\n`;
    fs.writeFileSync(path.join(folder, name), script, { mode: 0o755 });
  }
  return `${folder}${path.delimiter}${process.env.PATH}`;
}

/** For a test under `isolateSandboxes`, which puts the environment back. It is skipped where the layer does not work. */
export function useLayer(layer: Layer, test: Mocha.Context) {
  if (process.platform !== 'linux' || spawnSync('sh', ['-c', probes[layer]]).status !== 0) test.skip();
  delete process.env.CLOSED_LOOP_BUBBLEWRAP;
  process.env.PATH = pathFor(layer);
}
