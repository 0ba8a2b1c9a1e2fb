import path from 'node:path';
import { statOf } from '../../workspace/files.js';
import { escapeRegExp, lineAt } from '../../workspace/text.js';
import { upwards } from '../folder.js';
import { readJunit, type JunitTest } from '../reports/junit.js';
import { joinReports, type Launch, type Listener, type RunnerReport } from '../runner.js';
import { isRed } from '../test-run.js';
import { Classes, filesOnDisk } from './classes.js';
import { CompileErrors } from './javac.js';
import { readTrace } from './traces.js';
import { followJvms } from './watch.js';

/** How a build tool reports. Each pattern but the first is for a line of its output. */
export interface Voice {
  runner: string;
  /** Matches the root-relative paths of its reports. */
  report: RegExp;
  /** Matches those whose tests cannot be run by themselves. */
  unselectable?: RegExp;
  succeeded: RegExp;
  /** The account of a failed part of the build, which lasts until `faultEnd`. */
  faultStart: RegExp;
  faultEnd: RegExp;
  /** Matches the faults that only repeat what the reports say. */
  redTests: RegExp;
  /** Matches those that only repeat what the compiler said. */
  compilation: RegExp;
  /** Matches those of a JVM that ended before its tests were over. */
  crash: RegExp;
}

/** A report that the build copied from the source is some test's data. */
const testData = /(^|\/)(target|build)\/(classes|test-classes|resources)\//;
/** What a class that failed outside its tests is reported as. No such test is there once the class is mended. */
const wholeClass = /^(initializationError|executionError|classMethod|)$/;
/** Enough for the cause, and not the stack of the build tool itself. */
const mostFaultLines = 15;

/** Reads the JUnit reports that a launch writes, and from its output what kept it from writing them. */
export function listenToBuild(voice: Voice, launch: Launch): Listener {
  const { root } = launch;
  const isReport = (file: string): boolean => voice.report.test(file) && !testData.test(file);
  const stampOf = (file: string): string => `${statOf(path.join(root, file))?.ctimeMs} ${file}`;
  const earlier = new Set(filesOnDisk(root).filter(isReport).map(stampOf));
  const compiler = new CompileErrors(launch);
  const faults: string[][] = [];
  let open: string[] | undefined;
  let hasSucceeded = false;

  return {
    onLine(line) {
      compiler.add(line);
      hasSucceeded ||= voice.succeeded.test(line);
      if (voice.faultStart.test(line)) faults.push((open = []));
      else if (voice.faultEnd.test(line)) open = undefined;
      if (open && open.length < mostFaultLines) open.push(line.replace(/^\[ERROR\] ?|^\* What went wrong:/, ''));
    },

    activities: followJvms(voice.runner, launch),

    finish() {
      const files = filesOnDisk(root);
      const classes = new Classes(root, files);
      const written = files.filter((file) => isReport(file) && !earlier.has(stampOf(file))).sort();
      const report = joinReports(written.map((file) => readReport(file, voice, classes, launch)));
      const uncompiled = compiler.loadErrors();
      const texts = faults.map((lines) => lines.join('\n').trim());
      const isTold = (text: string): boolean =>
        (voice.redTests.test(text) && !voice.crash.test(text)) ||
        (voice.compilation.test(text) && uncompiled.length > 0);
      const untold = texts.filter((text) => !isTold(text));
      const crash = untold.find((text) => voice.crash.test(text));
      const others = untold.filter((text) => !voice.crash.test(text));
      const told = [...(crash ? [crashMessage(crash, voice)] : []), ...others];
      const loadErrors = [...report.loadErrors, ...uncompiled, ...told.map((message) => ({ message }))];
      if (written.length === 0 && loadErrors.length === 0 && !hasSucceeded) return undefined;
      return { tests: report.tests, loadErrors, complete: !crash };
    },
  };
}

/** The rest of such a fault is a command line with the names of temp files. */
function crashMessage(fault: string, { crash }: Voice): string {
  return `The JVM ended before its tests were over: ${crash.exec(fault)?.[0]}`;
}

function readReport(report: string, voice: Voice, classes: Classes, launch: Launch): RunnerReport {
  const read = readJunit(path.join(launch.root, report), launch);
  const folders = new Set(launch.plan.manifests.map((file) => path.posix.dirname(file)));
  const found: RunnerReport = { ...read, tests: [] };
  for (const test of read.tests) {
    const { className, file } = classOf(test, report, classes);
    const failure = readTrace(test.failure ?? '', classes, report);
    if (wholeClass.test(test.name) || test.name === className) {
      if (isRed(test)) found.loadErrors.push({ file, message: failure });
      continue;
    }
    const name = test.name.replace(/\(\)$/, '');
    const line = file ? lineOf(name, className, classes.textOf(file)) : undefined;
    // A name with parameters, or one for display, is none that a filter takes.
    const selector = line && /^\w+$/.test(name) ? `${className}#${name}` : className;
    const isSelectable = file !== undefined && !voice.unselectable?.test(report);
    // Gradle can describe a module without a file in its folder.
    const module = /^(.+?)\/(build|target)\//.exec(report)?.[1] ?? upwards(report).find((one) => folders.has(one));
    found.tests.push({
      ...test,
      id: `${module && module !== '.' ? `${module}::` : ''}${className}#${name}`,
      name,
      file,
      line,
      failure,
      rerun: isSelectable ? { runner: voice.runner, unit: file, names: [selector] } : undefined,
    });
  }
  return found;
}

/** Some versions give a class's name for display, and its true name only as that of the report. */
function classOf(test: JunitTest, report: string, classes: Classes): { className: string; file?: string } {
  const names = [test.className, path.posix.basename(report, '.xml').replace(/^TEST-/, '')];
  const placed = names.map((className) => ({ className, file: classes.fileOf(className, report) }));
  return placed.find(({ file }) => file) ?? { className: test.className };
}

/** Of the method that a test's name starts with, after the start of its class, which may be a nested one. */
function lineOf(name: string, className: string, source: string): number | undefined {
  const method = /^\w+(?=$|[[({])/.exec(name)?.[0];
  if (!method) return undefined;
  const own = escapeRegExp(className.replace(/.*[.$]/, ''));
  const declaration = new RegExp(`\\b(?:void|fun|def)\\s+${method}\\s*\\(`, 'g');
  declaration.lastIndex = Math.max(0, source.search(new RegExp(`\\bclass ${own}\\b`)));
  const found = declaration.exec(source);
  return found ? lineAt(source, found.index) : undefined;
}
