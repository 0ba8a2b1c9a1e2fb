import fs from 'node:fs';
import path from 'node:path';
import { layOutCommit, textAt } from '../commits/lay-out.js';
import { withSlip, type Slip } from './list.js';

export function layOutSlip(clone: string, slip: Slip, root: string): void {
  layOutCommit(clone, slip.commit, root);
  const versions = {
    commit: textAt(clone, slip.commit, slip.path),
    parent: textAt(clone, `${slip.commit}^`, slip.path),
  };
  fs.writeFileSync(path.join(root, slip.path), withSlip(slip, versions));
}
