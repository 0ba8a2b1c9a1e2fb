import fs from 'node:fs';
import path from 'node:path';
import { realPathOf, within } from '../../workspace/paths.js';
import { UserError } from '../../workspace/user-error.js';
import { mayBeAllowed } from '../confine/confinement.js';
import { isPort, targetOf } from '../permission.js';
import type { Prepared } from '../prepare.js';
import { LeftOut } from './left-out.js';

/** Puts what the user has allowed where runs look for it: a real folder as a link, and what they may read as a copy. */
export function supplyAllowed(prepared: Prepared): void {
  const { copy, permissions, tmp, snapshot } = prepared;
  for (const permission of permissions.all) {
    const real = realPathOf(path.resolve(copy.root, targetOf(permission)));
    const isPath = 'target' in permission && !isPort(permission.target);
    if (!isPath || !fs.existsSync(real)) continue;
    if (permission.kind === 'folder' && !mayBeAllowed(real, copy.root, snapshot.files)) {
      const message = `${real} holds the workspace's source, which no test run may change. Allow another folder.`;
      throw new UserError(message, 'needs-permission');
    }
    if (permission.kind !== 'read') tmp.show([real]);
    for (const item of placesOf(prepared, real).filter(({ place }) => isFree(prepared, place))) {
      copy.tree.addFolder(path.dirname(item.place));
      if (permission.kind === 'read') item.copyIn(prepared);
      else item.linkIn(prepared);
      copy.tree.adopt(item.place);
    }
  }
}

function placesOf({ copy, home, neighbours }: Prepared, real: string): LeftOut[] {
  const [inHome, beside] = [within(home.real, real), within(neighbours.ancestor, real)];
  const isOutside = within(copy.root, real) === undefined;
  return [
    ...(beside ? [new LeftOut('beside', real, path.join(copy.tree.top, beside))] : []),
    ...(inHome && isOutside ? [new LeftOut('home', real, path.join(home.folder, inHome))] : []),
  ];
}

/** Nothing is there, and no link stands on the way. */
function isFree(prepared: Prepared, place: string): boolean {
  const { tree } = prepared.copy;
  const above = tree.kindOf(path.dirname(place));
  return !tree.kindOf(place) && (above ? above === 'folder' : isFree(prepared, path.dirname(place)));
}
