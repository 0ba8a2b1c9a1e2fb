import type { ServerName } from './server.js';

const ownVariable = 'CLOSED_LOOP_API_KEY';
/** As each server's own tools name them. */
const variables: Record<ServerName, string> = {
  Ollama: 'OLLAMA_API_KEY',
  'llama-server': 'LLAMA_API_KEY',
  'LM Studio': 'LM_API_TOKEN',
  vLLM: 'VLLM_API_KEY',
};

/** For a server that has not shown its kind, the servers' own variables count only where a single one is set. */
export function keyFromEnvironment(server?: ServerName): string | undefined {
  const keys = (server ? [variables[server]] : Object.values(variables)).flatMap(
    (name) => process.env[name]?.trim() || [],
  );
  return process.env[ownVariable]?.trim() || (keys.length === 1 ? keys[0] : undefined);
}

/** Whether a variable would let its reader into a model server. */
export function holdsServerKey(name: string, value = ''): boolean {
  const upper = name.toUpperCase();
  return [ownVariable, ...Object.values(variables)].includes(upper) || (upper === 'OLLAMA_HOST' && value.includes('@'));
}
