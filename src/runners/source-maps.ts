import { existsSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { LEAST_UPPER_BOUND, originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';
import { readText, relativeTo } from './folder.js';

/** Leads from built JavaScript in the copy back to its source. It lives for one run, as a build changes the maps. */
export class SourceMaps {
  private readonly maps = new Map<string, TraceMap | undefined>();

  constructor(readonly root: string) {}

  /** Paths are root-relative, and lines and columns one-based. A file without a map is its own source. */
  original(file: string, line: number, column = 1): { file: string; line: number } {
    const map = this.mapOf(file);
    if (!map || line < 1) return { file, line };
    const needle = { line, column: Math.max(0, column - 1) };
    const exact = originalPositionFor(map, needle);
    const found = exact.source === null ? originalPositionFor(map, { ...needle, bias: LEAST_UPPER_BOUND }) : exact;
    const source = this.sourcePath(found.source);
    return source && found.line ? { file: source, line: found.line } : { file, line };
  }

  /** The one file that `file` was built from, or `file`. */
  sourceOf(file: string): string {
    const sources = this.mapOf(file)?.resolvedSources ?? [];
    return (sources.length === 1 && this.sourcePath(sources[0])) || file;
  }

  /** The root-relative path of a map's source, if the copy has it. */
  sourcePath(source: string | null | undefined): string | undefined {
    if (!source) return undefined;
    const file = source.startsWith('file:') ? fileURLToPath(source) : source;
    return existsSync(file) ? relativeTo(this.root, file) : undefined;
  }

  mapOf(file: string): TraceMap | undefined {
    if (!/\.[cm]?js$/.test(file)) return undefined;
    if (!this.maps.has(file)) this.maps.set(file, readMap(path.resolve(this.root, file)));
    return this.maps.get(file);
  }
}

/** The map that the last comment of `text`, the content of `file`, holds or points to. */
export function readMap(file: string, text = readText(file)): TraceMap | undefined {
  const mark = '//# sourceMappingURL=';
  const start = text.lastIndexOf(mark);
  if (start < 0) return undefined;
  const [url = ''] = text.slice(start + mark.length).split(/\s/, 1);
  try {
    if (url.startsWith('data:')) {
      return new TraceMap(Buffer.from(url.slice(url.indexOf(',') + 1), 'base64').toString(), pathToFileURL(file).href);
    }
    const location = new URL(url, pathToFileURL(file));
    return new TraceMap(readText(fileURLToPath(location)), location.href);
  } catch {
    return undefined;
  }
}
