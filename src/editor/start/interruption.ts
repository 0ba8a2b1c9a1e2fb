import { stripVTControlCharacters } from 'node:util';

/** As Python, pytest, a terminal and cmd.exe show Ctrl+C. */
const interruption = /^(!+ )?KeyboardInterrupt\b|\^C/m;
/** An interruption is among the last things that a command prints. */
const endLength = 1000;

/** Follows a command's output, and tells whether Ctrl+C has ended it. PowerShell's exit codes are only 0 and 1. */
export function watchForInterruption(output: AsyncIterable<string>): () => boolean {
  let end = '';
  const follow = async (): Promise<void> => {
    for await (const text of output) end = (end + text).slice(-endLength);
  };
  follow().catch(() => undefined);
  return () => interruption.test(stripVTControlCharacters(end));
}
