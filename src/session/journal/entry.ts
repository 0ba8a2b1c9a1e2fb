import type { FieldName } from '../../workspace/config-names.js';
import { readFrontMatter } from '../front-matter.js';
import type { FileLine } from '../report.js';
import { cellsOf, readBlocks, type Block } from './blocks.js';
import { keyAndValue, labelOf, type FieldFinder } from './fields.js';
import type { Stamp } from './stamps.js';

/** Where an entry stands. One that has a file to itself is read only when it is needed. */
export interface EntrySource extends FileLine {
  id: string;
  date?: string;
  /** Only in a file that holds many entries. */
  part?: Part;
}

export interface Part {
  heading: string;
  stamp: Stamp;
  text: string;
  /** Where `text` starts. */
  line: number;
  /** For a revision of a document that has no entries: the age of the step that made it. */
  revisedIn?: number;
}

export interface Field {
  /** As the entry spells it. */
  title: string;
  line: number;
  content: Block[];
}

export interface Entry extends EntrySource {
  text: string;
  blocks: Block[];
  fields: Partial<Record<FieldName, Field>>;
  /** The field that a block names, as a heading or a key. */
  named: Map<Block, FieldName>;
}

export async function parseEntry(source: EntrySource, text: string, findField: FieldFinder): Promise<Entry> {
  const frontMatter = await readFrontMatter(text, source.path);
  const body = text.split('\n').slice(frontMatter.lineCount).join('\n');
  const keyed = [...frontMatter.values].flatMap(([key, { texts, line }]) =>
    texts.map((value): Block => ({ kind: 'item', line, text: `${key.replaceAll('_', ' ')}: ${value}`, parents: [] })),
  );
  const blocks = [...keyed, ...readBlocks(body, source.path, (source.part?.line ?? 1) + frontMatter.lineCount)];
  const entry: Entry = { ...source, text, blocks, fields: {}, named: new Map() };
  const open = (name: FieldName, title: string, line: number): Field => {
    const label = labelOf(title);
    // "Status" and "Result" are as often about one step as about the session.
    if (label === 'outcome' && labelOf(entry.fields.outcome?.title ?? '') !== label) delete entry.fields.outcome;
    return (entry.fields[name] ??= { title: title.replace(/^\W+|\W+$/g, ''), line, content: [] });
  };

  for (const block of blocks) {
    const within = fieldOf(entry, block);
    const pair = block.kind === 'row' ? cellsOf(block.text) : keyAndValue(block.text);
    const [key = block.text, value = ''] = pair?.length === 2 ? pair : [];
    const name = block.kind === 'code' ? undefined : findField(key);
    const isTitle =
      block.kind === 'heading' || (block.kind !== 'row' && (value !== '' || !!pair || block.kind === 'text'));
    const vague =
      /^(result|status|tests?|changes|work|why|context|verified)$/.test(labelOf(key)) && block.kind !== 'heading';
    const isStepOfNext = block.kind === 'item' && within === 'next' && name !== 'next';
    if (name && (isTitle || value) && !(vague && within) && !isStepOfNext) {
      entry.named.set(block, name);
      const field = open(name, key, block.line);
      if (value) field.content.push({ ...block, kind: 'text', text: value });
      if (within && within !== name && block.kind === 'item' && value) entry.fields[within]?.content.push(block);
      continue;
    }
    if (within) entry.fields[within]?.content.push(block);
    const inline = block.kind === 'code' ? null : /(?<=[.!?;)]\s+)next(?: steps?| up)?:\s*([^]*)/i.exec(block.text);
    if (inline) open('next', 'Next', block.line).content.push({ ...block, text: inline[1] ?? '' });
  }
  return entry;
}

/** The field that a block stands under. */
function fieldOf(entry: Entry, block: Block): FieldName | undefined {
  const parent = block.parents.findLast((each) => entry.named.has(each));
  return parent && entry.named.get(parent);
}
