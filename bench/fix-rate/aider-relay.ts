import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';

export type Relay = Awaited<ReturnType<typeof startRelay>>;

/**
 * Stands between Aider and Ollama, to start the clock and to count tokens as our own client does, also in a reply that
 * is cut off. It is Aider's proxy for every other address too, and refuses them.
 */
export async function startRelay(host: string, timeLimit: number) {
  const timeUp = new AbortController();
  const counts = { calls: 0, promptTokens: 0, outputTokens: 0 };
  const use: typeof counts & { startedAt?: number; fault?: string } = counts;
  let charactersPerToken = 3.5;

  const server = http.createServer(async (request, response) => {
    if (!request.url?.startsWith('/api/')) return void refuse(request, response);
    const body = Buffer.concat(await request.toArray().catch(() => []));
    const messages: { content: string }[] = request.url === '/api/chat' ? JSON.parse(String(body)).messages : [];
    const length = messages.reduce((sum, { content }) => sum + content.length, 0);
    if (length > 0 && use.calls++ === 0) {
      use.startedAt = performance.now();
      setTimeout(() => timeUp.abort(), timeLimit * 1000).unref();
    }
    const onward = (host.startsWith('https:') ? https : http).request(host + request.url, { method: request.method });
    response.on('close', () => onward.destroy());
    onward.on('error', (error) => response.destroyed || fail(error.message));
    onward.end(body).on('response', (answer) => {
      if (length > 0 && answer.statusCode !== 200) return fail(`Ollama answered with HTTP ${answer.statusCode}.`);
      answer.on('error', () => response.destroy()).pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
      if (length > 0) count(answer, length);
    });
  });
  server.on('connect', refuse);
  await once(server.listen(0, '127.0.0.1'), 'listening');

  function refuse(request: http.IncomingMessage, connection: { destroy(): void }) {
    console.error(`Aider asked for ${request.url}, and was refused.`);
    connection.destroy();
  }

  function fail(fault: string) {
    use.fault ??= fault;
    timeUp.abort();
  }

  /** Ollama streams a token a line, and gives its own counts only in the last one. */
  function count(answer: http.IncomingMessage, promptLength: number) {
    let counted = { prompt: 0, output: 0 };
    const lines = createInterface({ input: answer }).on('error', () => undefined);
    lines.on('line', (line) => {
      const read = (field: string) => Number(new RegExp(`"${field}":(\\d+)`).exec(line)?.[1]);
      if (read('prompt_eval_count')) charactersPerToken = promptLength / read('prompt_eval_count');
      const now = {
        prompt: Math.round(promptLength / charactersPerToken),
        output: read('eval_count') || counted.output + 1,
      };
      use.promptTokens += now.prompt - counted.prompt;
      use.outputTokens += now.output - counted.output;
      counted = now;
    });
  }

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    timeUp: timeUp.signal,
    use,
    close: () => server.close().closeAllConnections(),
  };
}
