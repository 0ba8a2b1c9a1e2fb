import fs from 'node:fs';
import path from 'node:path';
import { applyPatch, parsePatch } from 'diff';
import { fenced } from '../../src/fix/reply/code-blocks.js';
import { identifiersOf, squeeze } from '../../src/fix/words.js';
import { fenceNameOf } from '../../src/patch/languages.js';
import { hunksBetween } from '../../src/patch/line-hunks.js';
import { definitionAt, outline, type Definition } from '../../src/patch/outline.js';
import { readList } from '../lists.js';
import { startAnswering } from '../talk.js';
import type { Row, Task } from './measure.js';

/** A definition that the authors' fix changes or, with no `before`, adds. */
interface Fault {
  path: string;
  symbol: string;
  name: string;
  line: number;
  before?: string;
  after: string;
}

const oracleModel = { name: 'oracle', contextLength: 32_768, onGpu: true };

/** Each bug lies in `<checkouts>/<repository name>-<7 digits of the fix commit>`, with the fix beside it as `.patch`. */
export function realBugTasks(list: string, checkouts: string, oracle: boolean): Task[] {
  return readList(list).map(({ repo, fix_commit: commit }) => {
    const id = `${path.posix.basename(repo)}-${commit.slice(0, 7)}`;
    const root = path.resolve(checkouts, id);
    return {
      id,
      async open() {
        if (!fs.existsSync(`${root}.patch`))
          throw new Error(`${root}.patch is missing. docs/benchmarks.md says how to lay the bugs out.`);
        const faults = await readFaults(root);
        const server = oracle ? await startAnswering(oracleModel, (prompt) => answer(faults, prompt)) : undefined;
        return {
          root,
          host: server?.host,
          talk: server?.talk,
          assess: async ({ suspects }) => ({
            ...ofFirstPrompt(faults, server?.talk[0]?.prompt),
            faultRank:
              1 +
              suspects.findIndex((suspect) =>
                faults.some((fault) => fault.before && fault.path === suspect.path && fault.line === suspect.line),
              ),
          }),
          close: async () => server?.close(),
        };
      },
    };
  });
}

/**
 * The authors' version of each faulty definition that the prompt holds whole, and whatever new one that version uses.
 * It asks to see a faulty one only where the prompt names it, as a model that does not know the answer could.
 */
function answer(faults: Fault[], prompt: string): string {
  const shown = faults.filter((fault) => isShown(fault, prompt));
  // An import has no name, and goes with any change to its file.
  const used = faults.filter(
    ({ before, name, path }) =>
      !before && shown.some((fault) => (name ? identifiersOf(fault.after).has(name) : fault.path === path)),
  );
  const blocks = [...shown, ...used].map(
    ({ path, symbol, after }) => `${path} (${symbol}):\n${fenced(after, fenceNameOf(path))}`,
  );
  const words = identifiersOf(prompt);
  const named = faults.filter((fault) => fault.before && !shown.includes(fault) && words.has(fault.name));
  return (
    [...blocks, ...named.map(({ path, symbol }) => `SHOW ${path}:${symbol}`)].join('\n\n') ||
    'I see no fault in this code.'
  );
}

function ofFirstPrompt(faults: Fault[], prompt: string | undefined): Partial<Row> {
  if (prompt === undefined) return {};
  return { firstPromptBytes: Buffer.byteLength(prompt), showsFault: faults.some((fault) => isShown(fault, prompt)) };
}

/** All of its code. A long docstring may stand apart. */
function isShown({ before }: Fault, prompt: string): boolean {
  if (!before) return false;
  return prompt.includes(before) || prompt.includes(before.replace(/(?<=:\s+)r?"""[^]*?"""\s+/, ''));
}

async function readFaults(root: string): Promise<Fault[]> {
  const faults: Fault[] = [];
  for (const patch of parsePatch(fs.readFileSync(`${root}.patch`, 'utf8'))) {
    const file = (patch.newFileName ?? '').replace(/^b\//, '');
    const before = fs.readFileSync(path.join(root, file), 'utf8');
    const after = applyPatch(before, patch) || before;
    const [olds, news] = [await outline(file, before), await outline(file, after)];
    const changed = new Set<Definition | undefined>();
    const twinOf = (one: Definition, own: Definition[], others: Definition[]) => {
      const same = (other: Definition) => other.symbol === one.symbol && other.kind === one.kind;
      return others.filter(same)[own.filter(same).indexOf(one)];
    };
    for (const { start, end, newStart, newEnd } of hunksBetween(before.split('\n'), after.split('\n'))) {
      for (let row = newStart; row < newEnd; row++) changed.add(definitionAt(news, row));
      for (let row = start; row < end; row++) {
        const old = definitionAt(olds, row);
        changed.add(old && twinOf(old, olds, news));
      }
    }
    for (const now of changed) {
      if (!now || now.kind === 'class') continue;
      const old = now.kind === 'import' ? undefined : twinOf(now, news, olds);
      if (old && squeeze(before.slice(old.start, old.end)) === squeeze(after.slice(now.start, now.end))) continue;
      const whole = after.slice(after.lastIndexOf('\n', now.start) + 1, now.end);
      faults.push({
        path: file,
        symbol: now.symbol,
        name: now.name,
        line: (old?.startRow ?? -1) + 1,
        before: old && before.slice(old.start, old.end),
        after: whole,
      });
    }
  }
  return faults;
}
