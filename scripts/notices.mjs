import fs from 'node:fs';
import path from 'node:path';

/** The licence of every package that left code in a bundle, and of each tree-sitter module. Throws if one is unknown. */
export function formatNotices(metafiles, wasmModules) {
  const notices = [...bundledPackages(metafiles).map(packageNotice), ...wasmModules.map(wasmNotice)];
  const sections = [...new Set(notices)].sort();
  return `${['Closed Loop bundles the software below, under these licences.', ...sections].join(rule)}\n`;
}

const rule = `\n\n${'='.repeat(80)}\n`;

// @vscode/tree-sitter-wasm ships these without their authors' notices. All are under the MIT licence.
const wasmCopyrights = {
  'tree-sitter': '2018-2024 Max Brunsfeld',
  'tree-sitter-go': '2014 Max Brunsfeld',
  'tree-sitter-java': '2017 Ayman Nadeem',
  'tree-sitter-javascript': '2014 Max Brunsfeld',
  'tree-sitter-python': '2016 Max Brunsfeld',
  'tree-sitter-rust': '2017 Maxim Sokolov',
  'tree-sitter-tsx': '2017 Max Brunsfeld',
  'tree-sitter-typescript': '2017 Max Brunsfeld',
};

function bundledPackages(metafiles) {
  const folders = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([file]) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  return [...new Set(folders)];
}

function packageNotice(folder) {
  const read = (file) => fs.readFileSync(path.join(folder, file), 'utf8').trim();
  const { name, version, license, author } = JSON.parse(read('package.json'));
  const texts = fs
    .readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map(read);
  if (texts.length === 0) {
    if (license !== 'MIT') throw new Error(`${name} is bundled, but has no licence file. Find its licence first.`);
    texts.push(mitLicence(author?.name ?? author ?? `the authors of ${name}`));
  }
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

function wasmNotice(name) {
  if (!wasmCopyrights[name]) throw new Error(`Add the copyright of ${name} to scripts/notices.mjs.`);
  return `${name} (MIT)\n\n${mitLicence(wasmCopyrights[name])}`;
}

/** Our own licence is the MIT text. */
function mitLicence(copyright) {
  const ours = fs.readFileSync(path.join(import.meta.dirname, '../LICENSE'), 'utf8').trim();
  return ours.replace(/^Copyright .*/m, () => `Copyright (c) ${copyright}`);
}
