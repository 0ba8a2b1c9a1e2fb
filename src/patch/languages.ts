import path from 'node:path';

export interface Language {
  /** As a Markdown fence names it. */
  name: string;
  grammar: string;
  family: 'python' | 'javascript' | 'go' | 'rust' | 'java';
  extensions: string[];
  lineComment: string;
}

const languages: Language[] = [
  { name: 'python', grammar: 'python', family: 'python', extensions: ['.py'], lineComment: '#' },
  {
    name: 'javascript',
    grammar: 'javascript',
    family: 'javascript',
    extensions: ['.js', '.mjs', '.cjs', '.jsx'],
    lineComment: '//',
  },
  {
    name: 'typescript',
    grammar: 'typescript',
    family: 'javascript',
    extensions: ['.ts', '.mts', '.cts'],
    lineComment: '//',
  },
  { name: 'tsx', grammar: 'tsx', family: 'javascript', extensions: ['.tsx'], lineComment: '//' },
  { name: 'go', grammar: 'go', family: 'go', extensions: ['.go'], lineComment: '//' },
  { name: 'rust', grammar: 'rust', family: 'rust', extensions: ['.rs'], lineComment: '//' },
  { name: 'java', grammar: 'java', family: 'java', extensions: ['.java'], lineComment: '//' },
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
  const extension = path.posix.extname(file).slice(1).toLowerCase();
  return (
    languageOf(file)?.lineComment ?? Object.keys(otherCode).find((c) => otherCode[c]?.split(' ').includes(extension))
  );
}

export function isCode(file: string): boolean {
  return lineCommentOf(file) !== undefined && !/\.(min\.js|d\.[cm]?ts)$/.test(file);
}

export function fenceNameOf(file: string): string {
  return languageOf(file)?.name ?? path.posix.extname(file).slice(1);
}
