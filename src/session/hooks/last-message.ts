import fs from 'node:fs';
import * as z from 'zod/mini';
import { messageOf, UserError } from '../../workspace/user-error.js';

/** A transcript grows to hundreds of megabytes, and the last message stands at its end. */
const tailBytes = 2 * 1024 * 1024;

const content = z.union([z.string(), z.array(z.object({ type: z.string(), text: z.optional(z.string()) }))]);
const body = z.object({ content, toolRequests: z.optional(z.array(z.unknown())) });
/** One line of a transcript. Claude Code keeps what was said under `message`, Copilot and VS Code under `data`. */
const event = z.object({
  type: z.string(),
  isSidechain: z.optional(z.boolean()),
  message: z.catch(z.optional(body), undefined),
  data: z.catch(z.optional(body), undefined),
});

/** What the agent said last: from the host's input, or else from the transcript that it names. */
export function lastMessageOf(input: Record<string, unknown>): string | undefined {
  const given = input.last_assistant_message ?? input.lastAssistantMessage;
  if (typeof given === 'string') return given;
  const transcript = input.transcript_path ?? input.transcriptPath;
  return typeof transcript === 'string' && transcript !== '' ? lastWordsIn(tailOf(transcript)) : undefined;
}

/** What was said before a tool ran, or before the user last spoke, is no account of the finished work. */
function lastWordsIn(transcript: string): string {
  const said: string[] = [];
  for (const line of transcript.split('\n').reverse()) {
    const { type = '', isSidechain, message, data } = parse(line) ?? {};
    if (isSidechain) continue;
    if (/^(user|tool)\b/.test(type)) break;
    const spoken = /^assistant(\.message)?$/.test(type) && (message ?? data);
    if (!spoken) continue;
    const parts = typeof spoken.content === 'string' ? [{ type: 'text', text: spoken.content }] : spoken.content;
    if (spoken.toolRequests?.length || parts.some((part) => part.type === 'tool_use')) break;
    said.unshift(...parts.flatMap((part) => (part.type === 'text' && part.text) || []));
  }
  return said.join('\n\n');
}

function parse(line: string): z.output<typeof event> | undefined {
  try {
    return event.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

function tailOf(file: string): string {
  try {
    const stat = fs.statSync(file);
    // Opening a pipe would wait for ever.
    if (!stat.isFile()) throw new Error('it is not a file');
    const bytes = Buffer.alloc(Math.min(stat.size, tailBytes));
    const handle = fs.openSync(file, 'r');
    fs.readSync(handle, bytes, { position: stat.size - bytes.length });
    fs.closeSync(handle);
    return bytes.toString();
  } catch (error) {
    throw new UserError(`The transcript cannot be read (${messageOf(error)}), so the last message is unchecked.`);
  }
}
