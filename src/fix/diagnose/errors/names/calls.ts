import { insertion } from '../../../../patch/splices.js';
import type { Mend } from '../mend.js';
import { callsIn, distanceOf, mendOf, type Scene } from './scene.js';
import { signaturesOf, type Signature } from './signatures.js';
import type { Name, Source } from './source.js';
import { child, isCall, lastWord } from './tree.js';

const lacksNew =
  /(?:Class constructor|Constructor) ([\w$]+) (?:cannot be invoked without|requires) 'new'|'typeof ([\w$]+)' is not callable/;
/** How a failure shows a function where its value was expected. */
const uncalled =
  /\b(method|function|builtin_function_or_method)(-wrapper)?'|<(bound|built-in) (method|function)|<function |\[(Async)?Function|\[native code\]|\(value of type func\(|type '\(.*\) =>/;
const notCallable = /object is not callable|is not a function|cannot call (non-function )?|is not callable/;
/** Methods of the built-in types that take no argument. */
const bare =
  /^([lr]?strip|split|splitlines|lower|upper|items|keys|values|entries|copy|pop|shift|read|is(digit|alpha|space|upper|lower)|trim\w*|to(Lower|Upper)Case|toString|getTime|now|total_seconds)$/;

/** A call that lacks its `()` or its `new`, or has a `()` too many. */
export async function mendCalls(scene: Scene): Promise<Mend[]> {
  const mends: Mend[] = [];
  const [, first, second] = lacksNew.exec(scene.said) ?? [];
  const [isUncalled, isOvercalled] = [uncalled.test(scene.said), notCallable.test(scene.said)];
  for (const source of scene.sources) {
    for (const { call, callee, distance } of callsIn(scene, source)) {
      const word = lastWord(callee.text);
      if (word === (first ?? second) && call.type !== 'new_expression')
        mends.push(
          mendOf(source, call, [insertion(call.start, 'new ')], `\`${word}\` is called without \`new\``, 1 + distance),
        );
      if (
        !isOvercalled ||
        distance > 0.5 ||
        child(call, 'arguments')?.children.length !== 0 ||
        callee.children.length === 0
      )
        continue;
      const isValue =
        source.spelt.get(word)?.some(({ role, binds, owner }) => role === 'member' && binds && owner) ||
        (await signaturesOf(scene.project, source, callee)).some(isGetter);
      const isNamed = scene.complaints.some(({ name }) => name === word);
      if (isValue || isNamed || source.family === 'python')
        mends.push(
          mendOf(
            source,
            call,
            [{ start: callee.end, end: call.end, text: '' }],
            `\`${word}\` is called but is no function`,
            (isValue ? 1.1 : 2.4) + distance,
          ),
        );
    }
    for (const name of source.names.filter(isTakenAsValue)) {
      const distance = distanceOf(scene, source, name.node);
      if (distance > (isUncalled ? 1 : 0.3) || !(await takesNothing(scene, source, name))) continue;
      const isPassed = /^argument/.test((name.owner ? name.node.parent : name.node)?.parent?.type ?? '');
      if (isUncalled || !isPassed)
        mends.push(
          mendOf(
            source,
            name.node,
            [insertion(name.node.end, '()')],
            `\`${name.text}\` is named but not called`,
            (isUncalled ? 1.2 : 2.2) + distance + Number(isPassed),
          ),
        );
    }
  }
  return mends;
}

function isTakenAsValue({ role, binds, owner, node }: Name): boolean {
  const whole = owner ? node.parent : node;
  if (!whole?.parent || binds || (role !== 'variable' && !owner) || !/^(property_|field_)?identifier$/.test(node.type))
    return false;
  const isCallee = isCall(whole.parent) && whole.field !== 'arguments';
  return (
    (!isCallee &&
      !/^(decorator|keyword_argument|pair|export_\w+|type|token_tree)$/.test(whole.parent.type) &&
      whole.field !== 'left') ||
    (!isCallee && /binary|comparison|boolean/.test(whole.parent.type))
  );
}

async function takesNothing({ project }: Scene, source: Source, name: Name): Promise<boolean> {
  const isCalledSomewhere = [...project.texts.values()].some((text) => text.includes(`${name.text}(`));
  const isBare = name.owner !== undefined && bare.test(name.text);
  const signatures = isCalledSomewhere
    ? await signaturesOf(project, source, name.owner ? name.node.parent : name.node)
    : [];
  if (signatures.length === 0)
    return isBare && !source.spelt.get(name.text)?.some(({ binds, role }) => binds && role === 'member');
  return signatures.some(
    (one) =>
      !isGetter(one) &&
      !/^[A-Z]/.test(source.family === 'go' ? '' : name.text) &&
      one.parameters.every(({ isOptional }) => isOptional),
  );
}

function isGetter({ node }: Signature): boolean {
  return (
    /^(static\s+)?[gs]et\s+[\w#]/.test(node.text) ||
    (node.parent?.children ?? []).some(({ type, text }) => type === 'decorator' && /property|setter/.test(text))
  );
}
