import path from 'node:path';

export interface Language {
  /** As a Markdown fence and its tree-sitter grammar name it. */
  name: string;
  family: 'python' | 'javascript' | 'go' | 'rust' | 'java';
  extensions: string[];
}

const languages: Language[] = [
  { name: 'python', family: 'python', extensions: ['.py'] },
  { name: 'javascript', family: 'javascript', extensions: ['.js', '.mjs', '.cjs', '.jsx'] },
  { name: 'typescript', family: 'javascript', extensions: ['.ts', '.mts', '.cts'] },
  { name: 'tsx', family: 'javascript', extensions: ['.tsx'] },
  { name: 'go', family: 'go', extensions: ['.go'] },
  { name: 'rust', family: 'rust', extensions: ['.rs'] },
  { name: 'java', family: 'java', extensions: ['.java'] },
];

/** Code that we have no grammar for, by its line comment. It is repaired in windows of lines. */
const otherCode: Record<string, string> = {
  '#': 'rb sh bash zsh pl pm r jl ex exs cr nim tcl ps1 coffee awk',
  '//': 'c h cc cpp cxx hpp hh cs kt kts scala swift m mm php dart zig groovy fs d v vue svelte sol',
  '--': 'lua hs sql elm ada',
  ';': 'clj cljs lisp el scm rkt',
  '%': 'erl',
};

export function languageOf(file: string): Language | undefined {
  const extension = path.posix.extname(file).toLowerCase();
  return languages.find((language) => language.extensions.includes(extension));
}

/** Nothing for a file that is not code. */
export function lineCommentOf(file: string): string | undefined {
  const language = languageOf(file);
  if (language) return language.family === 'python' ? '#' : '//';
  const extension = path.posix.extname(file).slice(1).toLowerCase();
  return Object.keys(otherCode).find((comment) => otherCode[comment]?.split(' ').includes(extension));
}

export function isCode(file: string): boolean {
  return lineCommentOf(file) !== undefined && !/\.(min\.js|d\.[cm]?ts)$/.test(file);
}

export function fenceNameOf(file: string): string {
  return languageOf(file)?.name ?? path.posix.extname(file).slice(1);
}
