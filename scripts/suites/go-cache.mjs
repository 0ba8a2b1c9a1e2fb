import fs from 'node:fs';
import path from 'node:path';
import { findProgram, makeTempFolder, runOrFail } from '../lab/programs.mjs';

const files = {
  'go.mod': 'module example.com/warm\n\ngo 1.20\n',
  'warm.go': 'package warm\n\nfunc One() int { return 1 }\n',
  'warm_test.go':
    'package warm\n\nimport (\n\t_ "net"\n\t_ "os/exec"\n\t"testing"\n)\n\nfunc TestOne(t *testing.T) { One() }\n',
};

/** A sandbox borrows Go's build cache and cannot add to it, so on a new machine each would compile the standard library. */
export async function warmGoCache() {
  if (!findProgram('go')) return;
  const cwd = makeTempFolder('go');
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(cwd, name), text);
  for (const flags of [[], ['-cover']]) await runOrFail(['go', 'test', ...flags], { cwd });
}
