import { loopsIn, type Loop } from '../../patch/loops.js';
import { definitionAt } from '../../patch/outline.js';
import type { StackFrame } from '../../runners/stall.js';
import type { Codebase, SourceFile } from '../codebase.js';
import { changedRows, type Work } from '../diagnose/work.js';
import type { Rows } from '../failure.js';

/**
 * What a stalled test is doing, by its source. It `spins` in a loop with no set end, `waits` for something, `works`
 * in code that should end by itself, or `sleeps` for a set time.
 */
export type Doing = 'spins' | 'waits' | 'works' | 'sleeps';

export interface Scene {
  doing: Doing;
  /** From the line to show outwards. That is the loop's own first line, where there is one: the rest differ from look to look. */
  frames: StackFrame[];
  /** That line's code. */
  code?: string;
}

const sleep = /\b([sS]leep|setTimeout|delay)\(/;
const wait =
  /\b(a?wait|acquire|lock|recv)\w*\(|\.(get|join|take|accept|result)\(\)|\bwith .*lock|\bsynchronized\b|<-|\bselect \{|\bsetInterval\(|\bnew Promise\b/i;

/** A file is looked at several times a second. */
const known = new WeakMap<SourceFile, Loop[]>();

/** Without a stack, the `work` stands in for one. */
export async function sceneOf(frames: readonly StackFrame[], work: Work, codebase: Codebase): Promise<Scene> {
  const lineOf = async ({ file, line }: StackFrame): Promise<string> =>
    (await codebase.file(file))?.lines[line - 1]?.trim() ?? '';
  const scene = frames.length > 0 ? await onStack(frames, work, codebase, lineOf) : await inWork(work);
  return { ...scene, code: scene.frames[0] && (await lineOf(scene.frames[0])) };
}

async function onStack(
  frames: readonly StackFrame[],
  work: Work,
  codebase: Codebase,
  lineOf: (frame: StackFrame) => Promise<string>,
): Promise<Scene> {
  const around: { frames: StackFrame[]; change: number }[] = [];
  for (const [index, frame] of frames.entries()) {
    const rows = changedRows(work, frame.file);
    for (const loop of await openLoopsIn(await codebase.file(frame.file))) {
      if (!holds(loop, frame.line - 1)) continue;
      const outwards = [{ ...frame, line: loop.startRow + 1 }, ...frames.slice(index + 1)];
      around.push({ frames: outwards, change: changeOf(loop, rows) });
    }
  }
  const [loop] = around.sort((a, b) => b.change - a.change);
  const innermost = frames[0] ? await lineOf(frames[0]) : '';
  if (sleep.test(innermost)) return { doing: loop ? 'waits' : 'sleeps', frames: loop?.frames ?? [...frames] };
  if (wait.test(innermost) && !loop?.change) return { doing: 'waits', frames: [...frames] };
  return loop ? { doing: 'spins', frames: loop.frames } : { doing: 'works', frames: [...frames] };
}

/** The changed line that is most like a hang's. */
async function inWork(work: Work): Promise<Scene> {
  const scenes: (Scene & { weight: number })[] = [];
  for (const { path, file } of work) {
    const loops = await openLoopsIn(file);
    const rows = changedRows(work, path);
    for (const row of file ? rows : []) {
      const owner = definitionAt(file?.definitions ?? [], row);
      const loop =
        loops.find((one) => holds(one, row)) ?? loops.find(({ startRow }) => owner && holds(owner, startRow));
      const frames = [{ file: path, line: Math.max(0, row) + 1, name: owner?.name ?? '' }];
      if (sleep.test(file?.lines[row] ?? '') && !loop) scenes.push({ doing: 'sleeps', frames, weight: 5 });
      else if (loop) scenes.push({ doing: 'spins', frames, weight: 2 + changeOf(loop, new Set([row])) });
      else if (loops.length > 0 || wait.test(file?.text ?? '')) scenes.push({ doing: 'waits', frames, weight: 1 });
      else scenes.push({ doing: 'works', frames, weight: 0 });
    }
  }
  return scenes.sort((a, b) => b.weight - a.weight)[0] ?? { doing: 'works', frames: [] };
}

async function openLoopsIn(file: SourceFile | undefined): Promise<Loop[]> {
  if (!file) return [];
  const loops = known.get(file) ?? (await loopsIn(file.path, file.text)).filter(({ isOpen }) => isOpen);
  known.set(file, loops);
  return loops;
}

/** Most where the loop's own first line is among the changed rows, and nothing where none of its lines is. */
function changeOf(loop: Rows, changed: ReadonlySet<number>): number {
  return Number(changed.has(loop.startRow)) + Number([...changed].some((row) => holds(loop, row)));
}

function holds({ startRow, endRow }: Rows, row: number): boolean {
  return startRow <= row && row <= endRow;
}
