import { indentOf } from '../../patch/code-lines.js';
import { indentUnit, reindent } from '../../patch/indentation.js';
import { fenceNameOf, isCode } from '../../patch/languages.js';
import { outline, type Definition } from '../../patch/outline.js';
import { mayHoldSecret } from '../../workspace/secret-values.js';
import type { Codebase, SourceFile } from '../codebase.js';
import { condense } from '../condense.js';
import { changeAround, type Work } from '../diagnose/work.js';
import { readFailures, type Rows, type TestSource } from '../failure.js';
import { testExcerpt } from '../propose/excerpts.js';
import { estimateTokens, type MeteredModel } from '../propose/metered-model.js';
import { fenced, readBlocks } from '../reply/code-blocks.js';
import { similarity, squeeze } from '../words.js';
import type { Symptom } from './update.js';

/** The room for each part of a prompt, and how many times that a quick model gets. */
const chars = { change: 600, test: 500, failure: 400, quick: 4 };
const temperatures = { first: 0.1, step: 0.35 };
/** A new default is a new result, and no reason to call a function in another way. */
const defaultValue = /=(?!>)[^,()]*/g;
/** A reply is the code again, a little longer. */
const replyRoom = { growth: 1.5, tokens: 100 };

export interface Question {
  symptom: Symptom;
  codebase: Codebase;
  work: Work;
  hint?: string;
  /** Why each earlier reply to it was dropped. */
  refusals: readonly string[];
}

/** The test's file as the model would have it. Nothing, where there is no test to show or the reply holds no code. */
export async function askForUpdate(
  question: Question,
  model: MeteredModel,
): Promise<{ file: SourceFile; text: string; row: number } | undefined> {
  const { symptom, codebase, refusals } = question;
  const failed = { ...symptom, status: 'failed', failure: symptom.text } as const;
  const isTest = (path: string): boolean => path === symptom.frames[0]?.path;
  const [{ test } = {}] = await readFailures(codebase, { loadErrors: [], output: '' }, [failed], isTest);
  if (!test?.failing) return undefined;
  const scale = model.isQuick ? chars.quick : 1;
  const rows = codeAt(test.file, test).length <= chars.test * scale ? test : test.failing;
  const code = codeAt(test.file, rows);
  const { text: reply } = await model.chat(promptFor(question, test, rows, scale), {
    maxTokens: Math.ceil(replyRoom.growth * estimateTokens(code) + replyRoom.tokens),
    temperature: temperatures.first + temperatures.step * refusals.length,
    onText: (text) => (/```[^]*\n\s*```/.test(text) ? 'enough' : undefined),
  });
  const [block] = await readBlocks(reply, test.file.language);
  if (!block?.code.trim()) return undefined;
  const isWholeTest = squeeze(block.code).startsWith(squeeze(test.file.lines[test.startRow] ?? ''));
  const text = withRows(test.file, isWholeTest ? test : test.failing, block.code);
  return { file: test.file, text, row: test.failing.startRow };
}

/** The names of the functions whose signature the work changed. A constructor goes by its class's. */
export async function resignedIn(work: Work): Promise<Set<string>> {
  const names = new Set<string>();
  for (const { path, old = '', file } of work) {
    const headOf = (text: string, { coreStart, bodyStart }: Definition): string =>
      squeeze(text.slice(coreStart, bodyStart)).replace(defaultValue, '=');
    const heads = new Set(file?.definitions.map((definition) => headOf(file.text, definition)));
    for (const definition of await outline(path, old)) {
      if (definition.kind !== 'function' || heads.has(headOf(old, definition))) continue;
      const isConstructor = /^(__init__|constructor)$/.test(definition.name);
      names.add(isConstructor ? (definition.parent?.name ?? '') : definition.name);
    }
  }
  return names;
}

function promptFor({ symptom, work, hint, refusals }: Question, test: TestSource, rows: Rows, scale: number): string {
  const language = fenceNameOf(test.file.path);
  const own = `${codeAt(test.file, test)}\n${symptom.text}`;
  const changes = work
    .filter(({ path }) => isCode(path))
    .flatMap((changed) => changed.hunks.map(({ newStart }) => changeAround(changed, newStart)))
    .filter((change) => !mayHoldSecret(change.replace(/^[-+]/gm, '')))
    .sort((a, b) => similarity(own, b) - similarity(own, a));
  const what = rows === test ? 'test' : 'statement';
  return [
    `This change to the code is meant:\n${fenced(changes.join('\n...\n').slice(0, chars.change * scale), 'diff')}`,
    rows !== test && `This test is now out of date:\n${fenced(testExcerpt(test, chars.test * scale), language)}`,
    `It fails with:\n${fenced(condense(symptom.text, chars.failure * scale))}`,
    `${test.file.path}:\n${fenced(codeAt(test.file, rows), language)}`,
    hint && `Hint: ${hint}`,
    `Update this ${what} to suit the change. Change only expected values, and calls to what was renamed or has a new signature. Keep every assertion. Reply only with the ${what}, in one code block.`,
    refusals.length > 0 && `Your last reply was discarded. ${refusals.at(-1)}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function codeAt({ lines }: SourceFile, { startRow, endRow }: Rows): string {
  return lines.slice(startRow, endRow + 1).join('\n');
}

function withRows({ lines }: SourceFile, { startRow, endRow }: Rows, code: string): string {
  const [trimmed, indent] = [code.replace(/^\s*\n|\s+$/g, ''), indentOf(lines[startRow] ?? '')];
  const placed =
    indentOf(trimmed) === indent
      ? trimmed
      : indent + reindent(trimmed, indentOf(trimmed), indent, indentUnit(lines), new Set());
  return [...lines.slice(0, startRow), placed, ...lines.slice(endRow + 1)].join('\n');
}
