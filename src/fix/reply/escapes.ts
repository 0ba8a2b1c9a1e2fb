const backslashed: Record<string, string> = { n: '\n', t: '\t', r: '' };
const entities: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', '#39': "'", '#x27': "'" };
const entity = new RegExp(`&(${Object.keys(entities).join('|')});`, 'g');

/** Text that was written as the inside of a JSON string. */
export function withoutBackslashes(text: string): string {
  return text.replace(/\\([ntr"'\\/])/g, (_, sign: string) => backslashed[sign] ?? sign);
}

/** Nothing, unless the whole reply was written so. */
export function unescapedReply(reply: string): string | undefined {
  const line = reply.trim().replace(/^"(.*)"$/, '$1');
  return !line.includes('\n') && line.includes('\\n') ? withoutBackslashes(line) : undefined;
}

/** Code that was escaped for HTML. Code that means its entities has the bare signs too, or its file has them already. */
export function withoutEntities(code: string, source: string): string {
  const isMeant = /[<>&]/.test(code.replace(entity, '')) || source.search(entity) >= 0;
  return isMeant ? code : code.replace(entity, (_, name: string) => entities[name] ?? '');
}
