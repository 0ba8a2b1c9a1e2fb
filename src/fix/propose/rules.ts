import { descendants, present, withTree, type SyntaxNode } from '../../patch/syntax.js';
import type { Suspect } from '../locate/suspect.js';
import type { Batch, Brief, Proposer } from './proposer.js';
import { templates, type Scope } from './rule-templates.js';
import { suspectLines } from './suspect-lines.js';

interface Splice {
  suspect: Suspect;
  start: number;
  end: number;
  text: string;
  cost: number;
}

const mostSuspects = 8;
const mostDrafts = 400;
const batchMs = 10_000;

/** The classic one-line repairs, with no model. A batch runs for a while, or until one passes. */
export const rules: Proposer = {
  needsModel: false,
  start(brief) {
    let queue: Splice[] | undefined;
    return async function* (): Batch {
      queue ??= await planSplices(brief);
      const deadline = Date.now() + batchMs;
      for (let splice = queue.shift(); splice; splice = Date.now() < deadline ? queue.shift() : undefined) {
        const { suspect, start, end, text } = splice;
        if (!brief.suspects.includes(suspect)) continue;
        const { path, text: old } = suspect.file;
        yield { texts: new Map([[path, old.slice(0, start) + text + old.slice(end)]]), minor: true };
      }
    };
  },
};

async function planSplices({ suspects, protection }: Brief): Promise<Splice[]> {
  const splices: Splice[] = [];
  // Bending a test's numbers until it passes is never a repair.
  const sources = suspects.filter(({ file, definition }) => !protection.isTest(file.path) && !definition.isTest);
  for (const suspect of sources.slice(0, mostSuspects)) {
    const behind = Math.min(4, 4 * (1 - suspect.score / (sources[0]?.score ?? 1)));
    splices.push(...(await splicesFor(suspect)).map((splice) => ({ ...splice, cost: splice.cost + behind })));
  }
  return splices.sort((a, b) => a.cost - b.cost).slice(0, mostDrafts);
}

async function splicesFor(suspect: Suspect): Promise<Splice[]> {
  const { file, definition, rows } = suspect;
  const { language } = file;
  if (!language) return [];
  const own = new Set((await suspectLines(suspect)).map((line) => line.row));
  const hottest = Math.max(0, ...rows.values());
  return withTree(language, file.text, (root) => {
    const top = root.descendantForIndex(definition.start, definition.end) ?? root;
    const scope: Scope = { family: language.family, variablesBefore: variablesOf(top) };
    return everyNode(top)
      .filter(
        (node) =>
          own.has(node.startPosition.row) && node.startIndex >= definition.bodyStart && node.endIndex <= definition.end,
      )
      .flatMap((node) => templates.flatMap((template) => template(node, scope)))
      .map(({ node, text, cost }) => {
        const coldness = hottest > 0 ? 1.5 * (1 - (rows.get(node.startPosition.row) ?? 0) / hottest) : 0;
        return {
          suspect,
          ...(text ? { start: node.startIndex, end: node.endIndex } : wholeLines(file.text, node)),
          text,
          cost: cost + coldness,
        };
      });
  });
}

function everyNode(node: SyntaxNode): SyntaxNode[] {
  return [node, ...present(node.children).flatMap(everyNode)];
}

function variablesOf(top: SyntaxNode): Scope['variablesBefore'] {
  const declared = descendants(top, ['identifier'])
    .filter((name) => {
      const holder = name.parent?.type.match(/^(expression|pattern)_list$|^(tuple|array)_pattern$/)
        ? name.parent
        : name;
      const parent = holder.parent;
      const binds =
        /^(assignment|variable_declarator|short_var_declaration|var_spec|let_declaration|range_clause|for_\w+|\w*parameter\w*)$/.test(
          parent?.type ?? '',
        );
      return (
        /parameters$/.test(parent?.type ?? '') ||
        (binds &&
          ['left', 'name', 'pattern'].some((field) =>
            parent?.childrenForFieldName(field).some((child) => child?.equals(holder)),
          )) ||
        parent?.type === 'typed_parameter'
      );
    })
    .map((name) => ({
      text: name.text,
      at: /^for_in_clause$/.test(name.parent?.type ?? '') ? (name.parent?.parent?.startIndex ?? 0) : name.endIndex,
    }))
    .filter(({ text }) => !/^(self|cls|_)$/.test(text));
  return (node) => [
    ...new Set(
      declared
        .filter(({ at }) => at <= node.startIndex)
        .map(({ text }) => text)
        .reverse(),
    ),
  ];
}

/** A dropped statement takes its lines with it, where it has them to itself. */
function wholeLines(text: string, node: SyntaxNode): { start: number; end: number } {
  const start = text.lastIndexOf('\n', node.startIndex) + 1;
  const isAlone = !text.slice(start, node.startIndex).trim() && text[node.endIndex] === '\n';
  return isAlone ? { start, end: node.endIndex + 1 } : { start: node.startIndex, end: node.endIndex };
}
