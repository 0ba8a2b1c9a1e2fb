import fs from 'node:fs';
import path from 'node:path';
import { realPathOf, within } from '../../workspace/paths.js';
import type { Copy } from '../../workspace/copy/copy.js';
import { findAbove } from '../../sandbox/neighbours.js';

const commentOrPath = /\/\/.*|(?<=\s)(?:"((?:\.|\/|[A-Z]:)[^"\n]*)"|((?:\.|\/|[A-Z]:)[^\s)]*))/g;

/**
 * A `go.work` that lies outside the workspace, or names its modules by absolute path, would build the real source.
 * Gives the value of GOWORK for one that names the copy's modules, where that is needed.
 */
export function redirectGoWork(copy: Copy, cwd: string, chosen: string | undefined): string | undefined {
  if (chosen === 'off') return chosen;
  const file = chosen && chosen !== 'auto' ? chosen : findAbove(path.join(copy.root, cwd, 'go.mod'), 'go.work');
  if (!file || !fs.existsSync(file)) return undefined;
  const own = within(copy.root, realPathOf(file));
  let namesWorkspace = false;
  const text = fs.readFileSync(file, 'utf8').replace(commentOrPath, (match, quoted?: string, bare?: string) => {
    const written = quoted ?? bare;
    if (written === undefined) return match;
    const folder = realPathOf(path.resolve(path.dirname(file), written));
    const inside = within(copy.root, folder);
    if (inside !== undefined && path.isAbsolute(written)) namesWorkspace = true;
    return JSON.stringify(inside === undefined ? folder : path.join(copy.copyRoot, inside));
  });
  const inCopy = own !== undefined && path.join(copy.copyRoot, own);
  if (inCopy && copy.tree.kindOf(inCopy) && !namesWorkspace) return chosen && inCopy;

  const redirected = path.join(copy.tree.top, '.closed-loop-go', 'go.work');
  copy.tree.writeFile(redirected, text);
  if (fs.existsSync(`${file}.sum`)) copy.tree.copyFile(`${file}.sum`, `${redirected}.sum`);
  return redirected;
}
