import { copyFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const grammars = ['python', 'javascript', 'typescript', 'tsx', 'go', 'rust', 'java'];
const shared = { bundle: true, platform: 'node', target: 'node20', mainFields: ['module', 'main'], logLevel: 'warning' };

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist/wasm', { recursive: true });
for (const name of ['tree-sitter', ...grammars.map((grammar) => `tree-sitter-${grammar}`)]) {
  copyFileSync(`node_modules/@vscode/tree-sitter-wasm/wasm/${name}.wasm`, `dist/wasm/${name}.wasm`);
}

// Split into chunks, so that a command loads only its own code.
await build({
  ...shared,
  entryPoints: ['src/cli.ts', 'src/worker.ts'].filter(existsSync),
  format: 'esm',
  splitting: true,
  outdir: 'dist',
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url),__filename=import.meta.filename,__dirname=import.meta.dirname;",
  },
});

await build({
  ...shared,
  entryPoints: ['src/extension.ts'].filter(existsSync),
  format: 'cjs',
  external: ['vscode'],
  define: { 'import.meta.dirname': '__dirname' },
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
});
