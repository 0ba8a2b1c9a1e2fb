import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { languageOf } from '../patch/languages.js';
import { namedChildren, type SyntaxNode, withTree } from '../patch/syntax.js';
import { isGreen, type TestRun } from '../runners/test-run.js';
import type { FileChange } from '../workspace/file-change.js';
import { overriding } from './doubts/trial.js';
import type { RunOptions, Sandbox } from './sandbox.js';

export interface CanaryOptions extends RunOptions {
  /** A run with the same changes, to compare with. */
  reference: TestRun;
}

type Answer = 'loaded' | 'not-loaded' | 'unknown';

export async function isLoaded(sandbox: Sandbox, file: string, options: CanaryOptions): Promise<Answer> {
  const change = options.changes?.find((other) => other.path === file);
  if (change ? !change.after : !(await sandbox.read(file))) return 'unknown';
  return (await ask(sandbox, [file], options)).get(file) ?? 'unknown';
}

/** The files that the tests are seen not to load or build. Where they load all, that mostly takes one run. */
export async function notLoadedAmong(sandbox: Sandbox, files: string[], options: CanaryOptions): Promise<string[]> {
  // A canary that fails keeps the files behind it from loading, so those that can leave a mark first do only that.
  const marking = files.filter((file) => /^(python|javascript)$/.test(languageOf(file)?.family ?? ''));
  const marked = marking.length > 1 ? (await runCanaries(sandbox, marking, options, true)).heard : [];
  const answers = await ask(
    sandbox,
    files.filter((file) => !marked.includes(file)),
    options,
  );
  return files.filter((file) => answers.get(file) === 'not-loaded');
}

/** Where a Python module can take a new first statement: after its docstring and its imports from `__future__`. */
export function pythonStart(root: SyntaxNode): number {
  const isHead = ({ type, firstChild }: SyntaxNode): boolean =>
    type === 'future_import_statement' || (type === 'expression_statement' && firstChild?.type === 'string');
  return namedChildren(root).find((node) => !isHead(node))?.startIndex ?? root.endIndex;
}

async function ask(sandbox: Sandbox, files: string[], options: CanaryOptions): Promise<Map<string, Answer>> {
  const { reference } = options;
  const all = (answer: (file: string) => Answer): Map<string, Answer> =>
    new Map(files.map((file) => [file, answer(file)]));
  if (files.length === 0 || reference.ending !== 'exited') return all(() => 'unknown');
  const { run, heard } = await runCanaries(sandbox, files, options, false);
  if (heard.length > 0) {
    const others = await ask(
      sandbox,
      files.filter((file) => !heard.includes(file)),
      options,
    );
    return all((file) => others.get(file) ?? 'loaded');
  }
  if (run.ending !== 'exited') return all(() => 'unknown');
  if (differs(reference, run)) {
    if (files.length === 1) return all(() => 'loaded');
    const half = Math.ceil(files.length / 2);
    return new Map([
      ...(await ask(sandbox, files.slice(0, half), options)),
      ...(await ask(sandbox, files.slice(half), options)),
    ]);
  }
  // Code that does not compile or link stops before any file runs, and an exit code cannot get redder.
  const couldHaveShown = isGreen(reference) || (reference.evidence === 'per-test' && reference.loadErrors.length === 0);
  return all((file) => (couldHaveShown || file.endsWith('.py') ? 'not-loaded' : 'unknown'));
}

/**
 * Runs the tests with files that fail when they are loaded. A canary is valid syntax, since a syntax check may read a
 * file that no test loads. It leaves a mark first, since the code that loads it may swallow the error.
 */
async function runCanaries(
  sandbox: Sandbox,
  files: readonly string[],
  options: CanaryOptions,
  onlyMarks: boolean,
): Promise<{ run: TestRun; heard: string[] }> {
  const { changes = [] } = options;
  const unique = randomBytes(4).toString('hex');
  const wordOf = (index: number): string => `closed-loop-canary-${index}-${unique}`;
  const canaries: FileChange[] = [];
  for (const [index, file] of files.entries()) {
    const before = (await sandbox.read(file)) ?? null;
    const source = changes.find((change) => change.path === file)?.after ?? before ?? Buffer.alloc(0);
    const mark = path.join(sandbox.marks, wordOf(index));
    canaries.push({ path: file, before, after: await canaryFor(file, source, mark, onlyMarks) });
  }
  const run = await sandbox.run({ ...options, changes: overriding(changes, canaries) });
  const texts = [run.output, ...run.loadErrors.map((error) => error.message), ...run.tests.map((t) => t.failure ?? '')];
  const isHeard = (word: string): boolean =>
    fs.existsSync(path.join(sandbox.marks, word)) || texts.some((text) => text.includes(word));
  return { run, heard: files.filter((_, index) => isHeard(wordOf(index))) };
}

async function canaryFor(file: string, source: Buffer, mark: string, onlyMarks: boolean): Promise<Buffer> {
  const [word, quoted, language] = [path.basename(mark), JSON.stringify(mark), languageOf(file)];
  if (language?.family === 'python') {
    const marks = `open(${quoted}, "w").close()\n`;
    if (!onlyMarks) return Buffer.from(`${marks}raise RuntimeError("${word}")\n`);
    const text = source.toString();
    const start = await withTree(language, text, pythonStart);
    return Buffer.from(`${text.slice(0, start)}\n${marks}${text.slice(start)}`);
  }
  if (language?.family === 'rust') return Buffer.concat([source, Buffer.from(`\ncompile_error!("${word}");\n`)]);
  if (language?.family === 'go') return Buffer.concat([source, Buffer.from(`\nvar _ int = "${word}"\n`)]);
  if (language?.family !== 'javascript') return Buffer.from(`\0${word} ) ] }\n`);
  // The exports stay, so that the importers still pass a type check.
  const [, shebang = '', code] = /^(?:\xEF\xBB\xBF)?(#!.*\n)?([^]*)$/.exec(source.toString('latin1')) ?? [];
  const alarm =
    `// @ts-nocheck\nglobalThis.process?.getBuiltinModule?.("fs").writeFileSync(${quoted}, "");\n` +
    (onlyMarks ? '' : `if (Date.now()) throw new Error("${word}");\n`);
  return Buffer.concat([Buffer.from(shebang, 'latin1'), Buffer.from(alarm), Buffer.from(code ?? '', 'latin1')]);
}

/** Output differs from run to run for no reason, so only outcomes count. */
function differs(reference: TestRun, run: TestRun): boolean {
  const statuses = new Map(reference.tests.map((test) => [test.id, test.status]));
  return (
    (isGreen(reference) && !isGreen(run)) ||
    run.loadErrors.length > reference.loadErrors.length ||
    run.tests.some((test) => (statuses.get(test.id) ?? test.status) !== test.status)
  );
}
