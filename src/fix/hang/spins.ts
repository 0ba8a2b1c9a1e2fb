import { loopsIn, type Loop } from '../../patch/loops.js';
import { shortened } from '../../workspace/wording.js';
import { keyOf, subjectOf, type StackFrame, type Stall } from '../../runners/stall.js';

/** A stay in one loop that has no set end. */
export interface Spin {
  /** From the loop's first line outwards. */
  frames: StackFrame[];
  loop: Loop;
  forMs: number;
  /** Whether the last commit lacks the loop as it now reads. */
  isNew: boolean;
  /** Another loop lies around it, and the runtime does not show whether that one moves on. */
  mayBeRepeated: boolean;
}

/** The code that runs. */
export interface Source {
  text(path: string): Promise<string | undefined>;
  committedText(path: string): Promise<string | undefined>;
}

interface Stay {
  /** How old the stall was as it began. */
  sinceMs: number;
  /** The variables that the loop does not set. */
  values: Record<string, string>;
}

/** Few tests of any kind take half a minute, and next to none spends that in one run of one loop. */
export const spinHangsAfterMs = 30_000;
const longestCode = 80;

/**
 * Tells a test that stays in one run of a loop from one that enters it again and again, as a slow test does.
 * The former has the same callers at every look, and no variable changes but those that the loop sets.
 */
export class Spins {
  private readonly stalls = new Map<string, { forMs: number; stays: Map<string, Stay> }>();
  private readonly loops = new Map<string, Promise<(Loop & { isNew: boolean })[]>>();

  constructor(private readonly source: Source) {}

  /** The loop that this stall has been in for longest, over all the looks so far. */
  async look(stall: Stall): Promise<Spin | undefined> {
    if (stall.isStackOld) return undefined;
    const last = this.stalls.get(keyOf(stall));
    const before = last && last.forMs <= stall.forMs ? last.stays : undefined;
    const stays = new Map<string, Stay>();
    this.stalls.set(keyOf(stall), { forMs: stall.forMs, stays });

    const around = await this.loopsAround(stall.frames);
    const spins = around.flatMap(({ loop, frames }, index): Spin[] => {
      if (!loop.isOpen) return [];
      const key = frames.map(({ file, line }) => `${file}:${line}`).join();
      const stay = continued(before?.get(key), { sinceMs: stall.forMs, values: valuesOutside(loop, frames) });
      stays.set(key, stay);
      const mayBeRepeated = index < around.length - 1 && !frames.some(({ values }) => values);
      return [{ frames, loop, forMs: stall.forMs - stay.sinceMs, isNew: loop.isNew, mayBeRepeated }];
    });
    return spins.sort((a, b) => b.forMs - a.forMs)[0];
  }

  /** From the innermost outwards, each with the frames from its first line on. */
  private async loopsAround(
    frames: readonly StackFrame[],
  ): Promise<{ loop: Loop & { isNew: boolean }; frames: StackFrame[] }[]> {
    const ofFrames = frames.map(async (frame, index) =>
      (await this.loopsOf(frame.file))
        .filter(({ startRow, endRow }) => startRow < frame.line && frame.line <= endRow + 1)
        .map((loop) => ({ loop, frames: [{ ...frame, line: loop.startRow + 1 }, ...frames.slice(index + 1)] })),
    );
    return (await Promise.all(ofFrames)).flat();
  }

  private loopsOf(path: string): Promise<(Loop & { isNew: boolean })[]> {
    const bare = (text = ''): string => text.replace(/\s/g, '');
    const read = async (): Promise<(Loop & { isNew: boolean })[]> => {
      const loops = await loopsIn(path, (await this.source.text(path)) ?? '');
      const committed = loops.length > 0 ? bare(await this.source.committedText(path)) : '';
      return loops.map((loop) => ({ ...loop, isNew: !committed.includes(bare(loop.text)) }));
    };
    const loops = this.loops.get(path) ?? read();
    this.loops.set(path, loops);
    return loops;
  }
}

/** Whether a spin is taken for a hang, with nothing to compare it to. Each reason to doubt that doubles its time. */
export function isEndless(
  { forMs, isNew, mayBeRepeated, loop }: Spin,
  stall: Stall,
  afterMs = spinHangsAfterMs,
): boolean {
  const doubts = [!isNew, mayBeRepeated, loop.waits].filter(Boolean).length;
  return forMs >= Math.max(afterMs * 2 ** doubts, stall.beforeMs);
}

export function describeSpin({ frames: [place], loop, forMs }: Spin, stall: Stall): string {
  const code = shortened(loop.text.replace(/\s*\n[^]*/, ''), longestCode);
  return `${subjectOf(stall)} stayed in one loop for ${Math.round(forMs / 1000)} s: \`${code}\` at ${place?.file}:${place?.line}.`;
}

/** A runtime shows a variable at some looks and not at others, so only a different value ends a stay. */
function continued(earlier: Stay | undefined, now: Stay): Stay {
  const hasMoved = Object.entries(now.values).some(([name, value]) => (earlier?.values[name] ?? value) !== value);
  return earlier && !hasMoved ? { ...earlier, values: { ...earlier.values, ...now.values } } : now;
}

function valuesOutside({ assigned }: Loop, frames: readonly StackFrame[]): Record<string, string> {
  const entries = frames.flatMap(({ values = {} }, depth) =>
    Object.entries(values).flatMap(([name, value]) =>
      depth === 0 && assigned.has(name) ? [] : [[`${depth} ${name}`, value]],
    ),
  );
  return Object.fromEntries(entries) as Record<string, string>;
}
