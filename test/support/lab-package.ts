import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { npm, runOrFail } from '../../scripts/lab/programs.mjs';
import { registryTrust } from './environment.js';
import { labOllama } from './lab.js';
import { startScriptedOllama } from './scripted-ollama.js';

/** A model's reply that mends the first sample. */
export const sampleReply = `\`\`\`js
function parcelPrice(basePrice, pricePerKilo, kilos) {
  const weightPrice = pricePerKilo * kilos;
  return basePrice + weightPrice;
}
\`\`\``;

/** The model of test/package: the lab model when CLOSED_LOOP_PACKAGE_MODEL is `lab`, else a scripted one. */
export async function packageModel() {
  if (process.env.CLOSED_LOOP_PACKAGE_MODEL === 'lab') return { ...(await labOllama()), close: async () => {} };
  const model = 'scripted-coder:1b';
  const { host, close } = await startScriptedOllama({ models: [model], chat: sampleReply });
  return { host, model, close };
}

/** The environment of a user's shell: without what npm and mocha hand down, which points into the checkout. */
export function userEnvironment() {
  const handedDown = /^(npm_(?!config_(cache|registry|userconfig)$)|NODE_OPTIONS$|INIT_CWD$)/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !handedDown.test(name)));
  const pathName = Object.keys(env).find((name) => name.toUpperCase() === 'PATH')!;
  const folders = env[pathName]!.split(path.delimiter).filter((folder) => !folder.includes('node_modules'));
  return { ...env, [pathName]: folders.join(path.delimiter) };
}

export function runNpm(cwd: string, ...args: string[]) {
  return runOrFail(npm(...args), { cwd, env: { ...userEnvironment(), ...registryTrust } });
}

/** Holds an installed copy against what the product reads at run time, and against what must stay behind. */
export function assertShipped(installed: string, checkout: string) {
  const list = (folder: string) =>
    (fs.readdirSync(folder, { recursive: true }) as string[])
      .filter((file) => fs.statSync(path.join(folder, file)).isFile())
      .map((file) => file.replaceAll(path.sep, '/'));
  const shipped = list(installed);
  // Both marketplaces show these on the listing. vsce changes the case of their names.
  for (const page of [/^readme\.md$/i, /^changelog\.md$/i, /^license(\.txt)?$/i])
    assert.ok(
      shipped.some((file) => page.test(file)),
      page.source,
    );
  for (const folder of ['media', 'runtime', 'samples', 'schemas']) {
    for (const file of list(path.join(checkout, folder))) {
      // npm never packs a file of this name.
      if (path.basename(file) !== '.gitignore') assert.ok(shipped.includes(`${folder}/${file}`), `${folder}/${file}`);
    }
  }
  assert.deepEqual(
    shipped.filter((file) => /^(src|test|bench|scripts|node_modules|\.cache)\/|\.map$/.test(file)),
    [],
  );
  const notices = fs.readFileSync(path.join(installed, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
  for (const name of ['commander', '@vscode/tree-sitter-wasm', 'tree-sitter-python']) {
    assert.match(notices, new RegExp(`^${name} .*\\(MIT\\)\\n\\n[^=]*Copyright[^=]*Permission is hereby granted`, 'm'));
  }
}
