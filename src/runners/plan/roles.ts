import { readText } from '../folder.js';
import { runners } from '../ecosystems.js';
import { programName } from '../shell.js';
import type { PlannedStep, Role, Step } from '../test-plan.js';
import { unwrap } from './wrappers.js';

export function assignRoles(steps: readonly Step[], root: string): PlannedStep[] {
  const planned = steps.map((step): PlannedStep => {
    const words = step.words && unwrap(step.words).words;
    const [, file = '', ...rest] = words ?? [];
    const script = /\.(py|[cm]?[jt]s)$/.test(file) && rest.length === 0 ? readText(root, step.cwd, file) : '';
    const runner = words && runners.find((one) => one.recognises(words, script))?.name;
    return { ...step, runner, role: runner ? 'test' : roleOf(step) };
  });
  if (planned.some((step) => step.role === 'test')) return planned;
  // Something here is the test. If all steps look like checks, the checks are.
  const last = planned.findLast((step) => step.role === 'build');
  return planned.map((step) => (!last || step === last ? { ...step, role: 'test' } : step));
}

/** Every chore but a coverage report, which reads only what the tests left. */
export function needsNetwork(step: PlannedStep): boolean {
  return step.role === 'chore' && (upload.test(step.text) || !/\b(nyc|c8) (report|check-coverage)\b/.test(step.text));
}

const upload = /\|\s*(npx )?(\S*\/)?(codecov|coveralls)\b[^;&|]*$/;
const checkers =
  /^(eslint|oxlint|tslint|jshint|jscs|standard|semistandard|ts-standard|xo|biome|prettier|dprint|stylelint|markdownlint(-cli2?)?|remark|cspell|tsd|dtslint|tstyche|attw|publint|knip|depcheck|flow|ruff|flake8|pylint|mypy|pyright|black|isort|golangci-lint|staticcheck)$/;
const chores =
  /^((npm|pnpm|yarn)( npm)? (audit|outdated|ci|install|i)|snyk|nsp|audit-ci|better-npm-audit|pip-audit|cargo audit|govulncheck|codecov|coveralls|(nyc|c8) (report|check-coverage))( |$)/;
const tidying =
  /^(rm|rimraf|del|del-cli|mkdir|mkdirp|cp|cpy|copyfiles|mv|shx|echo|tsc|babel|rollup|webpack|esbuild|tsup|swc|vite)$/;

/** The role of a step that starts no runner that we know. */
export function roleOf(step: Step): Role {
  const words = step.words && unwrap(step.words).words;
  const all = (words ?? step.text.trim().split(/\s+/)).filter((word, index) => index > 0 || word !== 'npx');
  const program = programName(all[0]);
  const line = [program, ...all.slice(1)].join(' ');
  const script = step.script?.name ?? '';
  const single = words !== undefined || !/[;&|]/.test(step.text);
  if (upload.test(step.text) && /^(cat|nyc report|c8 report) [^;&]*$/.test(line)) return 'chore';
  if (single && (chores.test(line) || /(^|[:_-])audit/.test(script))) return 'chore';
  if (single && (checkers.test(program) || /^(vue-)?tsc .*--noEmit|^go vet|^cargo (clippy|fmt)/.test(line)))
    return 'check';
  if (/(^|[:_-])(\w*lint\w*|format|fmt|prettier|type-?check|check[:-]types?|test[:-]typ\w+)($|[:_-])/.test(script))
    return 'check';
  if (single && tidying.test(program)) return 'build';
  const namedAsTest =
    /^test|^(unit|spec)/.test(script) && !/build|compile|setup|prepare|clean|generate/.test(`${script} ${line}`);
  return namedAsTest && /test|spec|\b(ava|tape?|uvu|jasmine|karma)\b/.test(line) ? 'test' : 'build';
}
