import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { eachMapping, type SourceMapInput, TraceMap } from '@jridgewell/trace-mapping';
import { namesIn } from '../../workspace/folders.js';
import { isDependency, objectIn, readText, relativeTo } from '../folder.js';
import { readMap, type SourceMaps } from '../source-maps.js';
import { addLines, type ExecutedLines } from '../test-run.js';

/** The source lines that ran, from a folder of NODE_V8_COVERAGE files. */
export function readV8Coverage(folder: string, maps: SourceMaps): ExecutedLines {
  const executed: ExecutedLines = new Map();
  for (const name of namesIn(folder)) {
    const file = path.join(folder, name);
    const dump = statSync(file).size > largestDumpBytes ? undefined : objectIn<Dump>(readText(file));
    if (!dump?.result || dump.result.some(({ url }) => rewritingRunner.test(url))) continue;
    for (const script of dump.result) addScript(executed, script, dump, maps);
  }
  return executed;
}

interface Script {
  url: string;
  /** The text that ran, where the runner rewrote it and Node does not know. */
  source?: string;
  functions: { ranges: { startOffset: number; endOffset: number; count: number }[] }[];
}

interface Dump {
  result?: Script[];
  'source-map-cache'?: Record<string, { data?: SourceMapInput; lineLengths?: number[] }>;
}

type HasRun = (line: number, column: number) => boolean;

// In such a process, Node's offsets are those of rewritten code.
const rewritingRunner = /\/node_modules\/(jest-runtime|vitest)\//;

/** A dump is parsed in memory, at many times its size. */
const largestDumpBytes = 50_000_000;

function addScript(executed: ExecutedLines, script: Script, dump: Dump, maps: SourceMaps): void {
  const file = script.url.startsWith('file:') ? fileURLToPath(script.url) : script.source && script.url;
  const relative = file && relativeTo(maps.root, file);
  if (!file || !relative || isDependency(relative) || !existsSync(file)) return;
  const cached = dump['source-map-cache']?.[script.url];
  const text = script.source ?? readText(file);
  const map = cached?.data ? new TraceMap(cached.data, script.url) : readMap(file, text);
  const lines = text.split('\n');
  const hasRun = coverageOf(script, cached?.lineLengths ?? lines.map((line) => line.length));
  if (map) return addMapped(executed, map, hasRun, maps);
  const ran = lines.flatMap((line, index) => (isCode(line) && hasRun(index + 1, line.search(/\S/)) ? index + 1 : []));
  addLines(executed, relative, ran);
}

function coverageOf(script: Script, lineLengths: number[]): HasRun {
  const starts = [0];
  for (const length of lineLengths) starts.push((starts.at(-1) ?? 0) + length + 1);
  const ran = new Uint8Array(starts.at(-1) ?? 0);
  // Ranges nest, and the innermost one holds.
  const ranges = script.functions.flatMap((one) => one.ranges);
  ranges.sort((a, b) => b.endOffset - b.startOffset - (a.endOffset - a.startOffset));
  for (const { startOffset, endOffset, count } of ranges) ran.fill(count > 0 ? 1 : 0, startOffset, endOffset);
  return (line, column) => ran[(starts[line - 1] ?? Infinity) + column] === 1;
}

/** A line counts by its first token, as the end of a line can belong to the code after a block that never ran. */
function addMapped(executed: ExecutedLines, map: TraceMap, hasRun: HasRun, maps: SourceMaps): void {
  const firsts = new Map<string, Map<number, { column: number; ran: boolean }>>();
  eachMapping(map, ({ source, originalLine, originalColumn, generatedLine, generatedColumn }) => {
    if (source === null) return;
    const lines = firsts.get(source) ?? new Map<number, { column: number; ran: boolean }>();
    firsts.set(source, lines);
    if (originalColumn <= (lines.get(originalLine)?.column ?? Infinity)) {
      lines.set(originalLine, { column: originalColumn, ran: hasRun(generatedLine, generatedColumn) });
    }
  });
  for (const [source, lines] of firsts) {
    const file = maps.sourcePath(source);
    const executedLines = [...lines].flatMap(([line, { ran }]) => (ran ? line : []));
    if (file && !isDependency(file)) addLines(executed, file, executedLines);
  }
}

function isCode(line: string): boolean {
  return !/^\s*(\/\/|\/\*|\*( |\/|$)|$)/.test(line);
}
