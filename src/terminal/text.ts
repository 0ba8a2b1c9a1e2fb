export type Style = keyof typeof styleCodes;
export type Paint = (style: Style, text: string) => string;

const styleCodes = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

/** Controls, and the marks that reorder a line, so that what is read is not what would run. */
const active = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a test, a model or a file, with all that a terminal would obey spelled out instead. */
export function inert(text: string): string {
  return text.replace(/\r(?=\n)/g, '').replace(active, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, '0')}`;
  });
}

export function inertLine(text: string): string {
  return inert(text).replace(/\s+/g, ' ').trim();
}

/** One line of JSON, as safe on a terminal as `inert` text. */
export function jsonLine(value: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(value).replace(active, escape)}\n`;
}

/** Colours only a terminal that wants them. */
export function painter(stream: { isTTY?: boolean }): Paint {
  const wanted = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return (style, text) => (wanted ? `\x1b[${styleCodes[style]}m${text}\x1b[0m` : text);
}

/** A line on stderr, where all but a command's result goes. */
export function tell(text: string): void {
  process.stderr.write(`${inert(text)}\n`);
}
