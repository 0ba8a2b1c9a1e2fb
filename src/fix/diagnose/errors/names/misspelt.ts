import { escapeRegExp } from '../../../../workspace/text.js';
import { gapBetween, isVariant, typo } from './nearness.js';
import type { Project } from './project.js';
import type { Name } from './source.js';
import { builtInMembers } from './vocabulary.js';

/** Whether, of two spellings of one thing, `one` is the slip of the fingers: the work wrote it, and the project has less use for it. */
export function isMisspelt(project: Project, one: Name, other: Name): boolean {
  const isWritten = ({ source, node }: Name): boolean =>
    project.work.length === 0 || project.wrote(source.path, node.row);
  if (gapBetween(one.text, other.text) > typo || !isWritten(one)) return false;
  const [isFamiliar, isOtherFamiliar] = [
    hasKnownWords(project, one.text, other.text),
    hasKnownWords(project, other.text, one.text),
  ];
  // A definition that the work changed to another good spelling was renamed.
  if (one.binds && !isWritten(other) && (isFamiliar || isVariant(one.text, other.text))) return false;
  const evidence = [
    project.usage(other.text) - project.usage(one.text),
    Number(isOtherFamiliar) - Number(isFamiliar),
    Number(!isWritten(other)),
    likeness(project, other.text, one.text) - likeness(project, one.text, other.text),
    // Fingers mostly drop a letter, or strike one twice.
    single(other.text).length - single(one.text).length || one.text.length - other.text.length,
  ];
  return (evidence.find((weight) => weight !== 0) ?? 0) > 0;
}

/** Whether the words that set a name apart from its rival are in the project's other names or its prose too. */
function hasKnownWords(project: Project, name: string, rival: string): boolean {
  const wordsOf = (text: string): string[] => text.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+/gu) ?? [];
  const own = wordsOf(name).filter((word) => !wordsOf(rival).includes(word));
  const usage = project.usage(name);
  const spellings = (word: string): string =>
    `(?<![a-z])${word.toLowerCase()}|${word.charAt(0).toUpperCase()}${word.slice(1).toLowerCase()}|${word.toUpperCase()}`;
  return own.every((word) => project.usage(new RegExp(`(${spellings(escapeRegExp(word))})(?![a-z])`, 'g')) > usage);
}

/** The share of a name's runs of three letters that other words have too, in the project or in the languages. */
function likeness(project: Project, name: string, rival: string): number {
  const own = [...project.texts.values()].join(' ').replaceAll(name, '').replaceAll(rival, '');
  const others = [own, ...Object.values(builtInMembers).flat()].join(' ');
  const runs = [...name.matchAll(/(?=(...))/g)].map(([, run = '']) => run);
  return runs.filter((run) => others.includes(run)).length / (runs.length || 1);
}

function single(name: string): string {
  return name.replace(/(.)\1/g, '$1');
}
