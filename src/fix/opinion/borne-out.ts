import type { Behaviour, ChangedCall } from '../result.js';
import { squeeze } from '../words.js';
import type { Remark } from './remarks.js';

/** How a model says that a call ends so. */
const endings: Partial<Record<ChangedCall['ending'], RegExp>> = {
  raised: /\b(raises?|throws?|crash(es)?|exceptions?)\b/i,
  hung: /\b(hangs?|endless|infinite|forever|never (ends|returns|terminates))\b/i,
};

/** The call, among those that a note rests on, which lies in the remark's function and went as the remark says. */
export function callBearingOut({ at, message }: Remark, behaviour: Behaviour | undefined): ChangedCall | undefined {
  const bare = (text: string): string => squeeze(text).replaceAll('"', "'");
  const errorsNamed = message.match(/\b[A-Z]\w*(Error|Exception)\b/g);
  return behaviour?.calls.find(({ note, path, line, endLine, call, after, ending }) => {
    if (!note || path !== at.path || at.line < line || at.line > endLine) return false;
    if (bare(message).includes(bare(call))) return true;
    return errorsNamed ? errorsNamed.some((name) => after.endsWith(` ${name}`)) : endings[ending]?.test(message);
  });
}
