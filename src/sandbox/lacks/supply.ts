import fs from 'node:fs';
import path from 'node:path';
import { realPathOf, within } from '../../workspace/paths.js';
import { UserError } from '../../workspace/user-error.js';
import { isPort } from '../permission.js';
import type { Prepared } from '../prepare.js';
import { LeftOut } from './left-out.js';
import { mayBeAllowed } from './needs.js';

/** Puts what the user has allowed where runs look for it: a real folder as a link, and what they may read as a copy. */
export function supplyAllowed(prepared: Prepared): void {
  const { copy, permissions, tmp } = prepared;
  for (const { kind, target } of permissions.all) {
    const real = target && !isPort(target) ? realPathOf(path.resolve(copy.root, target)) : undefined;
    if (!real || !fs.existsSync(real)) continue;
    if (kind === 'folder' && !mayBeAllowed(real, prepared)) {
      const message = `${real} holds the workspace's source, which no test run may change. Allow another folder.`;
      throw new UserError(message, 'needs-permission');
    }
    if (kind !== 'read') tmp.show([real]);
    for (const item of placesOf(prepared, real).filter(({ place }) => isFree(prepared, place))) {
      copy.tree.addFolder(path.dirname(item.place));
      if (kind === 'read') item.copyIn(prepared);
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
