import path from 'node:path';
import { isRunnerConfiguration } from '../../runners/test-paths.js';
import type { Place } from '../locate/suspect.js';
import type { CodeBlock } from './code-blocks.js';
import type { Context } from '../search/context.js';

type Named = { path?: string; code: string };

const nameComment = /^\s*(?:\/\/|#|--|\/\*|<!--)\s*(?:file(?:name)?:\s*)?(\S[^\n]*?\.\w+)\s*(?:\*\/|-->)?\s*\n/i;
/** Of a line of prose, whose end is nearest to the block. Each name costs a search of the project's files. */
const mostNames = 20;
const longestLine = 400;

/**
 * The file that a block says it is, in its first line, its info string or the prose before it, as the path really
 * resolves. A protected file counts even where it does not exist yet. The code comes back without that first line.
 */
export async function namedFile({ label, code }: CodeBlock, context: Context, shown: readonly Place[]): Promise<Named> {
  const [comment = '', name] = nameComment.exec(code) ?? [];
  const inComment = name && (await resolveName(name, context, shown));
  if (inComment) return { path: inComment, code: code.slice(comment.length) };

  for (const line of label.split('\n').reverse()) {
    const names = namesIn(line).slice(0, mostNames);
    const resolved = await Promise.all(names.map((one) => resolveName(one, context, shown)));
    const found = resolved.filter((file) => file !== undefined);
    // "To make fee.test.js pass, change fee.js" means the one that may be changed.
    const meant = found.findLast((file) => !context.protection.isTest(file)) ?? found.at(-1);
    if (meant) return { path: meant, code };
  }
  return { code };
}

function namesIn(line: string): string[] {
  const short = line.slice(-longestLine);
  const quoted = [...short.matchAll(/[`*"']+([^`*"']+)[`*"']/g)].map((match) => match[1] ?? '');
  const whole = short.replace(/^[#*\s`]+|(\s\(.*\))?[:*\s`]*$/g, '');
  const words = short.split(/[\s`*"'(),:=[\]]+/).map((word) => word.replace(/[.!?]+$/, ''));
  return [...new Set([...words, ...quoted, whole])].filter((name) => /\.\w+$|^Makefile$/.test(name));
}

async function resolveName(
  name: string,
  { codebase, protection }: Context,
  shown: readonly Place[],
): Promise<string | undefined> {
  const plain = path.posix.normalize(name.replaceAll('\\', '/'));
  if (plain.includes('\0')) return undefined;
  const exact = await codebase.snapshot.resolve(plain);
  if (exact) return exact;
  const tails = codebase.snapshot.files.filter((file) => file.toLowerCase().endsWith(`/${plain.toLowerCase()}`));
  const tail =
    shown.find(({ file }) => tails.includes(file.path))?.file.path ?? (tails.length === 1 ? tails[0] : undefined);
  const isNewProtected =
    !/\s/.test(plain) && (isRunnerConfiguration(plain) || (plain.includes('/') && protection.isTest(plain)));
  return tail ?? (isNewProtected ? plain : undefined);
}
