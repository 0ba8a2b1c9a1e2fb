import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// Imports point down this list. Folders that share a row do not know each other.
const layers = [
  ['editor'],
  ['terminal'],
  ['setup'],
  ['fix', 'session'],
  ['sandbox'],
  ['runners'],
  ['model'],
  ['patch'],
  ['workspace'],
];

const layerRules = layers.flatMap((row, depth) =>
  row.map((folder) => {
    const above = layers
      .slice(0, depth + 1)
      .flat()
      .filter((other) => other !== folder);
    const patterns = [
      { regex: '^(\\.\\./)+(extension|cli|worker)\\.js$', message: 'Entry points are imported by nothing.' },
      { regex: `^(\\.\\./)+(${above.join('|')})/`, message: 'Imports point down the code map.' },
    ];
    const paths = folder === 'editor' ? [] : [{ name: 'vscode', message: 'Only the editor front imports vscode.' }];
    return { files: [`src/${folder}/**/*.ts`], rules: { 'no-restricted-imports': ['error', { patterns, paths }] } };
  }),
);

export default defineConfig(
  { ignores: ['dist/', '.cache/', '.vscode-test/', '**/.venv/'] },
  js.configs.recommended,
  tseslint.configs.strict,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.ts'],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/await-thenable': 'error',
    },
  },
  layerRules,
  { files: ['src/cli.ts', 'src/worker.ts'], rules: { 'no-restricted-imports': ['error', 'vscode'] } },
  {
    files: ['test/**'],
    languageOptions: { globals: globals.mocha },
    rules: { '@typescript-eslint/no-non-null-assertion': 'off' },
  },
  { files: ['**/*.cjs', 'samples/**/*.js'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
);
