import path from 'node:path';
import { execa } from 'execa';
import { editsIn, inOrder } from '../../src/fix/edits/edits.js';
import { languageOf } from '../../src/patch/languages.js';
import { outline } from '../../src/patch/outline.js';
import { spliced } from '../../src/patch/splices.js';

export interface Problem {
  task_id: string;
  entry_point: string;
  prompt: string;
  buggy_solution: string;
  canonical_solution: string;
  test: string;
}

/** A green patch, and the project that it is green in. */
export interface GreenPatch {
  id: string;
  isWrong: boolean;
  before: string;
  after: string;
  test: string;
}

/** As `rules` plans them. */
const mostEdits = 600;
const everyCopyCost = 0.3;

/** The first right patch that the templates give, and the first wrong one. */
export async function greenPatchesOf(problem: Problem): Promise<GreenPatch[]> {
  const { task_id: id, prompt, buggy_solution: solution, entry_point: entry } = problem;
  const before = (prompt + solution).trimStart();
  const found = await python('green_edits.py', { ...problem, buggy: before, edits: await editsOf(before) });
  if (!found) return [];
  const test = `import unittest\nfrom solution import *\n\n\n${found.weakTest}\n\nclass Task(unittest.TestCase):\n    def test_task(self):\n        check(${entry})\n`;
  const patches: GreenPatch[] = found.passesCut ? [{ id, isWrong: true, before, after: found.passesCut, test }] : [];
  if (!found.passesWhole) return patches;
  const { differing } = await python('../fix-rate/unseen_inputs.py', { ...problem, patched: found.passesWhole });
  const isWrong = differing > 0;
  return isWrong && patches.length > 0
    ? patches
    : [...patches, { id, isWrong, before, after: found.passesWhole, test }];
}

async function editsOf(text: string): Promise<string[]> {
  const definitions = await outline('solution.py', text);
  const file = { path: 'solution.py', text, lines: text.split('\n'), language: languageOf('solution.py'), definitions };
  const sites = definitions
    .filter(({ kind, parent }) => kind === 'function' && !parent)
    .map((definition) => ({
      definition,
      rows: [...file.lines.keys()].slice(definition.startRow, definition.endRow + 1),
    }));
  const edits = inOrder(await editsIn(file, sites, []), everyCopyCost).slice(0, mostEdits);
  return edits.map(({ splices }) => spliced(text, splices));
}

async function python(script: string, input: object) {
  const options = { input: JSON.stringify(input), timeout: 20_000, reject: false };
  const { stdout } = await execa('python3', [path.join(import.meta.dirname, script)], options);
  return JSON.parse(stdout || 'null');
}
