import * as z from 'zod/mini';
import { differingSpan } from '../patch/differing-span.js';
import { insertion, spliced, type Splice } from '../patch/splices.js';
import { descendants, withTree, type SyntaxNode } from '../patch/syntax.js';
import { variantVariable, type BatchRecipe } from '../runners/batch-recipe.js';
import { runnerNamed } from '../runners/ecosystems.js';
import { loneStep } from '../runners/execute/warm.js';
import type { Runner } from '../runners/runner.js';
import type { PlannedStep } from '../runners/test-plan.js';
import type { Rerun } from '../runners/test-run.js';
import { installedPath } from '../workspace/installation.js';
import type { SourceFile, Texts } from './codebase.js';
import type { Problem } from './problem.js';
import { runTool } from './run-tool.js';
import { witnessesAmong } from './witnesses.js';

/** One candidate, as another text for a block of a file. */
interface Variant {
  number: number;
  file: SourceFile;
  start: number;
  end: number;
  text: string;
}

/** Of all variants together. More would take longer to compile than the project does. */
const mostChars = 80_000;
const jobFile = 'closed-loop-batch.json';
const line = z.object({ number: z.number(), answer: z.enum(['promising', 'failed', 'slow']) });

/** One that is `slow` is mostly an endless loop, but a test may take far longer to pass than it took to fail. */
export type BatchAnswer = z.infer<typeof line>['answer'];

/**
 * Where each candidate would cost a build, this builds many into one test program, behind a switch. A variant is not
 * quite its candidate, so the answers only say which are worth a run of their own.
 */
export class Batch {
  private constructor(
    private readonly problem: Problem,
    private readonly recipeFor: NonNullable<Runner['batch']>,
    private readonly step: PlannedStep,
    private readonly tests: Rerun[],
  ) {}

  /** Nothing, where the targets' runner has no batches. */
  static for(problem: Problem): Batch | undefined {
    const { targets, unloaded, needsSuite } = problem.judge.baseline;
    const reruns = witnessesAmong(targets).flatMap(({ rerun }) => rerun ?? []);
    const tests = reruns.filter(({ unit }) => unit === reruns[0]?.unit);
    const step =
      tests.length > 0 && unloaded.length === 0 && !needsSuite ? loneStep(problem.repair.plan, tests) : undefined;
    const recipeFor = runnerNamed(step?.runner)?.batch;
    // With no wall, a command may start only what it starts unpatched, and this one exists only as a patch.
    if (!problem.repair.sandbox.confinement.wall) return undefined;
    return step && recipeFor && new Batch(problem, recipeFor, step, tests);
  }

  /** How a few of the targets fare with each of `candidates`, by its index. One that fits no batch, or not into `ms` of runs, has no answer. */
  async run(
    candidates: readonly (Texts | undefined)[],
    ms: number,
    signal: AbortSignal,
  ): Promise<Map<number, BatchAnswer>> {
    const { repair, codebase } = this.problem;
    const { step, tests } = this;
    const variants = await this.variantsOf(candidates);
    const sources = new Map(variants.map(({ file }) => [file.path, file.text]));
    const recipe = variants.length > 0 && this.recipeFor({ plan: repair.plan, step, tests, sources });
    if (!recipe) return new Map();
    const job = {
      ...recipe,
      files: [...sources.keys()],
      buildIn: step.cwd,
      env: step.env,
      variable: variantVariable,
      ms,
    };
    const texts = new Map([...switched(variants, recipe), ...(recipe.helpers ?? []), [jobFile, JSON.stringify(job)]]);
    // A project in a compiled language may have no Node.js, so the script gets the one that runs us.
    const words = [process.execPath, installedPath('runtime', 'tools', 'batch.cjs'), jobFile];
    const tool = { words, cwd: '.', env: { ELECTRON_RUN_AS_NODE: '1' } };
    const answers = await runTool({ repair, codebase: codebase.keeping(texts), signal }, tool, line);
    return new Map(answers.map(({ number, answer }) => [number, answer]));
  }

  private async variantsOf(candidates: readonly (Texts | undefined)[]): Promise<Variant[]> {
    const edits = candidates.flatMap((texts, number) =>
      texts?.size === 1 ? [...texts].map(([path, text]) => ({ number, path, text: text ?? '' })) : [],
    );
    const variants: Variant[] = [];
    for (const path of new Set(edits.map((edit) => edit.path))) {
      const file = await this.problem.codebase.file(path);
      if (!file?.language) continue;
      await withTree(file.language, file.text, (root) => {
        for (const { number, text } of edits.filter((edit) => edit.path === path))
          variants.push(...variantOf(number, file, text, root));
      });
    }
    let chars = 0;
    return variants.sort((a, b) => a.number - b.number).filter(({ text }) => (chars += text.length) <= mostChars);
  }
}

function variantOf(number: number, file: SourceFile, edited: string, root: SyntaxNode): Variant[] {
  const { start, end, newEnd } = differingSpan(file.text, edited);
  const isAround = (node: SyntaxNode): boolean =>
    node.type === 'block' && node.startIndex < start && end < node.endIndex;
  let block = root.descendantForIndex(start, end);
  while (block && !isAround(block)) block = block.parent;
  // Go refuses a label that a function has twice.
  if (!block || descendants(block, ['labeled_statement']).length > 0) return [];
  const text = edited.slice(block.startIndex, block.endIndex + newEnd - end);
  return [{ number, file, start: block.startIndex, end: block.endIndex, text }];
}

/** Each block becomes `{ if on(1) {…} else if on(2) {…} else {…} }`, which reads the same in Go and in Rust. */
function switched(variants: readonly Variant[], { isOn }: BatchRecipe): Map<string, string> {
  const files = [...new Set(variants.map(({ file }) => file))];
  return new Map(
    files.map((file) => {
      const own = variants.filter((variant) => variant.file === file);
      const splices = [...new Map(own.map(({ start, end }) => [start, end]))].flatMap(([start, end]): Splice[] => {
        const branches = own
          .filter((variant) => variant.start === start)
          .map(({ number, text }) => `/*variant ${number}*/if ${isOn(number)} ${text} else/*end*/\n`);
        return [insertion(start, `{\n${branches.join('')}`), insertion(end, '}')];
      });
      return [file.path, spliced(file.text, splices)];
    }),
  );
}
