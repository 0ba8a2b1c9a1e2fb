import type { Project } from '../diagnose/errors/names/project.js';
import type { Source } from '../diagnose/errors/names/source.js';
import { child, classOf, isAsync, isFunction, scopeOf, titleOf, type Node } from '../diagnose/errors/names/tree.js';
import { bundleOf, type Bundle, type Homes } from './bundles.js';
import { parametersOf, type Parameter } from './parameters.js';

export interface Slot extends Parameter {
  bundle?: Bundle;
}

/** A function that its callers have to call in another way than before. */
export interface SignatureChange {
  /** The function as it is now. */
  source: Source;
  node: Node;
  /** Absent where the parameters are as they were. */
  parameters?: Record<'old' | 'now', Slot[]>;
  becameAsync: boolean;
  /** Its other overloads, which a call may mean too. */
  overloads: Parameter[][];
}

const bodiless = /^((abstract_)?method_signature|function_signature(_item)?|method_elem|record_declaration)$/;

/** The functions of the project's work that were there before, and take other parameters now or have become async. */
export async function signatureChanges(project: Project): Promise<SignatureChange[]> {
  const changes: SignatureChange[] = [];
  const homes: Homes = (title) => project.sources(project.holding(title));
  const oldHomes: Homes = async (title) => {
    const changed = project.work.filter(({ old }) => old?.includes(title)).map(({ path }) => project.oldSource(path));
    const same = project.holding(title).filter((file) => !project.work.some(({ path }) => path === file));
    return [...(await Promise.all(changed)), ...(await project.sources(same))].filter((one) => one !== undefined);
  };
  for (const { path } of project.work) {
    const [old, source] = [await project.oldSource(path), await project.source(path)];
    if (!old || !source) continue;
    const before = functionsOf(old);
    for (const [key, nodes] of functionsOf(source)) {
      const olds = before.get(key) ?? [];
      const [was, ...moreOld] = olds.filter((one) => !nodes.some((other) => headOf(other) === headOf(one)));
      const [node, ...moreNew] = nodes.filter((one) => !olds.some((other) => headOf(other) === headOf(one)));
      if (!was || !node || moreOld.length > 0 || moreNew.length > 0) continue;
      const parameters =
        listOf(was) === listOf(node)
          ? undefined
          : { old: await slotsOf(was, old, oldHomes), now: await slotsOf(node, source, homes) };
      const becameAsync = isAsync(node) && !isAsync(was) && !givesPromise(was) && !/\byield\b/.test(node.text);
      const overloads = nodes.filter((one) => one !== node).map(parametersOf);
      if (parameters || becameAsync) changes.push({ source, node, parameters, becameAsync, overloads });
    }
  }
  return changes;
}

/** Those of one name, in one class or function, are overloads. */
function functionsOf({ nodes }: Source): Map<string, Node[]> {
  const functions = new Map<string, Node[]>();
  for (const node of nodes.filter((one) => isFunction(one) || bodiless.test(one.type))) {
    if (!titleOf(node) && node.parent?.type !== 'export_statement') continue;
    const key = [titleOf(scopeOf(node)), classOf(node), titleOf(node)].join('.');
    functions.set(key, [...(functions.get(key) ?? []), node]);
  }
  return functions;
}

function listOf(node: Node): string {
  return (child(node, 'parameters') ?? child(node, 'parameter'))?.text.replace(/\s|,(?=\s*\))/g, '') ?? '';
}

function headOf(node: Node): string {
  return `${isAsync(node)} ${listOf(node)}`;
}

function givesPromise(node: Node): boolean {
  return /^:\s*Promise</.test(child(node, 'return_type')?.text ?? '') || /\bPromise[.(]|\.then\(/.test(node.text);
}

async function slotsOf(node: Node, source: Source, homes: Homes): Promise<Slot[]> {
  const slots: Slot[] = [];
  for (const parameter of parametersOf(node))
    slots.push({ ...parameter, bundle: await bundleOf(parameter, source, homes) });
  return slots;
}
