import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { formatNotices } from './scripts/notices.mjs';

const grammars = ['python', 'javascript', 'typescript', 'tsx', 'go', 'rust', 'java'];
const wasmModules = ['tree-sitter', ...grammars.map((grammar) => `tree-sitter-${grammar}`)];

// There is one build, so the tests run the code that ships. The source maps stay out of the packages.
const shared = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  outdir: 'dist',
  minify: true,
  keepNames: true,
  lineLimit: 200,
  sourcemap: true,
  sourcesContent: false,
  metafile: true,
  logLevel: 'warning',
};

// Split into chunks, so that a command loads only its own code.
const commandAndWorker = {
  entryPoints: ['src/cli.ts', 'src/worker.ts'],
  format: 'esm',
  splitting: true,
  // Bundled CommonJS libraries expect these three names.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url),__filename=import.meta.filename,__dirname=import.meta.dirname;",
  },
};

// Each import of an external module copies all its names, and for `vscode` that would be half of activation.
const oneVscodeImport = {
  name: 'one-vscode-import',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^vscode$/, namespace: 'file' }, ({ path }) => ({ path, namespace: 'api' }));
    onLoad({ filter: /^vscode$/, namespace: 'api' }, () => ({ contents: "export * from 'vscode';" }));
  },
};

const extension = {
  entryPoints: ['src/extension.ts'],
  format: 'cjs',
  external: ['vscode'],
  plugins: [oneVscodeImport],
  define: { 'import.meta.dirname': '__dirname' },
  outExtension: { '.js': '.cjs' },
};

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist/wasm', { recursive: true });
for (const name of wasmModules) {
  copyFileSync(`node_modules/@vscode/tree-sitter-wasm/wasm/${name}.wasm`, `dist/wasm/${name}.wasm`);
}

const bundles = await Promise.all([commandAndWorker, extension].map((options) => build({ ...shared, ...options })));
const metafiles = bundles.map(({ metafile }) => metafile);
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', formatNotices(metafiles, wasmModules));
