import { type Folder, readIn } from '../folder.js';

/** The command for the folder's own test target. Only the text is read, as even `make -n` runs a Makefile's code. */
export function detectMakeTarget(folder: Folder): string | undefined {
  const file = makefiles.find((name) => folder.files.includes(name));
  const text = file ? readIn(folder, file).replace(/\\\r?\n/g, ' ') : '';
  const targets = [...text.matchAll(rule)].flatMap(([, names = '']) => names.split(/\s+/));
  const target = ['test', 'tests', 'check'].find((name) => targets.includes(name));
  return target && `make ${target}`;
}

/** In the order in which make looks for them. */
const makefiles = ['GNUmakefile', 'makefile', 'Makefile'];

/** A line with `=` after its colon sets a variable, unless a recipe or a comment holds it. */
const rule = /^(?!\t)([^\n:=#]+):(?![^\n;#]*=)/gm;
