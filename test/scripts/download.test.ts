import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { download } from '../../scripts/lab/download.mjs';
import { makeFolder } from '../support/repository.js';

describe('download', () => {
  const content = randomBytes(200_000);
  let server: http.Server;
  let file: string;
  let starts: number[];

  /** `answer` gets the byte at which the client asks to start. */
  async function serve(answer: (response: http.ServerResponse, start: number) => void) {
    server = http.createServer((request, response) => {
      starts.push(Number(/\d+/.exec(request.headers.range ?? '0')));
      answer(response, starts.at(-1)!);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}/weights`;
  }

  function send(response: http.ServerResponse, start: number, breakAfter?: number) {
    response.writeHead(start > 0 ? 206 : 200, { 'content-length': content.length - start });
    if (breakAfter === undefined) return void response.end(content.subarray(start));
    response.write(content.subarray(start, start + breakAfter));
    setTimeout(() => response.destroy(), 200);
  }

  beforeEach(() => {
    file = path.join(makeFolder(), 'weights');
    starts = [];
  });
  afterEach(() => server.close().closeAllConnections());

  it('goes on from where the connection broke', async () => {
    await download(await serve((response, start) => send(response, start, start === 0 ? 50_000 : undefined)), file);
    assert.ok(fs.readFileSync(file).equals(content));
    assert.ok(starts[1] > 0);
  });

  it('leaves no file when it gives up, and the next run completes it', async () => {
    let breakAfter: number | undefined = 1000;
    const url = await serve((response, start) => send(response, start, breakAfter));
    await assert.rejects(download(url, file), /again to resume/);
    assert.equal(fs.existsSync(file), false);
    breakAfter = undefined;
    await download(url, file);
    assert.ok(fs.readFileSync(file).equals(content));
  });

  it('starts again where the server ignores the range', async () => {
    fs.writeFileSync(`${file}.part`, content.subarray(0, 1000));
    await download(await serve((response) => send(response, 0)), file);
    assert.ok(fs.readFileSync(file).equals(content));
  });

  it('starts again where the part is longer than the file', async () => {
    fs.writeFileSync(`${file}.part`, Buffer.concat([content, content]));
    await download(
      await serve((response, start) => (start > 0 ? response.writeHead(416).end() : send(response, 0))),
      file,
    );
    assert.ok(fs.readFileSync(file).equals(content));
  });

  it('takes a refusal as final', async () => {
    await assert.rejects(download(await serve((response) => response.writeHead(403).end()), file), /HTTP 403/);
    assert.equal(starts.length, 1);
  });
});
