import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { connectModel } from '../../src/model/connect.js';
import { fileName } from '../kept.js';
import { writeTalk, type Talk } from '../talk.js';

export interface Settings {
  cli: string;
  model: string;
  host?: string;
  proposers: string;
  timeLimit: number;
  maxCalls?: number;
  seed: number;
}

export interface Task {
  id: string;
  /** A string says why the task has to be left out. */
  open(cli: string): Promise<OpenTask | string>;
}

export interface OpenTask {
  root: string;
  /** A scripted model's address. */
  host?: string;
  talk?: Talk;
  /** What the task knows and the product must not. */
  assess(report: FixReport): Promise<Partial<Row>>;
  close(): Promise<void>;
}

/** The JSON of `closed-loop fix`. */
export interface FixReport {
  outcome: string;
  message: string;
  errorCode?: string;
  patch: string | null;
  proposer?: string;
  attempt?: number;
  suspects: { path: string; symbol: string; line: number }[];
  attempts: { number: number; proposer: string; result: string; usedFeedback: boolean }[];
  notes: { kind: string }[];
  model: { calls: number; promptTokens: number; outputTokens: number };
}

export interface Row {
  id: string;
  /** As the command gave it, or `left-out`. */
  outcome: string;
  message: string;
  /** Of the whole command, the baseline and the proof included. */
  seconds: number;
  proposer?: string;
  attempts: number;
  promptTokens: number;
  outputTokens: number;
  notes: string[];
  patch?: string;
  /** Whether it differs from the canonical solution on inputs that the product never saw. */
  differs?: boolean;
  /** From 1. 0 where no faulty symbol was a suspect. */
  faultRank?: number;
  /** Of the first prompt that a scripted model got, and whether that held a faulty definition whole. */
  firstPromptBytes?: number;
  showsFault?: boolean;
}

/** The command's report is kept in `folder`, and so is the talk with a scripted model. */
export async function measure(task: Task, settings: Settings, folder: string): Promise<Row> {
  const cli = path.resolve(settings.cli);
  const open = await task.open(cli);
  const nothing = emptyRow(task);
  if (typeof open === 'string') return { ...nothing, outcome: 'left-out', message: open };
  try {
    const { model, proposers, timeLimit, maxCalls, seed } = settings;
    const flags = {
      model,
      host: open.host ?? settings.host,
      proposers,
      'time-limit': timeLimit,
      'max-calls': maxCalls,
      seed,
    };
    const { report, seconds } = await runCommand<FixReport>(cli, 'fix', flags, open.root);
    assertFinished(task.id, report, true);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, `${fileName(task.id)}.json`), JSON.stringify(report, null, 2));
    if (open.talk) writeTalk(folder, fileName(task.id), open.talk);
    return {
      ...nothing,
      outcome: report.outcome,
      message: report.message,
      seconds,
      proposer: report.proposer,
      attempts: report.attempts.length,
      promptTokens: report.model.promptTokens,
      outputTokens: report.model.outputTokens,
      notes: report.notes.map(({ kind }) => kind),
      patch: report.patch ?? undefined,
      ...(await open.assess(report)),
    };
  } finally {
    await open.close();
  }
}

/** The command's JSON, and its whole time. A flag that is `true` stands alone, and an undefined one is left out. */
export async function runCommand<Report>(
  cli: string,
  command: string,
  flags: Record<string, string | number | true | undefined>,
  root: string,
): Promise<{ report: Report; seconds: number }> {
  const args = Object.entries(flags).flatMap(([flag, value]) =>
    value === undefined ? [] : value === true ? [`--${flag}`] : [`--${flag}`, String(value)],
  );
  const { stdout, durationMs } = await execa(process.execPath, [cli, command, '--json', ...args], {
    cwd: root,
    reject: false,
    stdin: 'ignore',
  });
  return { report: JSON.parse(stdout), seconds: durationMs / 1000 };
}

/** A run that was cancelled, or went without its model, measures nothing, and must not be kept as a result. */
export function assertFinished(id: string, report: Partial<FixReport>, needsModel: boolean): void {
  const lacksModel =
    /ollama-down|model/.test(report.errorCode ?? '') || report.notes?.some(({ kind }) => kind === 'model-not-used');
  if (report.outcome === 'cancelled' || report.errorCode === 'usage' || (needsModel && lacksModel))
    throw new Error(`${id} did not run as asked: ${report.message}`);
}

/** Ollama goes on reading a prompt that was cut off, and the next task must not pay for that, nor for loading the model. */
export async function awaitIdleModel(model: string, host?: string): Promise<void> {
  const loaded = await connectModel({ host, model });
  await loaded.complete('.', { maxTokens: 1, temperature: 0, seed: 0, signal: new AbortController().signal });
}

export function emptyRow({ id }: Task): Omit<Row, 'outcome' | 'message'> {
  return { id, seconds: 0, attempts: 0, promptTokens: 0, outputTokens: 0, notes: [] };
}

export async function verifyOutcome(cli: string, root: string): Promise<string> {
  const { stdout } = await execa(process.execPath, [cli, 'verify', '--json', '--test-timeout', '60'], {
    cwd: root,
    reject: false,
    stdin: 'ignore',
  });
  return JSON.parse(stdout).outcome;
}
