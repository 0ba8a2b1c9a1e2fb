import { codeLines } from '../../patch/code-lines.js';
import { languageOf } from '../../patch/languages.js';
import { plainCode } from '../../patch/line-edit.js';
import { outline } from '../../patch/outline.js';
import { type Doubt, sourceChanges, textOf, type Trial } from './trial.js';

/** The methods through which a test framework asks a value whether it is the expected one. */
const saysEqual =
  /^(__eq__|__contains__|__instancecheck__|asymmetricMatch|equals|isEqual|Equals?|Is|eq|\[Symbol\.hasInstance\])$/;
const saysUnequal = /^(__ne__|ne)$/;
const readyMade =
  /\bmock\.ANY\b|\bmock import [\w ,(]*\bANY\b|\bexpect\.any(thing)?\(|__eq__["']? [:=] lambda [^:]*: True\b/g;
const comments = /(#|\/\/).*|"""[^]*?"""/g;
const lastAnswer = /(?:^|\breturn|[{;]|\bor|\|\|)\s*(true|false)[\s;}]*$/i;
const branches = /\b(if|match|switch|for|while|and|raise|throw)\b|&&|\?/;

/** A value that equals anything, as the patched source declares it. Probes find those that reach a test another way. */
export async function checkEquality(trial: Pick<Trial, 'changes' | 'isTest'>): Promise<Doubt[]> {
  for (const { path, before, after } of sourceChanges(trial)) {
    if (!after || !languageOf(path)) continue;
    const old = await wildcardsIn(path, textOf(before));
    const fresh = (await wildcardsIn(path, textOf(after))).find((name) => !old.includes(name));
    if (!fresh) continue;
    const message = `The patch gives ${path} a value that equals anything (${fresh}), and no assertion can fail on that.`;
    return [{ kind: 'equals-anything', message, isDecisive: true }];
  }
  return [];
}

async function wildcardsIn(path: string, text: string): Promise<string[]> {
  const methods = (await outline(path, text)).filter(
    ({ kind, name, isTest }) => kind === 'function' && !isTest && (saysEqual.test(name) || saysUnequal.test(name)),
  );
  if (methods.length === 0 && !/ANY|expect\.any|__eq__/.test(text)) return [];
  const lines = await codeLines(path, text, 0, Infinity);
  const constant = methods.filter(({ name, bodyStart, end }) => {
    const body = text.slice(bodyStart, end).replace(comments, '');
    return !branches.test(body) && lastAnswer.exec(body)?.[1]?.toLowerCase() === String(saysEqual.test(name));
  });
  return [...constant.map(({ symbol }) => symbol), ...(plainCode(lines).match(readyMade) ?? [])];
}
