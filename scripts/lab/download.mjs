import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError, showProgress } from './report.mjs';

const tries = 3;
const progressFromBytes = 50e6;

/** `file` exists only once it is whole. A download that broke off, in this run or an earlier one, is resumed. */
export async function download(url, file) {
  if (fs.existsSync(file)) return;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const part = `${file}.part`;
  const onProgress = showProgress(path.basename(file));
  for (let attempt = 1; ; attempt++) {
    try {
      await fetchRest(url, part, onProgress);
      return fs.renameSync(part, file);
    } catch (error) {
      if (error instanceof SetupError) throw error;
      if (attempt === tries || error.code === 'ENOSPC') {
        const reason = error.cause?.message ?? error.message;
        throw new SetupError(`Could not download ${url}: ${reason}. Run this command again to resume.`);
      }
      await sleep(500 * attempt);
    }
  }
}

async function fetchRest(url, part, onProgress) {
  const heldBytes = fs.statSync(part, { throwIfNoEntry: false })?.size ?? 0;
  const headers = { 'accept-encoding': 'identity', ...(heldBytes > 0 && { range: `bytes=${heldBytes}-` }) };
  const response = await fetch(url, { headers });
  if (!response.ok) {
    await response.body?.cancel();
    if (response.status === 416) fs.rmSync(part);
    if (response.status === 416 || response.status >= 500) throw new Error(`HTTP ${response.status}`);
    throw new SetupError(`Could not download ${url}: the server refused with HTTP ${response.status}.`);
  }

  const resumed = response.status === 206;
  let doneBytes = resumed ? heldBytes : 0;
  const totalBytes = doneBytes + Number(response.headers.get('content-length'));
  const count = async function* (chunks) {
    for await (const chunk of chunks) {
      doneBytes += chunk.length;
      if (totalBytes >= progressFromBytes) onProgress(doneBytes, totalBytes);
      yield chunk;
    }
  };
  await pipeline(response.body, count, fs.createWriteStream(part, { flags: resumed ? 'a' : 'w' }));
}
