import path from 'node:path';
import { languageOf } from '../../patch/languages.js';
import { isRunnerConfiguration } from '../../runners/test-paths.js';
import type { CodeBlock } from './code-blocks.js';
import type { Context } from '../search/context.js';
import type { Sight } from './sight.js';

type Named = { path?: string; code: string };

const nameComment = /^\s*(?:\/\/|#|--|\/\*|<!--)\s*(?:file(?:name)?:\s*)?(\S[^\n]*?\.\w+)\s*(?:\*\/|-->)?\s*\n/i;
/** Of a line of prose, whose end is nearest to the block. Each name costs a search of the project's files. */
const mostNames = 20;
const longestLine = 400;

/**
 * The file that a block says it is, in its first line, its info string or the prose before it, as the path really
 * resolves. A file that does not exist yet counts if it is protected or was asked for, or if tests that came first may
 * need it and it heads the block. The code comes back without that first line.
 */
export async function namedFile({ label, code }: CodeBlock, context: Context, sight: Sight): Promise<Named> {
  const [comment = '', name] = nameComment.exec(code) ?? [];
  const inComment = name && (await resolveName(name, context, sight));
  if (inComment) return { path: inComment, code: code.slice(comment.length) };

  for (const line of label.split('\n').reverse()) {
    const names = namesIn(line).slice(0, mostNames);
    const resolved = await Promise.all(names.map((one) => resolveName(one, context, sight)));
    const found = resolved.filter((file) => file !== undefined);
    // "To make fee.test.js pass, change fee.js" means the one that may be changed.
    const meant = found.findLast((file) => !context.protection.isTest(file)) ?? found.at(-1);
    if (meant) return { path: meant, code };
    const heading = newPathHeading(line, context, sight);
    if (heading) return { path: heading, code };
  }
  return { code };
}

/** A bare name belongs beside the code that was shown. */
function newPathHeading(line: string, { cause }: Context, { files: [home], missing }: Sight): string | undefined {
  const name = /^[#*\s`]*([\w./\\-]+\.\w+)[*`]*(\s\(.*\))?[:*\s`]*$/.exec(line)?.[1]?.replaceAll('\\', '/');
  if (!name || !home?.language || languageOf(name)?.family !== home.language.family) return undefined;
  if (missing.length === 0 && cause.kind !== 'new-test' && !cause.missing?.length) return undefined;
  return name.includes('/') ? path.posix.normalize(name) : path.posix.join(home.path, '..', name);
}

function namesIn(line: string): string[] {
  const short = line.slice(-longestLine);
  const quoted = [...short.matchAll(/[`*"']+([^`*"']+)[`*"']/g)].map((match) => match[1] ?? '');
  const whole = short.replace(/^[#*\s`]+|(\s\(.*\))?[:*\s`]*$/g, '');
  const words = short.split(/[\s`*"'(),:=[\]]+/).map((word) => word.replace(/[.!?]+$/, ''));
  return [...new Set([...words, ...quoted, whole])].filter((name) => /\.\w+$|^Makefile$/.test(name));
}

async function resolveName(name: string, { codebase, protection }: Context, sight: Sight): Promise<string | undefined> {
  const plain = path.posix.normalize(name.replaceAll('\\', '/'));
  if (plain.includes('\0')) return undefined;
  const paths = [...new Set([...codebase.files, ...sight.files.map((file) => file.path)])];
  const exact = (await codebase.snapshot.resolve(plain)) ?? paths.find((file) => file === plain);
  if (exact) return exact;
  const tails = paths.filter((file) => file.toLowerCase().endsWith(`/${plain.toLowerCase()}`));
  const tail =
    sight.files.find((file) => tails.includes(file.path))?.path ?? (tails.length === 1 ? tails[0] : undefined);
  const isNewProtected =
    !/\s/.test(plain) && (isRunnerConfiguration(plain) || (plain.includes('/') && protection.isTest(plain)));
  return tail ?? (isNewProtected ? plain : undefined);
}
