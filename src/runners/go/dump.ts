import path from 'node:path';
import { relativeTo } from '../folder.js';
import type { StackFrame } from '../stall.js';

const frame = /^(?!created by )(\S.*)\(.*\n\t(.+?):(\d+)/gm;

/**
 * The project's frames in the dump that Go prints as it quits. They are those of a goroutine that is busy, or else of
 * the one that runs `test`. A subtest's comes after its parent's.
 */
export function stackInDump(dump: string, test: string | undefined, root: string): StackFrame[] {
  const goroutines = dump.split(/^(?=goroutine \d+ )/m).map((text) => {
    const frames = [...text.matchAll(frame)].flatMap(([, call = '', place = '', line]) => {
      const file = path.isAbsolute(place) ? relativeTo(root, place) : undefined;
      return file ? { file, line: Number(line), name: call.replace(/^.*\//, '') } : [];
    });
    const isBusy = /^goroutine .*\[runn(ing|able)/.test(text);
    const isOfTest = frames.some(({ name }) => name.split('.').includes(test ?? 'init'));
    return { frames, score: 2 * Number(isBusy) + Number(isOfTest) };
  });
  const own = goroutines.filter(({ frames }) => frames.length > 0);
  return own.sort((a, b) => a.score - b.score).at(-1)?.frames ?? [];
}
