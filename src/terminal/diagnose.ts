import { runDiagnose } from '../fix/diagnose/run.js';
import { formatDiagnosis } from './diagnosis-text.js';
import { diagnoseJson } from './fix-json.js';
import { exitCodeOf, requestOf, type FixFlags } from './fix.js';
import { withFront, type TestFlags } from './front.js';
import { withFlags } from './remedies.js';
import { inert, jsonLine, painter, tell } from './text.js';
import { watch } from './watch.js';

export function diagnoseCommand(flags: TestFlags & Pick<FixFlags, 'test' | 'timeLimit' | 'verbose'>): Promise<number> {
  const request = requestOf(flags);
  return withFront(flags, async (terminal) => {
    const watching = { ...terminal, verbose: flags.verbose, holdsDiagnosis: true };
    const { result, command } = await watch((front) => runDiagnose(request, front), watching);
    const { outcome, diagnosis, root } = result;
    const hasVerdict = outcome !== 'error' && outcome !== 'cancelled';
    if (!hasVerdict) tell(`${outcome === 'error' ? 'closed-loop: ' : ''}${withFlags(result)}`);
    if (flags.json) {
      process.stdout.write(jsonLine(diagnoseJson(result, command)));
      return exitCodeOf(outcome);
    }
    for (const note of result.notes) tell(`Note: ${note.message}`);
    // The message of red tests is the diagnosis once more.
    const isSummary = outcome === 'not-fixed' && diagnosis;
    if (hasVerdict && !isSummary) process.stdout.write(`${inert(withFlags(result))}\n`);
    if (diagnosis) process.stdout.write(`${formatDiagnosis(diagnosis, root, painter(process.stdout)).join('\n')}\n`);
    return exitCodeOf(outcome);
  });
}
