import { hunksBetween, splitKeepingEnds } from '../../patch/line-hunks.js';
import { spliced, type Splice } from '../../patch/splices.js';
import type { Codebase, Texts } from '../codebase.js';
import type { Frame } from '../locate/trace.js';

/** One complaint of a red test, or of a file that does not load. Go and compilers make several at once. */
export interface Symptom {
  /** The test's. Empty where nothing ran. */
  id: string;
  name: string;
  file?: string;
  line?: number;
  text: string;
  /** Those that lie in tests, the innermost first. */
  frames: Frame[];
}

/** An edit to the tests. It is kept only once a run has shown that it helps. */
export interface Update {
  kind: 'call' | 'value' | 'answer' | 'snapshot' | 'model';
  edits: ReadonlyMap<string, Splice[]>;
  /** It edits the failing assertion's own value, so it has helped only if that assertion then holds. */
  isAtCheck?: boolean;
  /** It edits a cell that holds this value. That may be an input, and the test then goes on expecting it. */
  outdates?: string;
  /** It edits what may be mere input, as a cell may, or what the next lines rest on. Only a test that passes shows that it was right. */
  isTentative?: boolean;
}

export async function updateFrom(kind: Update['kind'], texts: Texts, codebase: Codebase): Promise<Update | undefined> {
  const edits = new Map<string, Splice[]>();
  for (const [path, text] of texts) {
    const [olds, news] = [splitKeepingEnds((await codebase.text(path)) ?? ''), splitKeepingEnds(text ?? '')];
    const offsetOf = (row: number): number => olds.slice(0, row).join('').length;
    const splices = hunksBetween(olds, news).map(({ start, end, newStart, newEnd }) => ({
      start: offsetOf(start),
      end: offsetOf(end),
      text: news.slice(newStart, newEnd).join(''),
    }));
    if (splices.length > 0) edits.set(path, splices);
  }
  return edits.size > 0 ? { kind, edits } : undefined;
}

/** Where an update writes: the row, what stands before it there, and the new text. */
export async function placesOf(
  { edits }: Update,
  codebase: Codebase,
): Promise<(Frame & Record<'lead' | 'text', string>)[]> {
  const places = [...edits].map(async ([path, splices]) => {
    const whole = (await codebase.text(path)) ?? '';
    return splices.map(({ start, text }) => {
      const above = whole.slice(0, start).split('\n');
      return { path, row: above.length - 1, lead: above.at(-1) ?? '', text };
    });
  });
  return (await Promise.all(places)).flat();
}

/** Whether two updates write differently in one place. Several tests often ask for the very same edit. */
export function clash(one: Update, other: Update): boolean {
  const overlap = (a: Splice, b: Splice): boolean => a.start <= b.end && b.start <= a.end;
  return [...one.edits].some(([path, splices]) => {
    const others = other.edits.get(path) ?? [];
    const isNew = (splice: Splice): boolean => !others.some((known) => keyOf(known) === keyOf(splice));
    return splices.some((splice) => isNew(splice) && others.some((known) => overlap(splice, known)));
  });
}

export async function updated(codebase: Codebase, updates: readonly Update[]): Promise<Codebase> {
  const texts = new Map(codebase.kept);
  for (const path of new Set(updates.flatMap(({ edits }) => [...edits.keys()])))
    texts.set(path, spliced((await codebase.text(path)) ?? '', splicesIn(path, updates)));
  return codebase.keeping(texts);
}

/** Where a row of `codebase` is once the updates are made. */
export async function rowAfter({ path, row }: Frame, codebase: Codebase, updates: readonly Update[]): Promise<number> {
  const text = (await codebase.text(path)) ?? '';
  const above = splitKeepingEnds(text).slice(0, row).join('');
  const splices = splicesIn(path, updates).filter(({ end }) => end <= above.length);
  return spliced(above, splices).split('\n').length - 1;
}

function splicesIn(path: string, updates: readonly Update[]): Splice[] {
  const all = updates.flatMap(({ edits }) => edits.get(path) ?? []);
  return [...new Map(all.map((splice) => [keyOf(splice), splice])).values()];
}

function keyOf({ start, end, text }: Splice): string {
  return `${start} ${end} ${text}`;
}
