import { outline } from '../../patch/outline.js';
import { insertion, spliced } from '../../patch/splices.js';
import { folderOfModule, nameOfModule, parentModule } from '../missing/crates.js';
import { symbolOf, type Missing } from '../missing/missing.js';
import type { Draft } from './draft.js';

const moduleLine = /^(pub(?:\(\w+\))? )?mod (\w+);.*$/gm;
const reExport = /^pub use (crate::|self::)?\w+::[^;]*;.*$/gm;

/**
 * Rust builds a new file only once its parent declares it. It is public where a test reaches it by its name,
 * and a crate may refuse to build a public module that has no documentation.
 */
export async function declareModules(draft: Draft, path: string, missing: readonly Missing[]): Promise<void> {
  const parent = parentModule(path, (file) => !draft.isNew(file) || draft.texts.has(file));
  if (!parent) return;
  const name = nameOfModule(path);
  const isReached = missing.some(({ via = '' }) => via === path || via.startsWith(`${folderOfModule(path)}/`));
  await draft.edit(parent, (text) => {
    const modules = [...text.matchAll(moduleLine)].filter(
      ({ index }) => !/#\[cfg\(test\)\]\s*$/.test(text.slice(0, index)),
    );
    if (modules.some((match) => match[2] === name)) return text;
    const line = `${isReached ? 'pub ' : ''}mod ${name};`;
    const earlier = modules.findLast(([, , other = '']) => other < name);
    // An attribute or a comment above the first belongs to that one.
    const top = modules.slice(0, 1).find(({ index }) => /(^|\n\n)$/.test(text.slice(0, index)));
    if (!earlier && top) return spliced(text, [insertion(top.index, `${line}\n`)]);
    const before = earlier ?? modules.at(-1);
    if (before) return spliced(text, [insertion(before.index + before[0].length, `\n${line}`)]);
    const start = /^(\s*(\/\/(?!\/).*|#!\[[^]*?\]$|\/\*[^*][^]*?\*\/))*\s*/m.exec(text)?.[0].length ?? 0;
    return spliced(text, [insertion(start, text.trim() ? `${line}\n\n` : `${line}\n`)]);
  });
  if (isReached && /^#!\[(deny|forbid|warn)\([^\]]*\bmissing_docs\b/m.test((await draft.text(parent)) ?? ''))
    await draft.edit(path, (text) => (/^\/\/!/m.test(text) ? text : `//! The \`${name}\` module.\n\n${text}`));
  if (draft.isNew(parent)) await declareModules(draft, parent, missing);
}

/** Makes an item public where another file asks for it, and hands it on from the module that it is asked of. */
export async function exportFromCrate(draft: Draft, missing: Missing, home: string): Promise<void> {
  const { name, via, uses } = missing;
  if (uses.every(({ path }) => path === home)) return;
  await draft.edit(home, async (text) => {
    const item = (await outline(home, text)).find(({ symbol, coreStart, parent }) => {
      const isOfTrait = parent && /\b(trait|for)\b/.test(text.slice(parent.coreStart, parent.bodyStart));
      return symbol === symbolOf(missing) && !isOfTrait && !text.startsWith('impl', coreStart);
    });
    return item && !/^(pub|macro_rules)\b/.test(text.slice(item.coreStart))
      ? spliced(text, [insertion(item.coreStart, 'pub ')])
      : text;
  });
  if (!via || via === home) return;
  await draft.edit(via, (text) => {
    const module = nameOfModule(home);
    const lines = [...text.matchAll(reExport)];
    const own = lines.findLast(([line]) => line.includes(`${module}::`));
    if (lines.some(([line]) => line.includes(`${module}::*`) || new RegExp(`\\b${name}\\b`).test(line))) return text;
    const last = own ?? lines.at(-1) ?? [...text.matchAll(moduleLine)].at(-1);
    const line = `pub use ${(own ?? lines.at(-1))?.[1] ?? ''}${module}::${name};`;
    return last
      ? spliced(text, [insertion(last.index + last[0].length, `${lines.length > 0 ? '' : '\n'}\n${line}`)])
      : text;
  });
}
