import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

// vitest would compile an imported copy of this module, apart from the one that the preload holds.
const { startReport, describeError } = createRequire(import.meta.url)('./report.cjs');

export default class Reporter {
  write = startReport('vitest');
  ended = false;

  /** For a process that runs the tests again. */
  restart() {
    this.write = startReport('vitest');
    this.ended = false;
  }

  /** vite serves a page only the project's files, and the page has to load our coverage provider. */
  onBrowserInit({ browser }) {
    const provider = fileURLToPath(new URL('vitest-coverage.mjs', import.meta.url));
    browser?.vite.config.server.fs.allow.push(provider.replaceAll('\\', '/'));
  }

  onTestRunEnd(modules, errors) {
    if (modules.every((module) => module.task))
      this.onFinished(
        modules.map((module) => module.task),
        errors,
      );
  }

  /** The only such hook before vitest 3. */
  onFinished(files = [], errors = []) {
    if (this.ended) return;
    this.ended = true;
    for (const file of files.toSorted((a, b) => a.filepath.localeCompare(b.filepath)))
      this.visit(file, file.filepath, [], '');
    for (const error of errors) this.write('load-error', { message: `Unhandled ${describe(error)}` });
    this.write('end');
  }

  /** Gives whether a failed test was reported. `inherited` is the failure of a hook around the task. */
  visit(task, file, titles, inherited) {
    const own = (task.result?.errors ?? []).map(describe).join('\n\n');
    if (task.tasks) {
      const failed = task.tasks.map((inner) => this.visit(inner, file, [...titles, inner.name], own || inherited));
      if (own && !failed.includes(true)) this.write('load-error', { file, message: own });
      return failed.includes(true);
    }
    const state = task.result?.state;
    const stopped = inherited && state !== 'pass' && task.mode === 'run';
    const status = state === 'fail' || stopped ? 'failed' : state === 'pass' ? 'passed' : 'skipped';
    const durationMs = task.result?.duration;
    this.write('test', { file, line: task.location?.line, titles, status, failure: own || inherited, durationMs });
    return status === 'failed';
  }
}

/** `stacks` holds the frames that vitest has mapped to the source, and `expected` and `actual` are already text. */
function describe(error) {
  const frames = error.stacks?.map(
    ({ method, file, line, column }) => `    at ${method || '<anonymous>'} (${file}:${line}:${column})`,
  );
  const head = `${error.name ?? 'Error'}: ${error.message}`;
  const differs = error.diff && /^Snapshot |[…\n]|\(\d+\)/.test(`${error.message}${error.actual}`);
  const stack = frames?.length ? frames.join('\n') : (/^ {2,8}at [^]*/m.exec(error.stack ?? '')?.[0] ?? '');
  const message = differs ? `${error.message}\n${error.diff}` : error.message;
  return describeError({
    name: error.name,
    message,
    stack: `${differs ? `${head}\n${error.diff}` : head}\n${stack}`,
    cause: error.cause,
  });
}
