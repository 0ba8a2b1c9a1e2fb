import path from 'node:path';
import * as z from 'zod/mini';
import { upwards } from '../../../../runners/folder.js';
import { cargoTest } from '../../../../runners/rust/cargo-test.js';
import { dropFlags } from '../../../../runners/shell.js';
import type { Codebase } from '../../../codebase.js';
import { hasNamesOf } from '../../../words.js';
import type { ErrorReader } from '../mend.js';
import { mendsFrom, type Offer, type Replacement } from './offers.js';
import { runTool } from '../../../run-tool.js';

const spanShape = z.object({
  file_name: z.string(),
  line_start: z.number(),
  line_end: z.number(),
  column_start: z.number(),
  column_end: z.number(),
  is_primary: z.boolean(),
  label: z.optional(z.nullable(z.string())),
  text: z.array(z.object({ text: z.string() })),
  suggested_replacement: z.nullable(z.string()),
  suggestion_applicability: z.nullable(z.string()),
});
const partShape = z.object({ message: z.string(), spans: z.array(spanShape) });
const errorShape = z.object({
  message: z.extend(partShape, { level: z.literal('error'), children: z.array(partShape) }),
});

type Span = z.infer<typeof spanShape>;

/** Takes rustc's own suggestions. What it prints for people leaves parts of them out, so it is asked again for JSON. */
export const readRustc: ErrorReader = async (leads) => {
  const { failures, codebase } = leads;
  if (!failures.some(({ text }) => /^error: could not compile/m.test(text) && /\bhelp: |value moved here/.test(text)))
    return [];
  const { plan } = leads.repair;
  const step = plan.steps.find(({ words, runner }) => words && runner === cargoTest.name);
  // The same flags as the tests had, so that nothing else is built anew.
  const { words = ['cargo', 'test'], cwd = plan.cwd, env } = step ?? {};
  const own = words.includes('--') ? words.slice(0, words.indexOf('--')) : words;
  const asking = [...dropFlags(own, /^--no-run$/, /^--message-format$/), '--no-run', '--message-format=json'];

  const offers: Offer[] = [];
  for (const { message: error } of await runTool(leads, { words: asking, cwd, env }, errorShape)) {
    const place = (span: Span): Promise<Replacement> => replacementOf(span, cwd, codebase);
    const primary = error.spans.find((span) => span.is_primary);
    if (!primary) continue;
    const suggestions = error.children.flatMap(({ spans }) => alternativesIn(spans));
    if (suggestions.length === 0) suggestions.push(...error.spans.flatMap(borrowing));
    const fixes = await Promise.all(
      suggestions.sort((a, b) => doubt(a) - doubt(b)).map((it) => Promise.all(it.map(place))),
    );
    const { path: file, start } = await place(primary);
    offers.push({ message: error.message, at: { path: file, row: start[0] }, fixes });
  }
  return mendsFrom(offers, leads);
};

/** The spans of one suggestion are its parts. But where one starts as the first did, another alternative begins. */
function alternativesIn(spans: readonly Span[]): Span[][] {
  const alternatives: Span[][] = [];
  const parts = spans.filter((span) => span.suggested_replacement !== null);
  for (const span of parts) {
    const isNext = span.line_start === parts[0]?.line_start && span.column_start === parts[0].column_start;
    if (isNext) alternatives.push([]);
    alternatives.at(-1)?.push(span);
  }
  return alternatives.filter((alternative) => !alternative.some(hasPlaceholder));
}

/** Of a value that is used after its move, rustc often says only where it went. */
function borrowing(span: Span): Span[][] {
  const start = { ...span, line_end: span.line_start, column_end: span.column_start };
  return span.label === 'value moved here' ? [[{ ...start, suggested_replacement: '&' }]] : [];
}

/** rustc says so of a mere swap of arguments too, which brings in no name. */
function hasPlaceholder({ suggestion_applicability: fit, suggested_replacement: fresh, text }: Span): boolean {
  return fit === 'HasPlaceholders' && !hasNamesOf(text.map((line) => line.text).join('\n'), fresh ?? '');
}

/** A name that exists as it was written and only lacks its `use` is likelier than one that is like it. */
function doubt([span]: readonly Span[]): number {
  if (span?.suggestion_applicability === 'MachineApplicable') return 0;
  return span?.suggested_replacement?.startsWith('use ') ? 1 : 2;
}

/** rustc names files from the workspace's folder, and counts from 1, in code points. */
async function replacementOf(span: Span, cwd: string, codebase: Codebase): Promise<Replacement> {
  const name = span.file_name.replaceAll('\\', '/');
  const paths = upwards(cwd).map((folder) => path.posix.join(folder, name));
  const found = path.isAbsolute(name) ? undefined : paths.find((file) => codebase.snapshot.files.includes(file));
  const lines = (await codebase.file(found ?? name))?.lines ?? [];
  const position = (line: number, column: number): Replacement['start'] => [
    line - 1,
    [...(lines[line - 1] ?? '')].slice(0, column - 1).join('').length,
  ];
  return {
    path: found ?? name,
    start: position(span.line_start, span.column_start),
    end: position(span.line_end, span.column_end),
    text: span.suggested_replacement ?? '',
  };
}
