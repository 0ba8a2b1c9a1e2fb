import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { installedPath } from '../../workspace/installation.js';
import { escapeRegExp, lineAt } from '../../workspace/text.js';
import { cacheFolder } from '../cache-folder.js';
import { findOnPath, searchPath } from '../folder.js';
import { GrowingFiles } from '../reports/growing-files.js';
import type { Launch } from '../runner.js';
import type { Activity, StackFrame } from '../stall.js';
import { Classes, filesOnDisk } from './classes.js';

const agent = 'ClosedLoopWatch';
const frame = /^(?:[^\s/(]*\/){0,2}([^\s(]+)\.([^.(]+)\(([^:()]+):(\d+)/;
/** With any of these, a report may give a test another name than its method's. */
const renamesTests = /\babstract class\b|@DisplayName|@RunWith\(\s*\w*Parameteri[sz]ed|@ParameterizedClass/;
const buildTimeoutMs = 60_000;

/** Absent until it is first needed, and null if this machine cannot build it. */
let builtAgent: string | null | undefined;

/** Loads runtime/runners/java/ClosedLoopWatch.java into the JVMs of a watched launch. */
export function watchJvms({ watch, scratch, env }: Launch): NodeJS.ProcessEnv {
  if (!watch || env.JAVA_TOOL_OPTIONS?.includes(agent)) return {};
  if (builtAgent === undefined) builtAgent = buildAgent();
  const jar = path.join(scratch, `${agent}.jar`);
  // The option ends the path at its first `=`.
  if (!builtAgent || !fs.existsSync(builtAgent) || jar.includes('=')) return {};
  fs.copyFileSync(builtAgent, jar);
  return { JAVA_TOOL_OPTIONS: `${env.JAVA_TOOL_OPTIONS ?? ''} "-javaagent:${jar}=${scratch}"` };
}

/** Gives what the launch's JVMs are busy with, at each call. */
export function followJvms(runner: string, { scratch, root }: Launch): () => Activity[] {
  const files = new GrowingFiles(scratch, '.jvm');
  const latest = new Map<string, Activity | undefined>();
  let classes: Classes | undefined;
  return () => {
    for (const [name, lines] of files.newLines()) {
      const line = lines.at(-1);
      if (line) latest.set(name, activityOf(line, runner, (classes ??= new Classes(root, filesOnDisk(root)))));
    }
    return [...latest.values()].flatMap((activity) => activity ?? []);
  };
}

function activityOf(sample: string, runner: string, classes: Classes): Activity | undefined {
  const [forMs, ...calls] = sample.split('\t');
  const [, className = '', method = '', fileName] = frame.exec(calls.at(-1) ?? '') ?? [];
  const file = classes.fileOf(className, '.', fileName);
  if (!file) return undefined;
  const frames = calls.flatMap((call): StackFrame[] => {
    const [, owner = '', name, source, line] = frame.exec(call) ?? [];
    const own = classes.fileOf(owner, file, source);
    return own ? [{ file: own, line: Number(line), name: `${owner.replace(/.*\./, '')}.${name}` }] : [];
  });
  const text = classes.textOf(file);
  const plainTest = new RegExp(`@(?:[\\w.]+\\.)?Test\\b[^;{}]*?(?=\\bvoid\\s+${escapeRegExp(method)}\\s*\\(\\s*\\))`);
  const found = renamesTests.test(text) ? null : plainTest.exec(text);
  if (!found) return { file, frames, forMs: Number(forMs) };
  const [selector, module] = [`${className}#${method}`, /^(.+?)\/src\//.exec(file)?.[1]];
  const line = lineAt(text, found.index + found[0].length);
  const rerun = { runner, unit: file, names: [selector] };
  const test = { id: module ? `${module}::${selector}` : selector, name: method, file, line, rerun };
  return { test, frames, forMs: Number(forMs) };
}

/** Once for each version of its source, with the user's own JDK. */
function buildAgent(): string | null {
  const source = installedPath('runtime', 'runners', 'java', `${agent}.java`);
  const version = createHash('sha256').update(fs.readFileSync(source)).digest('hex').slice(0, 12);
  const jar = path.join(cacheFolder('java'), `${agent}-${version}.jar`);
  if (fs.existsSync(jar)) return jar;
  const { JAVA_HOME, PATH } = process.env;
  const tools = searchPath(JAVA_HOME && path.join(JAVA_HOME, 'bin'), PATH);
  let cwd: string | undefined;
  const run = (tool: string, ...args: string[]): boolean =>
    spawnSync(findOnPath(tool, tools) ?? tool, args, { cwd, timeout: buildTimeoutMs }).status === 0;
  try {
    fs.mkdirSync(path.dirname(jar), { recursive: true });
    cwd = fs.mkdtempSync(`${jar}-`);
    fs.writeFileSync(path.join(cwd, 'manifest'), `Premain-Class: ${agent}\n`);
    const isCompiled = run('javac', '-source', '8', '-target', '8', '-proc:none', '-cp', '.', '-d', '.', source);
    if (!isCompiled || !run('jar', 'cfm', 'agent.jar', 'manifest', `${agent}.class`)) return null;
    fs.renameSync(path.join(cwd, 'agent.jar'), jar);
    return jar;
  } catch {
    // Without a cache that can be written, the tests run unwatched.
    return null;
  } finally {
    if (cwd) fs.rmSync(cwd, { recursive: true, force: true });
  }
}
