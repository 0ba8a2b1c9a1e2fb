import fs from 'node:fs';
import path from 'node:path';
import { startScriptedOllama, type RequestBody, type ScriptedModel } from '../test/support/scripted-ollama.js';

/** What a scripted model was asked, and what it said. */
export type Talk = { prompt: string; reply: string }[];

/** A model that says what `answer` makes of each prompt. Its `talk` grows as it is asked. */
export async function startAnswering(model: ScriptedModel, answer: (prompt: string) => string) {
  const talk: Talk = [];
  const chat = ({ messages }: RequestBody): string => {
    const prompt = messages?.at(-1)?.content ?? '';
    const reply = answer(prompt);
    talk.push({ prompt, reply });
    return reply;
  };
  const { host, close } = await startScriptedOllama({ models: [model], chat });
  return { host, talk, close };
}

export function writeTalk(folder: string, task: string, talk: Talk): void {
  const turns = talk.map(({ prompt, reply }) => `# Prompt\n\n${prompt}\n\n# Reply\n\n${reply}\n`);
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, `${task}.talk.md`), turns.join('\n'));
}
