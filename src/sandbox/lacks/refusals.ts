import fs from 'node:fs';
import path from 'node:path';
import { mayAccess } from '../../runners/folder.js';
import type { LoadError } from '../../runners/test-run.js';
import { realPathOf, within } from '../../workspace/paths.js';
import { isWritable } from '../confine/policy.js';
import { systemTmp } from '../confine/private-tmp.js';
import { isSocket, listeningPorts } from '../confine/services.js';
import type { Prepared } from '../prepare.js';
import type { RawRun } from '../stage.js';
import { complaintsOf, linesOf } from './failures.js';

/** Something real that a run reached for. A write's `target` is empty where the error named no path. */
export interface Refusal {
  kind: 'write' | 'service' | 'network' | 'move';
  target: string;
}

/** How the system's refusals read, in programs that have no guard to log them. */
const phrases = {
  write: /EROFS|read-?only ?file ?system|readonly database|operation not permitted/i,
  service: /ECONNREFUSED|connection ?refused|(could not|can't|cannot|failed to) connect|connect:|connection to server/i,
  network: /ENETUNREACH|network ?(is )?unreachable|EAI_AGAIN|temporary failure in name resolution|dial tcp: lookup/i,
  move: /EXDEV|cross-?device|CrossesDevices/i,
};
const namesNoPath = /ReadOnlyFilesystem|os error 30|readonly database/;
const pathInLine = /(?<=['"])[^'"]*\/[^'"]*(?=['"])|[\w.@-]*\/[^\s'"`:,()]+/g;
const portInLine = /(?<=(localhost|127\.0\.0\.1|::1\]?):|port[ =])\d+/g;
/** Caches and logs that tools write if they can. */
const incidental = /(^|[\\/])(__pycache__|_logs|_update-notifier-last-checked)([\\/]|$)/;

/** What the confinement refused a red run, and the workspace would have given it. */
export async function refusalsIn(prepared: Prepared, { run, log, cwd }: RawRun): Promise<Refusal[]> {
  const { confinement, tmp } = prepared;
  const { policy } = confinement;
  const onHost = (file: string): string => {
    const real = realPathOf(file);
    const inView = within(tmp.view, real);
    return inView === undefined ? real : realPathOf(path.join(systemTmp, inView));
  };
  const said = confinement.wall ? complaintsOf(run).flatMap((one) => readComplaint(prepared, one, cwd)) : [];
  const found = [...log, ...said].map((one) =>
    path.isAbsolute(one.target) ? { ...one, target: onHost(one.target) } : one,
  );
  const ports = found.some(({ kind }) => kind === 'service') ? await listeningPorts() : [];

  return found.filter((one): one is Refusal => {
    const { kind, target } = one;
    if (kind === 'write') {
      // To remove an allowed folder is to write in the one above.
      const isAllowed = isWritable(policy, target) && isWritable(policy, path.dirname(target));
      return !target || (!isAllowed && !incidental.test(target) && isUsers(target));
    }
    if (kind === 'move') return fs.statSync(systemTmp).dev === fs.statSync(prepared.copy.root).dev;
    if (kind === 'network') return !policy.hasNetwork;
    const isUp =
      ports.includes(target) || (isSocket(target) && !isWritable(policy, target)) || target.startsWith('\\\\');
    return kind === 'service' && isUp && !policy.hasNetwork && !policy.services.includes(target);
  });
}

/** The folder that a write to `file` needs. */
export function folderOf(file: string): string {
  const parent = path.dirname(file);
  return fs.existsSync(parent) || parent === file ? parent : folderOf(parent);
}

function readComplaint({ copy }: Prepared, { file, message }: LoadError, cwd: string): Refusal[] {
  // A test of how such an error is handled spells the error out.
  const source = (file && copy.tree.read(path.join(copy.copyRoot, file))?.toString()) ?? '';
  const kinds = (Object.keys(phrases) as Refusal['kind'][]).filter((kind) => !phrases[kind].test(source));
  return linesOf(message).flatMap((line) =>
    kinds
      .filter((kind) => phrases[kind].test(line))
      .flatMap((kind) => targetsIn(line, kind, path.join(copy.copyRoot, cwd)).map((target) => ({ kind, target }))),
  );
}

function targetsIn(line: string, kind: Refusal['kind'], cwd: string): string[] {
  const paths = (line.match(pathInLine) ?? []).map((name) => path.resolve(cwd, name));
  if (kind === 'write') return namesNoPath.test(line) ? [...paths, ''] : paths;
  return kind === 'service' ? [...(line.match(portInLine) ?? []), ...paths] : [''];
}

/** A write that the user may not make either fails in the workspace too. */
function isUsers(file: string): boolean {
  return mayAccess(fs.existsSync(file) ? file : folderOf(file), fs.constants.W_OK);
}
