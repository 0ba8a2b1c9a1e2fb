import type { Checker } from '../checker.js';

/** `--pretty` wraps a message, so it runs on up to its code. */
const mypyError =
  /^(\S.*?\.pyi?):(\d+)(?::(\d+))?(?::\d+:\d+)?: error: ((?:.*(?<!\])\n(?!\S+\.pyi?:| {4}|Found \d)){0,8}.*)/gm;
/** Its reasons are indented with spaces that do not break. */
const pyrightError = /^ *(\S.*?\.pyi?):(\d+):(\d+) - error: (.*(?:\n *\u00a0.*)*)/gm;

export const mypy: Checker = {
  name: 'mypy',
  command: /^((python[\d.]*|py) (-\w )*-m )?mypy( |$)/,
  errorExitCodes: [1, 2],
  read: (output) =>
    [...output.matchAll(mypyError)].map(([, file = '', line, column, message = '']) => ({
      file,
      line: Number(line),
      column: column ? Number(column) : undefined,
      message: message.replace(/\s+/g, ' ').trim(),
      hidesOthers: output.includes('errors prevented further checking') || message.includes('[syntax]'),
    })),
};

export const pyright: Checker = {
  name: 'pyright',
  command: /^((python[\d.]*|py) (-\w )*-m )?(based)?pyright( |$)/,
  errorExitCodes: [1],
  read: (output) =>
    [...output.matchAll(pyrightError)].map(([, file = '', line, column, message = '']) => ({
      file,
      line: Number(line),
      column: Number(column),
      message: message.replaceAll('\u00a0', ' '),
    })),
};
