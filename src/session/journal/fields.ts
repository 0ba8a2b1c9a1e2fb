import type { ProjectConfig } from '../../workspace/config.js';
import { fieldNames, type FieldName } from '../../workspace/config-names.js';

/** The first is the reference form's. */
const usualHeadings: Record<FieldName, string> = {
  goal: 'Why this work|Goal|Goals|Objective|Objectives|Overview|Context|Why|Purpose|Motivation',
  outcome: 'Outcome|Outcomes|Result|Status|Final Status',
  category: 'Category|Categories',
  work: 'What I Did|What We Did|What Was Done|Work|Work Done|Work Completed|Work Performed|Completed Work|Work Log|Main Changes|What Changed|Changes|Changes Made|Actions Taken|Implementation|Accomplishments|Accomplished|Completed|Done',
  verification:
    'Verification|Testing|Tests|Test Results|Validation|Validation Status|Validation Results|Verification Results|Verified',
  learning:
    'Persisted Learning|Persisted Learnings|Learning|Learnings|Learnings Extracted|Lessons|Lessons Learned|Decisions|Decisions Made|Artifacts|Artifacts Created|Deliverable|Deliverables',
  next: 'Next|Next Step|Next Steps|Next Action|Next Actions|Next Session|Next Up|Up Next|Whats Next|Notes for Next Session|Context for Next Session|Follow-up|Follow-ups',
};

/** What "New journal entry" leaves for the author. */
export const placeholders: Record<FieldName, string> = {
  goal: '(Add why this work was needed)',
  outcome: '(Add productive, partial, blocked or no-op, and what came of it)',
  category: '(Add a category)',
  work: '(Add what you did)',
  verification: '(Add how you checked the result)',
  learning: '(Add what outlives this session)',
  next: '(Add what the next session should do)',
};

/** Words around a heading that leave its meaning as it is. "What I Did Not Do" has none of them. */
const asides = /^(session|key|todays) | ((in )?this session|today|so far|summary|notes|details|matters)$/g;

/** Anything longer is a sentence, and is spared the work of being made a label. */
const longestLabel = 120;

export type FieldFinder = (label: string) => FieldName | undefined;

export function referenceHeading(field: FieldName): string {
  return usualHeadings[field].split('|', 1)[0] ?? field;
}

/** Finds the field that a heading or key names, whatever its case, emoji, numbering or punctuation. */
export function fieldFinder(config: ProjectConfig): FieldFinder {
  const fields = new Map<string, FieldName>();
  for (const field of fieldNames) usualHeadings[field].split('|').forEach((name) => fields.set(labelOf(name), field));
  for (const field of fieldNames) config.headings?.[field]?.forEach((name) => fields.set(labelOf(name), field));
  return (text) => {
    const label = text.length > longestLabel ? '' : labelOf(text);
    return fields.get(label) ?? fields.get(label.replace(asides, ''));
  };
}

export function labelOf(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/(?<=\w\s*)\([^()]*\)|\{#[\w-]+\}|(?<!\w):[a-z_+]+:|['’]/g, '')
    .replace(/[^a-z\d\u00c0-\u1fff\u3040-\ud7ff]+/g, ' ')
    .replace(/^[\s\d]+/, '')
    .trim();
}

/** The key and value of `Key: value`. */
export function keyAndValue(text: string): [key: string, value: string] | undefined {
  const match = /^((?:\s*:\w+: )?[^:：\n]{1,60}?)\s*(?:[:：]|\s[—–-]\s|—)[*_]?\s*([^]*)$/.exec(text);
  return match ? [match[1] ?? '', match[2] ?? ''] : undefined;
}

const placeholderForms = [
  /^[([]?(todo|tbd|tba|tbc|fixme|xxx+|wip|pending|placeholder|lorem ipsum.*|fill (me|this) in.*|to be (done|\w+ed|written)\b.{0,40})[)\]]?$/i,
  /^(todo|tbd)\W+(add|fill|write|describe|later)\b.{0,40}$/i,
  /^(\((add|describe|fill|write|insert|list|enter)\b[^()]*\)|\[[^[\]]*\]|<[^<>/]*>|\{\{.*\}\})$/i,
];
const none =
  /^\W*(n\/?a|none|nothing|nil|not applicable)(\W*$|\s*[-—–:,;.(]| (this|yet|new|to|for|needed|required|so far|today)\b)/i;

/** Text that holds a place and says nothing. */
export function isPlaceholder(text: string): boolean {
  const bare = text.replace(/^(\[(ok|x| )\])?[^\w([<{]*/i, '').replace(/[\s*_`.!]+$/, '');
  const hasWords = /[a-z\d\u00c0-\u1fff\u3040-\ud7ff]/i.test(bare);
  return !hasWords || placeholderForms.some((form) => form.test(bare));
}

/** "N/A" and "none", alone or with an excuse. */
export function isNone(text: string): boolean {
  return none.test(text);
}
