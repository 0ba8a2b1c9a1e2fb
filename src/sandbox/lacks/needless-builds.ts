import fs from 'node:fs';
import path from 'node:path';
import { learn, shortcutsFor } from '../../runners/execute/shortcuts.js';
import { isTestPath } from '../../runners/test-paths.js';
import { isRed, type TestRun } from '../../runners/test-run.js';
import type { Prepared } from '../prepare.js';
import type { Scene, Stage } from '../stage.js';
import { failAlike } from '../warm/alike.js';

/** A test that loads or runs this fails for it. */
const unusable = 'throw new Error("This was not built.");\n';

/**
 * Spares later runs of some red tests the build, where their file only has to find some of its output. That is so if
 * they run the source itself, and fail alike with those files unusable and all other output missing. It follows their unpatched `run` at once.
 */
export async function spareBuild(prepared: Prepared, stage: Stage, scene: Scene, run: TestRun): Promise<void> {
  const { plan } = scene;
  const red = run.tests.filter(isRed);
  const reruns = red.flatMap(({ rerun }) => rerun ?? []);
  const isBuilt = plan.steps.some(({ compiles }) => compiles) && !shortcutsFor(plan, reruns).includes('unbuilt');
  if (!isBuilt || red.length === 0 || reruns.length < red.length) return;

  const { tree, copyRoot } = prepared.copy;
  const inCopy = (file: string): string => path.join(copyRoot, file);
  const units = [...new Set(reruns.map(({ unit }) => unit))];
  const texts = units.map((unit) => tree.read(inCopy(unit)));
  const isNamed = (file: string): boolean => texts.some((text) => text?.includes(`/${file}`));
  const outputs = stage.readWritten((file) => !tree.kindOf(inCopy(file)) && isNamed(file));
  const putIn = (): void => {
    for (const file of outputs.keys()) {
      fs.mkdirSync(path.dirname(inCopy(file)), { recursive: true });
      fs.writeFileSync(inCopy(file), unusable);
    }
  };
  const unbuilt = { ...plan, steps: plan.steps.filter(({ compiles }) => !compiles) };
  const trial = await stage.test({ ...scene, plan: unbuilt, only: red, mayBeAbsent: true, coverage: true, putIn });
  const isSource = (file: string): boolean => !!tree.kindOf(inCopy(file)) && !isTestPath(file);
  if (!failAlike(red, trial.run) || ![...(trial.run.executed?.all.keys() ?? [])].some(isSource)) return;

  await stage.reset();
  for (const [file, bytes] of outputs) {
    tree.writeFile(inCopy(file), bytes);
    // A build tool must never take it for current.
    fs.utimesSync(inCopy(file), 0, 0);
  }
  await tree.seal();
  learn(plan, 'unbuilt', reruns, true);
}
