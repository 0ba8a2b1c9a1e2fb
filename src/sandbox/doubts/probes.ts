import fs from 'node:fs';
import { insertion, type Splice, spliced } from '../../patch/splices.js';
import { namedChildren, type SyntaxNode } from '../../patch/syntax.js';
import { pythonStart } from '../../runners/python/canaries.js';
import { installedPath } from '../../workspace/installation.js';
import type { Family } from './checks.js';

/** A process stops counting here, so that a long loop stays quick. */
export const mostTicks = 1000;

/** The piece of a file's text that a counter goes around. */
export interface Spot {
  form: keyof typeof forms;
  start: number;
  end: number;
  /** For a loop: its body can be left out, so that a failure in it does not cut the count short. */
  canSkip?: boolean;
}

interface Dialect {
  /** An expression that adds a byte to the file `prefix + id`. */
  tick(id: number, prefix: string): string;
  /** Opens a call that takes a value, ticks if it equals anything, and gives it back. */
  inspect?(id: number): string;
  /** Ends a loop's turn, and leaves the code after it reachable to a compiler. */
  nextTurn: string;
  preamble?(root: SyntaxNode, text: string, prefix: string): Splice[];
}

/** One counter's code. `turn` is statements that tick, and leave out the rest of a loop's body if it `skips`. */
type Counter = Record<'tick' | 'turn' | 'inspect', string> & { skips: boolean; endsInSemicolon: boolean };

/** What goes before a spot, and what after it. */
const forms = {
  before: ({ turn }) => [turn, ''],
  after: ({ tick, endsInSemicolon }) => ['', endsInSemicolon ? ` ${tick};` : `; ${tick}`],
  statement: ({ turn }) => [`{ ${turn}`, ' }'],
  expression: ({ tick, skips }) => [`(${tick}${skips ? ' ||' : ','} (`, '))'],
  callback: ({ tick, skips }) => [skips ? `if (${tick}) return true;` : `${tick};`, ''],
  comprehension: ({ tick, skips }) => ['', skips ? ` if not ${tick}` : ` if ${tick}`],
  iterator: ({ tick, skips }) => [`.filter(|_| { ${tick}; ${!skips} })`, ''],
  value: ({ inspect }) => [`${inspect}(`, '))'],
} satisfies Record<string, (counter: Counter) => [string, string]>;

/** The text with a counter at each spot. The size of the file `prefix` + its index is then its count. */
export function withProbes(text: string, root: SyntaxNode, family: Family, spots: Spot[], prefix: string): string {
  const dialect = dialects[family];
  if (!dialect || spots.length === 0) return text;
  const probes = spots.map(({ form, start, end, canSkip: skips = false }, id) => {
    const tick = dialect.tick(id, prefix);
    const indent = text.slice(text.lastIndexOf('\n', start - 1) + 1, start);
    const then = family === 'python' && indent.trim() === '' ? `\n${indent}` : '; ';
    const turn = `${tick}${skips ? `; ${dialect.nextTurn}` : ''}${then}`;
    const inspect = dialect.inspect?.(id) ?? '';
    const [open, close] = forms[form]({ tick, turn, inspect, skips, endsInSemicolon: text[end - 1] === ';' });
    return { length: end - start, open: insertion(start, open), close: insertion(end, close) };
  });
  // Where spots meet, the outer opens first and closes last.
  const outerFirst = probes.toSorted((a, b) => b.length - a.length);
  return spliced(text, [
    ...outerFirst.toReversed().map(({ close }) => close),
    ...(dialect.preamble?.(root, text, prefix) ?? []),
    ...outerFirst.map(({ open }) => open),
  ]);
}

const dialects: Partial<Record<Family, Dialect>> = {
  python: {
    tick: (id) => `_closed_loop["tick"](${id})`,
    inspect: (id) => `_closed_loop["inspect"](${id}, `,
    nextTurn: 'continue',
    preamble(root, _text, prefix) {
      const settings = `_closed_loop = ${JSON.stringify({ PREFIX: prefix, MOST: mostTicks })}`;
      return [insertion(pythonStart(root), `\n${settings}; exec(${JSON.stringify(helper('py'))}, _closed_loop)\n`)];
    },
  },
  javascript: {
    tick: (id) => `closedLoopTick(${id})`,
    inspect: (id) => `closedLoopInspect(${id}, `,
    nextTurn: 'continue',
    preamble(root, text, prefix) {
      const start = namedChildren(root).find(({ type }) => type !== 'hash_bang_line')?.startIndex ?? 0;
      const settings = `function closedLoopSettings() { return ${JSON.stringify({ prefix, most: mostTicks })}; }`;
      return [insertion(start, '// @ts-nocheck\n'), insertion(text.length, `\n${helper('js')}${settings}\n`)];
    },
  },
  // A compiled language gets no helper, whose name two files of a package would share. Its counters keep to one line.
  go: {
    tick: (id, prefix) =>
      `func(name string) {
        if info, err := closedLoopOs.Stat(name); err == nil && info.Size() >= ${mostTicks} { return };
        file, _ := closedLoopOs.OpenFile(name, closedLoopOs.O_WRONLY|closedLoopOs.O_APPEND|closedLoopOs.O_CREATE, 0600);
        file.WriteString("."); file.Close()
      }(${JSON.stringify(prefix + id)})`.replaceAll('\n', ''),
    nextTurn: 'if true { continue }',
    preamble: (root) => [insertion(namedChildren(root)[0]?.endIndex ?? 0, '; import closedLoopOs "os"')],
  },
  rust: {
    tick: (id, prefix) =>
      `std::fs::OpenOptions::new().append(true).create(true).open(${JSON.stringify(prefix + id)})` +
      `.and_then(|mut file| if file.metadata()?.len() < ${mostTicks} { std::io::Write::write_all(&mut file, b".") } else { Ok(()) }).ok()`,
    nextTurn: 'if true { continue }',
  },
  java: {
    tick: (id, prefix) =>
      `new Object() { void tick(java.io.File closedLoopFile) {
        if (closedLoopFile.length() >= ${mostTicks}) return;
        try (java.io.OutputStream closedLoopOut = new java.io.FileOutputStream(closedLoopFile, true)) { closedLoopOut.write('.'); }
        catch (java.io.IOException closedLoopError) { return; }
      } }.tick(new java.io.File(${JSON.stringify(prefix + id)}))`.replaceAll('\n', ''),
    nextTurn: 'if (true) continue',
  },
};

function helper(extension: string): string {
  return fs.readFileSync(installedPath('runtime', 'probes', `probe.${extension}`), 'utf8');
}
