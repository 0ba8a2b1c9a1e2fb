import { existsSync } from 'node:fs';
import path from 'node:path';
import querystring from 'node:querystring';

/** A variable of the environment, or a value of a settings file with the name that it stands under. */
export interface Setting {
  name: string;
  value: string;
}

export interface Secret extends Setting {
  /** A key or a password, of which a part is too much. Otherwise it is merely private, as a host's name is. */
  isCredential: boolean;
}

const credentialWord =
  /(^|_)(key|pass|pwd|pw|pin|auth|authorization|bearer|salt|pepper|cookie|signature|credentials?|(api|access|secret|private)_?keys?)(_|$)|(secrets?|token|passw(or)?ds?|passphrase)(_|$)/;
/** `TOKEN_TTL` and `AUTH_MODE` are about a credential, and are none. */
const aboutWord =
  /_(ttl|timeout|expiry|expires|lifetime|age|seconds|length|size|count|mode|type|method|scheme|backends?|provider|algorithm|model|class|header|name|field|prefix|enabled|required|file|path|dir|sock|url|uri|host)$/;
const addressWord =
  /(^|_)(host(name)?s?|servers?|addr(ess)?|endpoints?|ur[li]s?|dsn|brokers?|proxy|socket|connection_?strings?|database|db)$/;
/** These name a page to read, not a service to call. */
const pageWord = /schema|xmlns|namespace|home_?page|(^|_)(docs?|documentation|license|repository|bugs|funding)(_|$)/;
const placeholder =
  /^(true|false|none|null|undefined|default|required|optional|enabled|disabled|local(host)?|development|production|staging|test(ing)?|example|dummy|change_?me|secret|password|token|string|admin|root|postgres(ql)?|mysql|redis|guest|bearer|basic)$/i;
/** `${NAME}`, `{name}`, `%s` and `<name>` stand for a value that is somewhere else. */
const reference = /^(\$\{.*\}|\$[A-Z_]+|\{.*\}|%(\(\w+\))?s|<.*>|\*+)$/;
const knownToken =
  /\b([sr]k_(live|test)_|sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|pypi-|hf_|AKIA|AIza|eyJ)(?=[\w-]{0,200}\d)[\w.-]{10,}/g;
const loopback = /^(\w+:\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0|\[?::1\]?)(:\d+)?(\/[a-z/]*)?$/;

/** Shorter values turn up in any output. A word or a number needs more letters than a jumble to be told apart. */
const shortest = { jumble: 4, word: 6, privateValue: 8, privateNumber: 10 };
/** Longer than any key, and short enough to index in every spelling. */
const longestValue = 16_384;
/** Longer runs of letters are no words of a language or a program. */
const longestWord = 23;
/** A shorter mix of letters and digits is as likely a name, such as `sha256sum`. */
const shortestRandomPart = 12;

/** What must be masked of a setting: its credentials, and with `isPrivate` the whole of any value that is not ordinary. */
export function secretsOf(setting: Setting, root: string, isPrivate: boolean): Secret[] {
  const value = setting.value.trim().slice(0, longestValue);
  const { name } = setting;
  const inner = credentialsInside(value).map((part) => ({ name, value: part, isCredential: true }));
  if (isCredential({ name, value }) && !existsSync(path.resolve(root, value)))
    return [{ name, value, isCredential: inner.length === 0 || !value.includes('://') }, ...inner];
  if (!isPrivate || isOrdinary({ name, value }) || existsSync(path.resolve(root, value))) return inner;
  const parts = value.split(/[^\w+-]+/).filter(looksRandom);
  return [
    { name, value, isCredential: false },
    ...inner,
    ...parts.map((part) => ({ name, value: part, isCredential: true })),
    ...hostsIn(value).map((host) => ({ name, value: host, isCredential: false })),
  ];
}

/** A value that its name calls a key or a password, and that could be one. */
export function isCredential({ name, value }: Setting): boolean {
  const isLongEnough = value.length >= (isWording(value) || /^[\d.]+$/.test(value) ? shortest.word : shortest.jumble);
  return namesCredential(name) && isLongEnough && !placeholder.test(value) && !reference.test(value);
}

export function namesCredential(name: string): boolean {
  const words = wordsOf(name);
  // Alone, `key` is that of any map, and `PWD` is the working folder.
  return credentialWord.test(words) && !aboutWord.test(words) && !/^(key|PWD)$/.test(name);
}

/** Whether the setting says where a database, a service or a host is. */
export function isAddress({ name, value }: Setting): boolean {
  const words = wordsOf(name);
  if (pageWord.test(words) || reference.test(value)) return false;
  if (/^(?!file:)[a-z][\w+:.-]*:\/\/\S/i.test(value) || /^([a-z][\w.-]*|\d+(\.\d+){3}):\d{2,5}$/i.test(value))
    return true;
  return addressWord.test(words) && /^[\w/[][^\s]*$/.test(value) && !/^(true|false|none|null|\d+)$/i.test(value);
}

/** A small number or a short word, under a name that speaks of no credential, host, port or database. */
export function isHarmless({ name, value }: Setting): boolean {
  const words = wordsOf(name);
  const namesService = /(^|_)(port|db|database|bucket|queue|profile|account|project|user(name)?)(_|$)|^pg/.test(words);
  if (credentialWord.test(words) || addressWord.test(words) || namesService) return false;
  return (
    /^(-?\d{1,9}(\.\d+){0,2}|[a-z]{1,12}([_-][a-z]{1,12})?)$/i.test(value) && (/\d/.test(value) || isWording(value))
  );
}

/** Credentials that their form gives away, whatever they are called. */
export function credentialsInside(text: string): string[] {
  const ofUrls = urlPasswords(text).flatMap(({ password }) => [password, querystring.unescape(password)]);
  // As in a query, a connection string, or JSON in a variable.
  const named = [...text.matchAll(/(?<![\w-])([\w-]{1,60})"?(?:=|": ?")([^\s&;,"']+)/g)]
    .map(([, name = '', value = '']) => ({ name, value }))
    .filter(isCredential)
    .map(({ value }) => value);
  const passwords = ofUrls.filter((value) => isCredential({ name: 'password', value }));
  return [...new Set([...passwords, ...named, ...knownTokensIn(text)])];
}

export function knownTokensIn(text: string): string[] {
  return text.match(knownToken) ?? [];
}

export function hasKnownToken(text: string): boolean {
  return text.search(knownToken) >= 0;
}

export function urlPasswords(text: string): { password: string; start: number }[] {
  return [...text.matchAll(/(:\/\/[^\s:/@'"]{0,200}:)([^\s/'"`]{1,500})@(?=[\w[])/g)]
    .map(({ 1: head = '', 2: password = '', index }) => ({ password, start: index + head.length }))
    .filter(({ password }) => !reference.test(password));
}

/** Words as people and programs write them, such as `unit-tests`, `Europe/Paris` or `sk_live_`. */
export function isWording(text: string): boolean {
  return text
    .split(/[\s_.,:/-]+/)
    .every((word) => word.length <= longestWord && /^(([A-Z]?[a-z]{2,})*|[A-Z]+|[a-z])$/.test(word));
}

function isOrdinary({ name, value }: Setting): boolean {
  if (value.length < shortest.privateValue || placeholder.test(value) || reference.test(value)) return true;
  if (loopback.test(value)) return true;
  if (/^\d+$/.test(value)) return value.length < shortest.privateNumber;
  if (isAddress({ name, value }) && /[.:]/.test(value) && !value.startsWith('/')) return false;
  const isVersionOrDate = /^([a-z]*[ -]?\d+(\.\d+)+([-+.]?[a-z][\w.+-]*)?|\d{4}-\d\d-\d\d([T ][\d:.+Z-]+)?)$/i;
  const isPathOrFlag = /^(~?\/|\.\.?\/|[A-Z]:[\\/]|--?[a-z])/;
  const isLocale = /^([a-z]{2}_[A-Z]{2}|C)\.[\w-]+$/;
  if (isVersionOrDate.test(value) || isLocale.test(value)) return true;
  if (isPathOrFlag.test(value)) return !value.split(/[^\w+]+/).some(looksRandom);
  // A small number in a name, as in `us-east-1` or `python3`, does not make it a key.
  return isWording(value.replace(/(?<!\d)\d{1,2}(?![a-z\d])/gi, ''));
}

function looksRandom(part: string): boolean {
  return (
    part.length >= shortestRandomPart &&
    /\d/.test(part) &&
    /[a-z]/i.test(part) &&
    !isWording(part.replace(/\d+(?![a-z\d])/gi, ''))
  );
}

/** An error names the host without the rest of its URL. */
function hostsIn(value: string): string[] {
  const host = /:\/\/(?:[^\s/]*@)?([\w-]+(?:\.[\w-]+)+)/.exec(value)?.[1] ?? '';
  return host.length >= shortest.privateValue && !loopback.test(host) ? [host] : [];
}

function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[^a-z]+/g, '_')
    .replace(/^_|_$/g, '');
}

/** For code that is no longer in the workspace, and may have been taken out for what it holds. */
export function mayHoldSecret(code: string): boolean {
  const settings = [...code.matchAll(/([\w.-]{1,100})['"]?\s*(?::?=|:)\s*(['"`])(.{1,500}?)\2/g)];
  const isSet = settings.some(({ 1: name = '', 3: value = '' }) => isCredential({ name, value }));
  return isSet || hasKnownToken(code) || code.includes('PRIVATE KEY') || urlPasswords(code).length > 0;
}
