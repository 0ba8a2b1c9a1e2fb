import fs from 'node:fs';
import path from 'node:path';
import { findOnPath } from '../../runners/folder.js';
import { namesIn } from '../../workspace/folders.js';
import { installedPath } from '../../workspace/installation.js';
import { within } from '../../workspace/paths.js';
import type { RunFolders } from '../run-folders.js';
import { isWritable, type RunPolicy, type Wall } from './policy.js';
import { type PrivateTmp, systemTmp } from './private-tmp.js';
import { listeningSockets } from './services.js';

interface Mount {
  source: string;
  target: string;
  isWritable: boolean;
}

type MountsFor = (policy: RunPolicy) => Mount[];

/** Tests that run as root keep the rights that they use on files and ports, and lose those that undo a mount. */
const rootsRights = ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'KILL', 'SETGID', 'SETUID', 'NET_BIND_SERVICE'];

/** The walls that this machine has programs for, best first. The kernel may still refuse them. */
export function linuxWalls(folders: RunFolders, tmp: PrivateTmp): Wall[] {
  const mounts: MountsFor = (policy) => mountsFor(policy, folders, tmp);
  // By our own PATH, which the repository's settings cannot change.
  const [bwrap, unshare, perl] = ['bwrap', 'unshare', 'perl'].map((name) => findOnPath(name, process.env.PATH));
  return [
    ...(bwrap && process.env.CLOSED_LOOP_BUBBLEWRAP !== '0' ? [bubblewrap(bwrap, mounts)] : []),
    ...(unshare && perl ? [namespaces(unshare, perl, mounts)] : []),
  ];
}

function bubblewrap(program: string, mounts: MountsFor): Wall {
  const rights = process.getuid?.() === 0 ? rootsRights.flatMap((right) => ['--cap-add', `CAP_${right}`]) : [];
  const devices = graphicsDevices().flatMap((device) => ['--dev-bind', device, device]);
  return {
    name: 'bubblewrap',
    hasNamespaces: true,
    prefix: async (policy, cwd) => [
      ...[program, '--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', ...devices],
      ...mounts(policy).flatMap((one) => [one.isWritable ? '--bind' : '--ro-bind', one.source, one.target]),
      // Files in /dev would fill memory that no bound counts.
      ...['--remount-ro', '/dev'],
      ...['--unshare-pid', '--unshare-ipc', ...(policy.hasNetwork ? [] : ['--unshare-net'])],
      ...['--cap-drop', 'ALL', ...rights, '--die-with-parent', '--chdir', cwd, '--'],
    ],
  };
}

/** The second `unshare` gives the user's own id back, and takes away the right to undo the mounts. */
function namespaces(unshare: string, perl: string, mounts: MountsFor): Wall {
  const script = installedPath('runtime', 'sandbox', 'mounts.pl');
  const devices = graphicsDevices().map((device) => ['dev', device, device]);
  return {
    name: 'unshare',
    hasNamespaces: true,
    prefix: async (policy, cwd) => [
      ...[unshare, '--map-root-user', '--mount', '--ipc', '--pid', '--fork', '--mount-proc'],
      ...(policy.hasNetwork ? [] : ['--net']),
      ...['env', 'PERL_BADLANG=0', perl, script, cwd, ...devices.flat()],
      ...mounts(policy).flatMap((one) => [one.isWritable ? 'rw' : 'ro', one.source, one.target]),
      ...['--', unshare, `--map-user=${process.getuid?.()}`, `--map-group=${process.getgid?.()}`, '--'],
    ],
  };
}

/** In order, over a read-only view of the whole system. */
function mountsFor(policy: RunPolicy, { sandbox, sharedMemory }: RunFolders, tmp: PrivateTmp): Mount[] {
  const { access, hasNetwork, services } = policy;
  const inPlace = (folder: string, isOpen: boolean): Mount => ({ source: folder, target: folder, isWritable: isOpen });
  const sockets = (hasNetwork ? [] : listeningSockets()).filter(
    (socket) => !services.includes(socket) && [sandbox, '/dev'].every((own) => within(own, socket) === undefined),
  );
  const pathsOf = (socket: string): string[] => {
    const inTmp = within(systemTmp, socket);
    return inTmp === undefined ? [socket] : [...new Set([tmp.pathTo(socket), path.join(tmp.view, inTmp)])];
  };
  return [
    { source: sharedMemory, target: '/dev/shm', isWritable: true },
    { source: tmp.folder, target: systemTmp, isWritable: true },
    ...[...tmp.shown].filter(fs.existsSync).map((entry) => inPlace(entry, isWritable(policy, entry))),
    ...access.map((one) => inPlace(one.path, one.isWritable)),
    { source: systemTmp, target: tmp.view, isWritable: false },
    ...sockets.flatMap(pathsOf).map((target) => ({ source: '/dev/null', target, isWritable: false })),
  ];
}

function graphicsDevices(): string[] {
  return namesIn('/dev')
    .filter((name) => /^(nvidia|dri$|kfd$|dxg$)/.test(name))
    .map((name) => `/dev/${name}`);
}
