import { createHash } from 'node:crypto';
import { codeKey, commentOf, type CodeLine } from '../../patch/code-lines.js';
import { mendImports } from '../../patch/imports.js';
import { plainCode, hasCode, readLineEdit, type LineEdit } from '../../patch/line-edit.js';
import type { Definition } from '../../patch/outline.js';
import { tidy } from '../../patch/tidy.js';
import type { FileChange } from '../../workspace/file-change.js';
import { UserError } from '../../workspace/user-error.js';
import type { Mask } from '../../workspace/mask.js';
import type { Candidate, UntestedAttempt } from '../candidate.js';
import type { Codebase, SourceFile, Texts } from '../codebase.js';
import type { Cause } from '../diagnose/cause.js';
import type { Failure } from '../failure.js';
import type { Missing } from '../missing/missing.js';
import { newFile, whyNotInvent } from './new-file.js';
import type { Protection } from './protected-paths.js';
import { addedRiskyCall, addedTampering } from './risky-calls.js';
import { editsInlineTests, shapeOf, type Shape } from './shape.js';
import { findStub } from './stubs.js';
import { addedEvasion, holdTypeErrors } from './type-evasions.js';
import { unmasked } from './unmask.js';
import { isSoundWithinBody } from './within-body.js';

interface GuardRules {
  root: string;
  codebase: Codebase;
  protection: Protection;
  mask: Mask;
  allowRiskyCalls?: boolean;
  /** The keys of the candidates that need no second try. */
  tried?: ReadonlySet<string | undefined>;
  /** Spares the tidying, for a candidate that will not be offered as it is. */
  isRough?: boolean;
  /** Of the search, which may write new code. The diagnosis only edits and restores. */
  cause?: Cause;
  failures?: readonly Failure[];
  missing?: readonly Missing[];
}

/** `texts` and `changes` hold the edits that the search has kept too. `key` is equal for equal changes of code. */
type Guarded = ({ texts: Texts; changes: FileChange[] } | UntestedAttempt) & { key?: string };

interface FileEdit {
  file: SourceFile;
  text: string | null;
  edit: LineEdit;
  /** It mends what an error gave away, so it is taken as it is. The file that it mends may not parse. */
  isExact: boolean;
}

/** Hundreds of candidates are held against the same file. */
const shapes = new WeakMap<SourceFile, Shape>();

/** The dry run: tidies a candidate, and holds against it all that needs no test, the cheapest first. */
export async function admit(candidate: Candidate, rules: GuardRules): Promise<Guarded> {
  if ('result' in candidate) return candidate;
  const { codebase, protection } = rules;
  const isExact = candidate.why !== undefined;
  const edits: FileEdit[] = [];
  for (const [path, proposed] of candidate.texts) {
    const existing = await codebase.file(path);
    if (proposed === (existing?.text ?? null)) continue;
    const file = existing ?? (await newFile(path, candidate.texts, codebase, rules.root));
    if (!file) return { result: 'refused', detail: `It writes ${path}, which no patch can` };
    const evasion = await checkTypes(file, proposed, rules);
    if (evasion) return evasion;
    const text = proposed === null || isExact || rules.isRough ? proposed : await tidied(file, proposed, rules);
    if (text !== null && typeof text !== 'string') return text;
    if (text !== existing?.text)
      edits.push({ file, text, isExact, edit: await readLineEdit(path, file.text, text ?? '') });
  }
  if (edits.length === 0) return { result: 'unchanged', detail: 'It changes no code' };

  const key = keyOf(edits);
  if (rules.tried?.has(key)) return { result: 'repeat', detail: 'It was tried before' };
  for (const edit of edits) {
    const refusal =
      refusePath(protection, edit.file.path) ??
      (await checkShape(edit, rules)) ??
      checkCalls(edit, rules) ??
      (await checkNewCode(edit, rules));
    if (refusal) return { ...refusal, key };
  }
  const texts = new Map([...codebase.kept, ...edits.map(({ file, text }) => [file.path, text] as const)]);
  try {
    return { key, texts, changes: await codebase.changes(texts) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { key, result: 'refused', detail: error.message };
  }
}

export function refusePath(protection: Protection, path: string): UntestedAttempt | undefined {
  const reason = protection.reasonFor(path);
  return reason && { result: 'refused', detail: `It edits a protected file: ${reason.message}`, needs: reason.needs };
}

async function tidied(
  file: SourceFile,
  proposed: string,
  { mask, missing, codebase }: GuardRules,
): Promise<string | UntestedAttempt> {
  const { path, text: old } = file;
  const text = unmasked(proposed, file, codebase.secrets.besides(mask));
  if (text === undefined) return { result: 'refused', detail: 'It writes a masked value into the code' };
  const edit = await readLineEdit(path, old, text);
  const placeholder = findPlaceholder(edit);
  if (placeholder) return { result: 'refused', detail: `It leaves code out: "${placeholder}"` };
  // Code that is new altogether has no old layout to go back to.
  const isAllNew = old === '' || (missing?.length && edit.removed.length === 0);
  return mendImports(path, old, isAllNew ? text : await tidy(path, old, text));
}

async function checkShape(
  { file, text, isExact }: FileEdit,
  { protection }: GuardRules,
): Promise<UntestedAttempt | undefined> {
  if (text !== null && (await isSoundWithinBody(file, text))) return undefined;
  const before = shapes.get(file) ?? (await shapeOf(file.path, file.text));
  shapes.set(file, before);
  if (isExact && before.errorRows.length > 0) return undefined;
  const after = await shapeOf(file.path, text ?? '');
  if (after.errorRows.length > before.errorRows.length) {
    const row = after.errorRows.find((error) => !before.errorRows.includes(error)) ?? 0;
    return { result: 'syntax-error', detail: `It does not parse at: ${text?.split('\n')[row]?.trim() ?? ''}` };
  }
  // The outline of a file that does not parse is a guess, and a whole file is not left out by accident.
  // An exact mend may respell a definition.
  const lost =
    isExact || before.errorRows.length > 0 || text === null
      ? undefined
      : findLost(before.definitions, after.definitions);
  if (lost) return { result: 'refused', detail: `It drops ${lost.symbol}` };
  if (!protection.allowTestEdits && editsInlineTests(before, after)) {
    return { result: 'refused', detail: `It edits a test inside ${file.path}`, needs: 'allowTestEdits' };
  }
  return after.deadCode > before.deadCode ? { result: 'refused', detail: 'It leaves dead code' } : undefined;
}

function checkCalls({ edit, text }: FileEdit, { allowRiskyCalls }: GuardRules): UntestedAttempt | undefined {
  const tampering = addedTampering(edit);
  if (tampering) return { result: 'refused', detail: `It reaches into the test run (${tampering})` };
  const call = allowRiskyCalls ? undefined : addedRiskyCall(edit, text ?? '');
  return call ? { result: 'refused', detail: `It adds a call that ${call}`, needs: 'allowRiskyCalls' } : undefined;
}

/** It sees the candidate as it came, so that the model hears of a comment that tidying would drop. */
async function checkTypes(
  { path, text: old }: SourceFile,
  text: string | null,
  { failures = [], cause }: GuardRules,
): Promise<UntestedAttempt | undefined> {
  if (!holdTypeErrors(failures)) return undefined;
  const changed = cause?.work.find((one) => one.path === path);
  if (changed && text === (changed.old ?? null)) return undefined;
  if (text === null) return { result: 'refused', detail: `It removes ${path}, which is no fix for a type error` };
  const evasion = await addedEvasion(path, old, text);
  const detail = `It adds ${evasion}, which hides a type error and does not mend it. Make the types agree instead`;
  return evasion ? { result: 'refused', detail } : undefined;
}

async function checkNewCode(
  { file: { path }, text }: FileEdit,
  rules: GuardRules,
): Promise<UntestedAttempt | undefined> {
  const { codebase, protection, cause, failures = [], missing } = rules;
  if (!missing || text === null) return undefined;
  const isInvented = !codebase.files.includes(path) && !cause?.work.some((changed) => changed.path === path);
  const reason =
    isInvented && (protection.isTest(path) ? 'is a test' : await whyNotInvent(path, { codebase, failures, missing }));
  if (reason) return { result: 'refused', detail: `It creates ${path}, which ${reason}` };
  const stub = await findStub(path, text, [...missing, ...(cause?.missing ?? [])], codebase);
  return stub ? { result: 'refused', detail: `Its ${stub} only gives back the test's own values` } : undefined;
}

function keyOf(edits: FileEdit[]): string {
  const parts = edits.map(({ file, text, isExact, edit: { hunks, startRow, after } }) => {
    // A mend of indentation or of a semicolon changes no token.
    if (isExact) return [file.path, text];
    const spans = hunks.map(({ start, end }) => [startRow + start, startRow + end]);
    const added = hunks.map(({ newStart, newEnd }) => after.slice(newStart, newEnd).filter(hasCode));
    return [file.path, text === null, spans, added.map((lines) => lines.map((line) => codeKey(line, file.language)))];
  });
  return createHash('sha1').update(JSON.stringify(parts.sort())).digest('hex');
}

/** A comment or an ellipsis that stands where code was. */
function findPlaceholder(edit: LineEdit): string | undefined {
  const saysSo =
    /\.\.\.|…|\b(as (before|above|is|it was)|unchanged|omitted|(stays?|remains?) the same|same as|(rest|remainder) of|(existing|other|remaining|previous|original) (code|functions?|methods?|logic|cases?|lines?|implementation))\b/i;
  const isPlaceholder = (line: CodeLine): boolean =>
    /^(\.\.\.|…)( ?;)?$/.test(plainCode([line])) ||
    (saysSo.test(commentOf(line)) && !edit.removed.some((old) => commentOf(old) === commentOf(line)));
  for (const hunk of edit.hunks) {
    const added = edit.after.slice(hunk.newStart, hunk.newEnd);
    const placeholder = added.find(isPlaceholder);
    const code = added.filter((line) => line.tokens.some((token) => token.kind !== 'sign'));
    const removed = edit.before.slice(hunk.start, hunk.end).filter(hasCode);
    if (placeholder && removed.length > code.length) return placeholder.text.trim();
  }
  return undefined;
}

/** What a function declares within itself is its own to drop. */
function findLost(before: Definition[], after: Definition[]): Definition | undefined {
  const kept = new Set(after.map((definition) => definition.symbol));
  return before.find(({ name, symbol, parent }) => name && parent?.kind !== 'function' && !kept.has(symbol));
}
