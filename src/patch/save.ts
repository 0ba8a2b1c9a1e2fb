import { rm, writeFile } from 'node:fs/promises';
import { codeOf, messageOf, UserError } from '../workspace/user-error.js';

const outOfRoom = ['ENOSPC', 'EDQUOT', 'EFBIG'];

/** Saves a patch file, whole or not at all: the part that fitted on a full disk could pass for a smaller patch. */
export async function savePatchFile(file: string, patch: Buffer, flag: 'w' | 'wx'): Promise<void> {
  try {
    await writeFile(file, patch, { flag });
  } catch (error) {
    if (outOfRoom.includes(codeOf(error) ?? '')) await rm(file, { force: true });
    throw new UserError(`The patch could not be saved (${messageOf(error)}).`);
  }
}
