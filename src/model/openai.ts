import type { Client } from './client.js';
import { countOf, fieldsOf, listOf, textOf } from './fields.js';
import type { Chunk, Sampling, Weighed } from './wire.js';

/** A chat or a completion in OpenAI's format, which every server but Ollama speaks best. */
export async function* streamOpenAi(
  client: Client,
  path: '/v1/chat/completions' | '/v1/completions',
  body: object,
  { maxTokens, shared, signal }: Sampling,
): AsyncIterable<Chunk> {
  const request = { ...body, ...shared, max_tokens: maxTokens, stream: true, stream_options: { include_usage: true } };
  for await (const { choices, usage } of client.stream(path, request, signal)) {
    const [{ delta, text, logprobs, finish_reason: reason } = {}] = listOf(choices);
    const { content, reasoning, reasoning_content: reasoningContent } = fieldsOf(delta);
    const { prompt_tokens: prompt, completion_tokens: output } = fieldsOf(usage);
    yield {
      text: textOf(content) ?? textOf(text),
      reasoning: textOf(reasoning) ?? textOf(reasoningContent),
      weighed: weighedIn(logprobs),
      ending: reason ? (reason === 'length' ? 'cut-short' : 'complete') : undefined,
      counts: usage ? { prompt: countOf(prompt), output: countOf(output) } : undefined,
    };
  }
}

/** A completion has two parallel lists: the tokens, and for each a map of its rivals. */
function weighedIn(logprobs: unknown): Weighed[] {
  const { tokens, top_logprobs: maps } = fieldsOf(logprobs);
  return (Array.isArray(tokens) ? tokens : []).map((written, index) => ({
    token: String(written),
    rivals: Object.entries(listOf(maps)[index] ?? {}).map(([token, logprob]) => ({ token, logprob: Number(logprob) })),
  }));
}
