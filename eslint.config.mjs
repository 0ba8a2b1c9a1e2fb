import path from 'node:path';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';
import { importRule } from './scripts/import-rule.mjs';

// Imports point down this list. Those that share a row do not know each other.
const layers = [
  ['extension.ts', 'cli.ts', 'worker.ts'],
  ['editor', 'terminal'],
  ['worker'],
  ['setup'],
  ['fix', 'session'],
  ['sandbox'],
  ['runners'],
  ['model'],
  ['patch'],
  ['workspace'],
];

export default defineConfig(
  { ignores: ['dist/', '.cache/', '.vscode-test/', '**/.venv/'] },
  js.configs.recommended,
  tseslint.configs.strict,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.ts'],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    plugins: { local: { rules: { imports: importRule } } },
    rules: {
      'local/imports': ['error', { root: path.join(import.meta.dirname, 'src'), layers }],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/await-thenable': 'error',
    },
  },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/extension.ts', 'src/editor/**'],
    rules: { 'no-restricted-imports': ['error', { name: 'vscode', message: 'Only the editor front imports vscode.' }] },
  },
  {
    files: ['test/**'],
    languageOptions: { globals: globals.mocha },
    rules: { '@typescript-eslint/no-non-null-assertion': 'off' },
  },
  { files: ['**/*.cjs', 'samples/**/*.js'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
);
