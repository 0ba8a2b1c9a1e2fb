import { insertion } from '../../../../patch/splices.js';
import type { Mend } from '../mend.js';
import { callsIn, distanceOf, mendOf, type Scene } from './scene.js';
import { signaturesOf, type Signature } from './signatures.js';
import { named, type Name, type Source } from './source.js';
import { child, isCall, lastWord, type Node } from './tree.js';

const lacksNew =
  /(?<=[Cc]onstructor )[\w$]+(?= (cannot be invoked without|requires) 'new')|(?<='typeof )[\w$]+(?=' is not callable)/;
/** How a failure shows a function where its value was expected. */
const uncalled =
  /(method|function)(-wrapper)?'|<(bound method|built-in |function )|\[(Async)?Function|\[native code\]|type func\(|type '\(.*\) =>/;
const notCallable = /is not (callable|a function)|cannot call /;
/** Methods of the built-in types that take no argument. */
const bare =
  /^([lr]?strip|split|splitlines|lower|upper|items|keys|values|entries|copy|pop|shift|read|is(digit|alpha|space|upper|lower)|trim\w*|to(Lower|Upper)Case|toString|getTime|now|total_seconds)$/;

export async function addNew(scene: Scene): Promise<Mend[]> {
  const title = lacksNew.exec(scene.said)?.[0];
  return (title ? callsIn(scene) : [])
    .filter(({ call, callee }) => lastWord(callee.text) === title && call.type !== 'new_expression')
    .map(({ source, call, distance }) =>
      mendOf(source, call, [insertion(call.start, 'new ')], `\`${title}\` is called without \`new\``, 1 + distance),
    );
}

/** A property that is called as if it were a method. */
export async function dropBrackets(scene: Scene): Promise<Mend[]> {
  const mends: Mend[] = [];
  for (const { source, call, callee, distance } of notCallable.test(scene.said) ? callsIn(scene) : []) {
    const word = lastWord(callee.text);
    if (distance > 0.3 || child(call, 'arguments')?.children.length !== 0 || word === callee.text) continue;
    if (source.family === 'javascript' && !scene.complaints.some(({ name }) => name === word)) continue;
    const signatures = await signaturesOf(scene.project, source, callee);
    const isValue = isAttribute(source, word) || signatures.some(isGetter);
    const splices = [{ start: callee.end, end: call.end, text: '' }];
    if (isValue || signatures.length === 0)
      mends.push(
        mendOf(source, call, splices, `\`${word}\` is called but is no function`, (isValue ? 1.1 : 2.4) + distance),
      );
  }
  return mends;
}

/** A function that takes nothing, and is named where its value is meant. */
export async function addBrackets(scene: Scene): Promise<Mend[]> {
  const mends: Mend[] = [];
  const isSaid = uncalled.test(scene.said);
  if (!isSaid && /go|rust/.test(scene.project.family)) return [];
  for (const name of scene.sources.flatMap(({ names }) => names)) {
    const { source, node, text, role, binds, owner } = name;
    const whole = owner ? node.parent : node;
    if (!whole || binds || (role !== 'variable' && !owner) || !/^(property_|field_)?identifier$/.test(node.type))
      continue;
    const use = useOf(whole);
    const distance = use === 'value' || (use === 'handed' && isSaid) ? distanceOf(scene, source, node) : Infinity;
    if (distance > (isSaid ? 1 : 0.3) || !(await takesNothing(scene, name, whole))) continue;
    const cost = (isSaid ? 1.2 : 2.2) + distance + (use === 'handed' ? 0.3 : 0);
    mends.push(mendOf(source, node, [insertion(node.end, '()')], `\`${text}\` is named but not called`, cost));
  }
  return mends;
}

/** A function may be `handed` on as it is. As a `value` it is computed with or tested, which is seldom meant. */
function useOf({ parent, field, children, text }: Node): 'value' | 'handed' | undefined {
  if (!parent || isCall(parent) || /^(decorator|export_\w+|type|token_tree)$/.test(parent.type)) return undefined;
  const isComputed =
    /binary|comparison|boolean|unary|not_operator|interpolation|substitution|^(expression|if|while|for)_statement$/;
  if (isComputed.test(parent.type) || parent.field === 'condition') return 'value';
  if (
    field === 'left' ||
    (field === 'object' && parent.field === 'left') ||
    child(parent, 'left')?.text.endsWith(`.${text}`)
  )
    return undefined;
  return children.length > 0 && parent.type === 'return_statement' ? 'value' : 'handed';
}

async function takesNothing({ project }: Scene, { source, text, owner }: Name, whole: Node): Promise<boolean> {
  const signatures = await signaturesOf(project, source, whole);
  if (signatures.length === 0) return owner !== undefined && bare.test(text) && !isAttribute(source, text);
  return signatures.some(
    (one) => !isGetter(one) && one.title === text && one.parameters.every(({ isOptional }) => isOptional),
  );
}

function isAttribute(source: Source, text: string): boolean {
  return named(source, text).some(
    ({ role, binds, node }) => role === 'member' && binds && !child(node.parent, 'parameters'),
  );
}

function isGetter({ node }: Signature): boolean {
  const decorators = node.parent?.children.filter(({ type }) => type === 'decorator') ?? [];
  return /^(static\s+)?[gs]et\s+[\w#]/.test(node.text) || decorators.some(({ text }) => /property|setter/.test(text));
}
