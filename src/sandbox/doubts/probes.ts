import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { insertion, type Splice, spliced } from '../../patch/splices.js';
import { namedChildren, type SyntaxNode } from '../../patch/syntax.js';
import { statOf } from '../../workspace/files.js';
import { installedPath } from '../../workspace/installation.js';
import { pythonStart } from '../../runners/python/canaries.js';
import type { Family } from './checks.js';
import type { Site } from './sites.js';

/** A process stops counting here, so that a long loop stays quick. */
export const mostTicks = 1000;

/** Counters in the copy's test files, for one run. Each tick adds a byte to a file in `folder`. */
export class Probes {
  private readonly prefix: string;
  private readonly sites: Site[] = [];

  constructor(folder: string) {
    this.prefix = path.join(folder, `probe-${randomUUID()}-`);
  }

  /** The file with a counter at each site. With `skipsBodies`, a loop that can do so only counts its items. */
  add(text: string, root: SyntaxNode, family: Family, sites: readonly Site[], skipsBodies: boolean): string {
    const dialect = dialects[family]?.(this.prefix, this.sites.length);
    if (!dialect) return text;
    const spans = sites.map((site, index) => {
      const skips = skipsBodies && site.canSkip === true;
      return { site, ...insertionsFor(site, text, this.sites.length + index, dialect, skips) };
    });
    this.sites.push(...sites);
    // Where spans meet, the outer opens first and closes last.
    const outerFirst = spans.toSorted(
      (a, b) =>
        b.site.end - b.site.start - (a.site.end - a.site.start) ||
        nesting.indexOf(a.site.kind) - nesting.indexOf(b.site.kind),
    );
    return spliced(text, [
      ...outerFirst.toReversed().flatMap(({ close }) => close ?? []),
      ...dialect.preamble(root, text),
      ...outerFirst.flatMap(({ open }) => open ?? []),
    ]);
  }

  /** To be read straight after the run. */
  counts(): Map<Site, number> {
    return new Map(this.sites.map((site, id) => [site, statOf(`${this.prefix}${id}`)?.size ?? 0]));
  }
}

/** Of sites with the same span, outermost first. */
const nesting = ['start', 'loop', 'check', 'operand'];

type Insertions = Partial<Record<'open' | 'close', Splice>>;

interface Dialect {
  /** An expression. */
  tick(id: number): string;
  /** Opens a call that takes a value and gives it back. */
  inspect?(id: number): string;
  /** Ends a loop's turn, and leaves the code after it reachable to a compiler. */
  nextTurn: string;
  isIndented?: boolean;
  preamble(root: SyntaxNode, text: string): Splice[];
}

function insertionsFor(
  { form, start, end }: Site,
  text: string,
  id: number,
  dialect: Dialect,
  skips: boolean,
): Insertions {
  const tick = dialect.tick(id);
  const lead = text.slice(text.lastIndexOf('\n', start - 1) + 1, start);
  const then = dialect.isIndented && lead.trim() === '' ? `\n${lead}` : '; ';
  const turn = `${tick}${skips ? `; ${dialect.nextTurn}` : ''}${then}`;
  const wrap = (open: string, close: string): Insertions => ({
    open: insertion(start, open),
    close: insertion(end, close),
  });
  switch (form) {
    case 'before':
      return { open: insertion(start, `${tick}${then}`) };
    case 'after':
      return { close: insertion(end, text[end - 1] === ';' ? ` ${tick};` : `; ${tick}`) };
    case 'statement':
      return wrap(`{ ${tick}; `, ' }');
    case 'expression':
      return wrap(`(${tick}, `, ')');
    case 'loop-block':
      return { open: insertion(dialect.isIndented ? start : start + 1, turn) };
    case 'loop-statement':
      return wrap(`{ ${turn}`, ' }');
    case 'callback-block':
      return { open: insertion(start + 1, skips ? `if (${tick}) return true;` : ` (${tick}) ;`) };
    case 'callback-expression':
      return wrap(skips ? `(${tick} || (` : `(${tick}, (`, '))');
    case 'filter':
      return { close: insertion(end, skips ? ` if not ${tick}` : ` if ${tick}`) };
    case 'iterator':
      return { open: insertion(start, `.filter(|_| { ${tick}; ${!skips} })`) };
    case 'value':
      return wrap(`${dialect.inspect?.(id)}(`, '))');
  }
}

/** `unique` tells one file's helper from another's in the same package. */
const dialects: Partial<Record<Family, (prefix: string, unique: number) => Dialect>> = {
  python: (prefix) => ({
    tick: (id) => `_closed_loop["tick"](${id})`,
    inspect: (id) => `_closed_loop["inspect"](${id}, `,
    nextTurn: 'continue',
    isIndented: true,
    preamble: (root) => [
      insertion(
        pythonStart(root),
        `\n_closed_loop = ${JSON.stringify({ PREFIX: prefix, MOST: mostTicks })}; exec(${JSON.stringify(helper('probe.py'))}, _closed_loop)\n`,
      ),
    ],
  }),

  javascript: (prefix) => ({
    tick: (id) => `closedLoopTick(${id})`,
    inspect: (id) => `closedLoopInspect(${id}, `,
    nextTurn: 'continue',
    preamble: (root, text) => [
      insertion(namedChildren(root).find(({ type }) => type !== 'hash_bang_line')?.startIndex ?? 0, '// @ts-nocheck\n'),
      insertion(
        text.length,
        `\n${helper('probe.js')}function closedLoopSettings() { return ${JSON.stringify({ prefix, most: mostTicks })}; }\n`,
      ),
    ],
  }),

  go: (prefix, unique) => ({
    tick: (id) => `closedLoopTick${unique}("${id}")`,
    nextTurn: 'if true { continue }',
    preamble: (root, text) => [
      insertion(namedChildren(root)[0]?.endIndex ?? 0, '; import closedLoopOs "os"'),
      insertion(
        text.length,
        `
func closedLoopTick${unique}(probe string) {
	name := ${JSON.stringify(prefix)} + probe
	if info, err := closedLoopOs.Stat(name); err == nil && info.Size() >= ${mostTicks} {
		return
	}
	if file, err := closedLoopOs.OpenFile(name, closedLoopOs.O_WRONLY|closedLoopOs.O_APPEND|closedLoopOs.O_CREATE, 0600); err == nil {
		file.WriteString(".")
		file.Close()
	}
}
`,
      ),
    ],
  }),

  rust: (prefix) => ({
    tick: (id) =>
      `std::fs::OpenOptions::new().append(true).create(true).open(${JSON.stringify(`${prefix}${id}`)})` +
      `.and_then(|mut file| if file.metadata()?.len() < ${mostTicks} { std::io::Write::write_all(&mut file, b".") } else { Ok(()) }).ok()`,
    nextTurn: 'if true { continue }',
    preamble: () => [],
  }),
};

function helper(name: string): string {
  return fs.readFileSync(installedPath('runtime', 'probes', name), 'utf8');
}
