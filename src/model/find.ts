import { Client, howToStart, StatusError, usualPatienceMs } from './client.js';
import { namedHost, withoutCredentials } from './host.js';
import { keyFromEnvironment } from './keys.js';
import { llamaServer } from './llama-server.js';
import { lmStudio } from './lm-studio.js';
import { ModelFault, type ModelOptions } from './model.js';
import { cloudRefusal, ollama } from './ollama.js';
import type { Server, ServerKind } from './server.js';
import { vllm } from './vllm.js';

/** An address, and what may be listening there. */
interface Place {
  url: string;
  kinds: ServerKind[];
  /** Whether the user named it. Otherwise any program may have the port. */
  isNamed: boolean;
}

const kinds = [ollama, llamaServer, lmStudio, vllm];
const allNames = 'Ollama, llama-server, LM Studio or vLLM';
/** For a port that nobody named, where a program that is paused in a debugger must not hold up a fix. */
const strangerPatienceMs = 5000;

/** The server that the user named, or else all that are running on this machine. There is at least one. */
export async function findServers(options: ModelOptions): Promise<[Server, ...Server[]]> {
  const url = namedHost(options.host);
  if (url) return [await named(url, options)];

  const places = usualPlaces();
  const looks = await Promise.allSettled(places.map((place) => identify(place, options)));
  options.signal?.throwIfAborted();
  const [first, ...others] = looks.flatMap((look) => (look.status === 'fulfilled' && look.value) || []);
  if (first) return [first, ...others];
  const ports = places.map((place) => new URL(place.url).port).join(', ');
  const locked = places.find((_, index) => {
    const look = looks[index];
    return look?.status === 'rejected' && look.reason instanceof ModelFault && look.reason.remedies;
  });
  const next = locked
    ? `A program at ${locked.url} asks for a key. If that is your model server, name it as the host and give its key.`
    : howToStart;
  throw new ModelFault([`No ${allNames} was found on this machine (ports ${ports}).`, next], 'ollama-down');
}

export function usualPlaces(ports = process.env.CLOSED_LOOP_PORTS): Place[] {
  const at = (port: number | string, those: ServerKind[]): Place => {
    return { url: `http://127.0.0.1:${port}`, kinds: those, isNamed: false };
  };
  if (!ports) return kinds.flatMap((kind) => kind.ports.map((port) => at(port, [kind])));
  const given = ports.trim().split(/[\s,]+/);
  if (given.every((port) => /^\d+$/.test(port) && Number(port) < 2 ** 16)) return given.map((port) => at(port, kinds));
  throw new ModelFault([`CLOSED_LOOP_PORTS "${ports}" is no list of ports.`, 'Write it like 8080,8081.'], 'bad-host');
}

/** A server that we do not know could be a relay to any cloud, so only these four get code. */
async function named(url: string, options: ModelOptions): Promise<Server> {
  const host = withoutCredentials(url);
  if (/(^|\.)ollama\.com$/.test(new URL(url).hostname)) throw cloudRefusal(host);
  const server = await identify({ url, kinds, isNamed: true }, options);
  if (server) return server;
  throw new ModelFault(
    [
      `The server at ${host} does not answer as ${allNames} does.`,
      'Check the address. Other servers get no code, as they may pass it on to a cloud.',
    ],
    'ollama-failed',
  );
}

/** A key from the environment goes only to a server that asks for one, and that was named or has shown its kind. */
async function identify({ url, kinds, isNamed }: Place, { access, signal }: ModelOptions): Promise<Server | undefined> {
  const key = access?.keys?.[withoutCredentials(url)];
  const clientOf = (name: string, keyOnDemand?: string): Client =>
    new Client(url, { name, key, keyOnDemand, proxy: access?.proxy });
  const stranger = clientOf('The server', isNamed ? keyFromEnvironment() : undefined);
  const patienceMs = isNamed || kinds[0] === ollama ? usualPatienceMs : strangerPatienceMs;
  let fault: ModelFault | undefined;
  for (const kind of kinds) {
    try {
      const listing = await kind.list(stranger, { signal, patienceMs });
      if (listing) return kind.open(clientOf(kind.name, keyFromEnvironment(kind.name)), listing);
    } catch (error) {
      if (!(error instanceof StatusError)) throw error;
      if (error.status !== 404) fault ??= stranger.fault(error);
    }
  }
  if (fault) throw fault;
  return undefined;
}
