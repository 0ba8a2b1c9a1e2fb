import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import ts from 'typescript';

/**
 * An ESLint rule: imports point down `layers`, and form no circle. Type-only and dynamic imports count. A layer is a
 * list of the files and folders directly in `root`, and those that share a layer do not know each other.
 */
export const importRule = {
  meta: {
    schema: [{ type: 'object', required: ['root', 'layers'] }],
    messages: {
      upward: '{{from}} may not import {{to}}: imports point down the code map.',
      circle: 'This import closes a circle: {{circle}}.',
      unplaced: '{{from}} has no layer. Give it one in eslint.config.mjs.',
    },
  },
  create({ filename, sourceCode, options: [{ root, layers }], report }) {
    const nameOf = (file) => path.relative(root, file).replaceAll(path.sep, '/');
    const partOf = (file) => nameOf(file).split('/')[0];
    const depthOf = (part) => layers.findIndex((layer) => layer.includes(part));
    return {
      Program(node) {
        const from = partOf(filename);
        if (depthOf(from) < 0) return report({ node, messageId: 'unplaced', data: { from } });
        for (const { file, offset } of importsIn(filename, sourceCode.text)) {
          const loc = sourceCode.getLocFromIndex(offset);
          const to = partOf(file);
          if (to !== from && depthOf(to) <= depthOf(from)) report({ loc, messageId: 'upward', data: { from, to } });
          const way = wayTo(filename, file, path.join(root, from, path.sep));
          if (way) report({ loc, messageId: 'circle', data: { circle: [filename, ...way].map(nameOf).join(' → ') } });
        }
      },
    };
  },
};

/** The project's own modules that `text` imports. */
function importsIn(importer, text) {
  return ts
    .preProcessFile(text)
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.') && fileName.endsWith('.js'))
    .map(({ fileName, pos }) => ({
      file: path.resolve(path.dirname(importer), fileName.replace(/\.js$/, '.ts')),
      offset: pos,
    }));
}

/** The chain of imports from `file` to `goal`. One that leaves `folder` has a step up, which is reported as that. */
function wayTo(goal, file, folder, visited = new Set()) {
  if (file === goal) return [goal];
  if (visited.has(file) || !file.startsWith(folder)) return undefined;
  visited.add(file);
  for (const next of savedImportsOf(file)) {
    const rest = wayTo(goal, next.file, folder, visited);
    if (rest) return [file, ...rest];
  }
  return undefined;
}

/** By file, with its time, as an editor keeps the linter running while files change. */
const scanned = new Map();

function savedImportsOf(file) {
  const savedAtMs = statSync(file, { throwIfNoEntry: false })?.mtimeMs;
  if (savedAtMs === undefined) return [];
  if (scanned.get(file)?.savedAtMs !== savedAtMs) {
    scanned.set(file, { savedAtMs, imports: importsIn(file, readFileSync(file, 'utf8')) });
  }
  return scanned.get(file).imports;
}
