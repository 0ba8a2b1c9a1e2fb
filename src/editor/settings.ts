import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { FixRequest } from '../fix/request.js';
import type { ModelRequest } from '../model/model.js';
import type { TestRequest } from '../runners/plan/request.js';
import { UserError } from '../workspace/user-error.js';

/** What the way of starting a fix adds to the settings. */
export type Start = Pick<FixRequest, 'folder'> & Partial<FixRequest>;

/** A Python extension that is still looking for environments must not hold up a run for longer. */
const pythonPatienceMs = 5000;

/** A day, as in the manifest, which the editor does not enforce. */
const longestSeconds = 86_400;

const keysEntry = 'serverKeys';
let secrets: vscode.SecretStorage | undefined;

/** Keys are settings too, but the editor hands over their storage only at activation. */
export function keepKeysIn(storage: vscode.SecretStorage): void {
  secrets = storage;
}

export async function storeKey(host: string, key: string | undefined): Promise<void> {
  await secrets?.store(keysEntry, JSON.stringify({ ...(await storedKeys()), [host]: key }));
}

/** What the settings say about a run in `folder`. Those that the user has not set are left to the loop. */
export async function requestFor(folder: string): Promise<FixRequest> {
  const settings = settingsOf(folder);
  return {
    ...(await testSetupOf(folder)),
    ...(await modelSettings()),
    proposers: proposers(settings),
    maxCalls: wholeNumber(settings, 'maxCalls', 0),
    timeLimitMs: milliseconds(settings, 'timeLimitSeconds'),
    testTimeoutMs: milliseconds(settings, 'testTimeoutSeconds'),
    seed: wholeNumber(settings, 'seed', 0),
  };
}

export async function testSetupOf(folder: string): Promise<TestRequest> {
  const testCommand = text(settingsOf(folder), 'testCommand');
  return { folder, testCommand, suiteCommand: testCommand, python: await selectedPython(folder) };
}

export async function modelSettings(): Promise<ModelRequest> {
  // A repository's own settings have no say in the route, as they have none in the host.
  const proxy = vscode.workspace.getConfiguration('http').inspect<string>('proxy')?.globalValue;
  const access = { keys: await storedKeys(), proxy };
  return { host: text(settingsOf(), 'host'), model: text(settingsOf(), 'model'), access };
}

export function settingsOf(folder?: string): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration('closedLoop', folder === undefined ? undefined : vscode.Uri.file(folder));
}

async function storedKeys(): Promise<Record<string, string>> {
  return JSON.parse((await secrets?.get(keysEntry)) ?? '{}') as Record<string, string>;
}

function text(settings: vscode.WorkspaceConfiguration, key: string): string | undefined {
  const value = settings.get<unknown>(key) ?? '';
  if (typeof value !== 'string') throw badSetting(key, 'text');
  return value.trim() || undefined;
}

function wholeNumber(settings: vscode.WorkspaceConfiguration, key: string, least: number): number | undefined {
  const { workspaceFolderValue, workspaceValue, globalValue } = settings.inspect<unknown>(key) ?? {};
  const value = workspaceFolderValue ?? workspaceValue ?? globalValue;
  if (value === undefined) return undefined;
  if (typeof value === 'number' && Number.isInteger(value) && value >= least) return value;
  throw badSetting(key, `a whole number from ${least}`);
}

function milliseconds(settings: vscode.WorkspaceConfiguration, key: string): number | undefined {
  const seconds = wholeNumber(settings, key, 1);
  if (seconds !== undefined && seconds > longestSeconds) throw badSetting(key, `at most ${longestSeconds}`);
  return seconds && seconds * 1000;
}

/** The loop knows the names, and refuses a wrong one. */
function proposers(settings: vscode.WorkspaceConfiguration): string[] | undefined {
  const value = settings.get<unknown>('proposers');
  if (!Array.isArray(value)) throw badSetting('proposers', 'a list of names');
  return value.length > 0 ? value.map(String) : undefined;
}

function badSetting(key: string, expected: string): UserError {
  return new UserError(`The setting closedLoop.${key} must be ${expected}.`, 'bad-setting');
}

interface PythonExtension {
  environments?: {
    getActiveEnvironmentPath(resource: vscode.Uri): unknown;
    resolveEnvironment(path: unknown): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
  };
}

/** Where the Python extension sleeps, fails or does not answer, the project's own environment is detected. */
function selectedPython(folder: string): Promise<string | undefined> {
  return Promise.race([
    askPythonExtension(folder).catch(() => undefined),
    sleep(pythonPatienceMs, undefined, { ref: false }),
  ]);
}

async function askPythonExtension(folder: string): Promise<string | undefined> {
  const python = vscode.extensions.getExtension<PythonExtension | undefined>('ms-python.python');
  const environments = python?.isActive ? python.exports?.environments : undefined;
  const active = environments?.getActiveEnvironmentPath(vscode.Uri.file(folder));
  return (await environments?.resolveEnvironment(active))?.executable.uri?.fsPath;
}
