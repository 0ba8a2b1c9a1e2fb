import { InvalidArgumentError } from 'commander';

/** A server's numbers and Node's timers both have 32 bits. */
const maxWhole = 2 ** 31 - 1;
const maxSeconds = Math.floor(maxWhole / 1000);
const highestPort = 65_535;

export function wholeNumber(value: string): number {
  if (/^\d+$/.test(value) && Number(value) <= maxWhole) return Number(value);
  throw new InvalidArgumentError(`Give a whole number from 0 to ${maxWhole}.`);
}

/** Gives milliseconds. */
export function seconds(value: string): number {
  if (/^\d*\.?\d+$/.test(value) && Number(value) > 0 && Number(value) <= maxSeconds)
    return Math.ceil(Number(value) * 1000);
  throw new InvalidArgumentError(`Give a number of seconds, above 0 and at most ${maxSeconds}.`);
}

/** A flag that lacks its value would otherwise swallow the next flag in silence. */
export function text(value: string): string {
  if (value.trim() === '') throw new InvalidArgumentError('It cannot be empty.');
  if (/^--[a-z-]+$/.test(value)) throw new InvalidArgumentError('That is another flag: give a value first.');
  return value;
}

/** For a flag that may be repeated. */
export function texts(value: string, earlier: string[] = []): string[] {
  return [...earlier, text(value)];
}

/** A port of this machine, with or without its host, or the path of a socket. Repeatable. */
export function services(value: string, earlier: string[] = []): string[] {
  const port = Number(/^(?:(?:localhost|127\.0\.0\.1|\[::1\]):)?(\d+)$/.exec(value)?.[1]);
  if (port >= 1 && port <= highestPort) return [...earlier, String(port)];
  if (/[\\/]/.test(value) && !value.includes('://')) return [...earlier, value];
  throw new InvalidArgumentError(
    'Give a port of this machine, such as 5432, or the path of a socket. For another machine, use --allow-network.',
  );
}

export function commaList(value: string): string[] {
  return value.split(',').map((part) => part.trim());
}
