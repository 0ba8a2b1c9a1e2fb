import path from 'node:path';
import { readText, type ProjectFiles } from '../folder.js';
import { joinWords, parseSteps } from '../shell.js';
import type { Step } from '../test-plan.js';

interface Rule {
  prerequisites: string[];
  recipe: string[];
}

/** Only the text is read, as even `make -n` runs a Makefile's code. */
interface Makefile {
  rules: Map<string, Rule>;
  /** One with no value is set in a way that only make can work out. */
  variables: Map<string, string | undefined>;
  exported: string[];
  /** Whether each recipe runs just as it is written, line by line. */
  isPlain: boolean;
}

/** In the order in which make looks for them. */
const makefiles = ['GNUmakefile', 'makefile', 'Makefile'];
const assignment = /^(export +)?([\w.-]+) *([:+?!]*)= *(.*)/;
/** A line with `=` after its colon sets a variable, unless a recipe or a comment holds it. */
const ruleHead = /^([^\t:=#][^:=#]*)::?(?![^;#]*=)([^;#]*)(?:;(.*))?/;
const reference = /\$(?:\(shell ((?:[^()]|\([^()]*\))*)\)|\(([^()]*)\)|\{([^{}]*)\}|(.))/g;
/** Deeper than any real Makefile nests its targets or its variables. It ends one that names itself. */
const deepest = 8;

/** The command for the test target of a root-relative folder's Makefile. */
export function makeTestCommand(project: ProjectFiles, folder: string): string | undefined {
  const { rules } = readMakefile(project, folder);
  const target = ['test', 'tests', 'check'].find((name) => rules.has(name));
  return target && `make ${target}`;
}

/** What a call of make runs, line by line. Nothing, if any of that takes make itself to tell. */
export function recipeSteps(step: Step, project: ProjectFiles): Step[] | undefined {
  const { steps, isWhole } = readableSteps(step, project);
  return isWhole ? steps : undefined;
}

/** The same, without the lines that only make can tell. */
export function readableSteps(step: Step, project: ProjectFiles): { steps: Step[]; isWhole: boolean } {
  const [program, ...targets] = step.words?.filter((word) => !/^(-s|--silent|--no-print-directory)$/.test(word)) ?? [];
  if (program !== 'make' || targets.length === 0) return { steps: [], isWhole: false };
  const makefile = readMakefile(project, step.cwd);
  const lines = linesOf(targets, makefile, new Set(), deepest);
  const env: Step['env'] = {};
  for (const name of makefile.exported) {
    const value = expanded(`$(${name})`, makefile);
    if (value !== undefined && !value.includes('$')) env[name] = value;
  }
  const steps = lines
    .flatMap((line) => (line === undefined ? [] : parseSteps(line, step.cwd)))
    .map((one) => ({ ...one, env: { ...env, ...step.env, ...one.env } }));
  const hasEnv = makefile.exported.every((name) => name in env);
  return { steps, isWhole: makefile.isPlain && hasEnv && !lines.includes(undefined) };
}

/** With a gap for each line that cannot be told. */
function linesOf(targets: string[], makefile: Makefile, done: Set<string>, depth: number): (string | undefined)[] {
  const phony = makefile.rules.get('.PHONY')?.prerequisites ?? [];
  return targets.flatMap((target) => {
    if (done.has(target)) return [];
    done.add(target);
    const rule = makefile.rules.get(target);
    if (depth === 0 || target.includes('$')) return undefined;
    // A file is made only if it is out of date.
    const isFile = !phony.includes(target) && (!rule || !/^[\w-]+$/.test(target) || /venv|modules/.test(target));
    if (isFile && depth < deepest) return joinWords(['make', target]);
    if (!rule) return undefined;
    const before = linesOf(rule.prerequisites, makefile, done, depth - 1);
    const own = rule.recipe.flatMap((written) => {
      const [, marks = '', command] = /^([@+\s-]*)(.*)/.exec(expanded(written, makefile) ?? '-') ?? [];
      // A line with a dash may fail.
      if (marks.includes('-')) return undefined;
      const inner = /^make ([\w -]+)$/.exec(command ?? '')?.[1]?.split(' ');
      if (inner) return linesOf(inner, makefile, new Set(), depth - 1);
      return command && !command.startsWith('#') ? command : [];
    });
    return [...before, ...own];
  });
}

function expanded(text: string, makefile: Makefile, depth = deepest): string | undefined {
  let isKnown = depth > 0;
  const result = text.replace(reference, (_, shell?: string, round?: string, curly?: string, single?: string) => {
    if (single === '$' || !isKnown) return '$';
    const written = shell ?? makefile.variables.get(round ?? curly ?? single ?? '');
    const value = written === undefined ? undefined : expanded(written, makefile, depth - 1);
    isKnown = value !== undefined;
    return shell ? `$(${value})` : (value ?? '');
  });
  return isKnown ? result : undefined;
}

function readMakefile({ root, files }: ProjectFiles, folder: string): Makefile {
  const file = makefiles.map((name) => path.posix.join(folder, name)).find((one) => files.includes(one));
  const text = (file ? readText(root, file) : '').replaceAll('\r\n', '\n').replace(/[ \t]*\\\n\s*/g, ' ');
  const isPlain = !/^(\.ONESHELL|\.EXPORT_ALL_VARIABLES|-?include |export *$|[^\t#=\n]+:[^=;#\n]+=)/m.test(text);
  const makefile: Makefile = { rules: new Map(), variables: new Map([['MAKE', 'make']]), exported: [], isPlain };
  let recipes: string[][] = [];
  let conditions = 0;
  for (const line of text.split('\n')) {
    const [, isExported, name, operator = '', value = ''] = assignment.exec(line) ?? [];
    const [, targets, prerequisites = '', inline] = ruleHead.exec(line) ?? [];
    if (line.startsWith('\t')) {
      for (const recipe of recipes) recipe.push(conditions > 0 ? '$(?)' : line.trim());
    } else if (/^\s*(ifn?(eq|def)|define|endif|endef)\b/.test(line)) {
      conditions += line.trim().startsWith('end') ? -1 : 1;
    } else if (name) {
      const isOnce = conditions === 0 && !makefile.variables.has(name) && !/[+!]/.test(operator);
      const given = operator === '?' ? process.env[name] : undefined;
      makefile.variables.set(name, isOnce ? (given ?? value.replace(/\s*#.*/, '')) : undefined);
      if (isExported) makefile.exported.push(name);
    } else if (line.startsWith('export ')) {
      makefile.exported.push(...wordsIn(line).slice(1));
    } else if (targets) {
      recipes = wordsIn(targets).map((target) => {
        const rule = makefile.rules.get(target) ?? { prerequisites: [], recipe: [] };
        makefile.rules.set(target, rule);
        rule.prerequisites.push(...wordsIn(expanded(prerequisites, makefile) ?? '$(?)').filter((word) => word !== '|'));
        if (inline) rule.recipe.push(inline.trim());
        return rule.recipe;
      });
    }
  }
  return makefile;
}

function wordsIn(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}
