import { existsSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import type { ProjectConfig } from '../../workspace/config.js';
import { filesIn, readText, relativeTo } from '../folder.js';
import { readJunit, refuseLarge } from './junit.js';
import { joinReports, type Launch, type Listener, type RunnerReport } from '../runner.js';
import { listenToTap } from './tap.js';

type Configured = NonNullable<ProjectConfig['testReport']>;

/** Reads the report that the configuration names: a file, a folder of files, a glob, or the command's output. */
export function listenToReport({ format, path: pattern }: Configured, launch: Launch): Listener {
  if (!pattern) return listenToTap(launch);
  // A report from before the run says nothing about it.
  for (const file of reportFiles(launch.root, pattern, format)) rmSync(file);
  return {
    finish() {
      const files = reportFiles(launch.root, pattern, format);
      const reports = files.flatMap((file) => readReport(file, format, launch) ?? []);
      return reports.length > 0 ? joinReports(reports) : undefined;
    },
  };
}

function readReport(file: string, format: Configured['format'], launch: Launch): RunnerReport | undefined {
  if (format === 'junit') return readJunit(file, launch);
  const refusal = refuseLarge(file);
  if (refusal) return { tests: [], loadErrors: [refusal], complete: true };
  const listener = listenToTap(launch);
  for (const line of readText(file).split(/\r?\n/)) listener.onLine(line);
  return listener.finish();
}

function reportFiles(root: string, pattern: string, format: Configured['format']): string[] {
  const literal = path.join(root, pattern);
  const { base, glob } = existsSync(literal) ? { base: pattern, glob: '' } : picomatch.scan(pattern);
  const start = path.join(root, base);
  if (!relativeTo(root, start) || !existsSync(start)) return [];
  if (statSync(start).isFile()) return [start];
  const matches = picomatch(glob || (format === 'junit' ? '*.xml' : '*.tap'), { dot: true });
  return filesIn(start)
    .filter((file) => matches(relativeTo(start, file) ?? ''))
    .sort();
}
