import { forgetPermissions } from '../sandbox/permission.js';
import { verify } from '../sandbox/verify.js';
import { findRoot } from '../workspace/git.js';
import type { JobFront } from './messages.js';

export function verifyFolder(request: Parameters<typeof verify>[0], front: JobFront): ReturnType<typeof verify> {
  return verify(request, {
    cancel: front.cancel,
    onProgress: (message) => front.report({ kind: 'progress', message }),
    onNotice: (message, remedies) => front.report({ kind: 'notice', message, remedies }),
    confirm: front.confirm,
  });
}

export async function forgetAnswers(folder: string): Promise<void> {
  await forgetPermissions(await findRoot(folder));
}
