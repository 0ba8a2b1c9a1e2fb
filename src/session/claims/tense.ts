/** Verbs that tell of a change to a file. "Write", "save" and "generate" as often tell what the program does. */
const regular =
  'add|create|introduce|scaffold|change|update|modify|edit|fix|refactor|rework|extend|expand|tweak|adjust|revise|simplify|improve|enhance|correct|regenerate|clean|harden|implement|bump|move|extract|remove|delete|replace|rename|document|wire';
const irregular = new Map([
  ['rewrite', 'rewrote'],
  ['split', 'split'],
  ['drop', 'removed'],
]);
const verbs = `${regular}|${[...irregular.keys()].join('|')}`.replace(/y\b/g, '(?:y|ie)');
const ownChange = '(?:this|the) (?:commit|change|patch|pr|pull request|mr|branch)';
const opening = new RegExp(`^([^\\p{L}\`]*(?:[\\w ]{1,20}: )?)(${ownChange} )?((?:also )?)(${verbs})(e?s)?(?= )`, 'iu');
const following = new RegExp(`(?<=[,;+] |\\b(?:and|then|also) )(${verbs})(?:e?s)?(?= )`, 'gi');

/** `present` ("Creates a.py") may tell what the program does. After "This commit" it is as good as `past`. */
export type Tense = 'past' | 'imperative' | 'present';

/** Words "Add a.py and update b.py" as the deeds that it stands for, so that one set of rules reads every tense. */
export function inPastTense(sentence: string): { text: string; tense: Tense } {
  const [whole, lead, subject, adverb, verb = '', ending] = opening.exec(sentence) ?? [];
  if (whole === undefined) return { text: sentence, tense: 'past' };
  const rest = sentence.slice(whole.length).replace(following, (_, next: string) => pastOf(next));
  const text = `${lead}${adverb}${pastOf(verb)}${rest}`;
  if (subject) return { text, tense: 'past' };
  return { text, tense: ending && !/^add$/i.test(verb) ? 'present' : 'imperative' };
}

function pastOf(verb: string): string {
  const stem = verb.toLowerCase();
  return irregular.get(stem) ?? `${stem.replace(/y$/, 'i').replace(/e$/, '')}ed`;
}
