import { ecosystems } from '../ecosystems.js';
import { readText, upwards } from '../folder.js';
import type { TestPlan } from '../test-plan.js';
import type { RunProblem } from '../test-run.js';

interface Site {
  plan: TestPlan;
  root: string;
  /** Whether the error came before any test, which therefore cannot have been meant to set anything up. */
  isAtStart: boolean;
  /** Root-relative, where the error is a test's. */
  testFile?: string;
}

const variable = '[\'"`]?([A-Z][A-Z\\d]*(?:_[A-Z\\d]+)+)[\'"`]?';
/** As projects and their libraries word it. The quoted source of a `throw` has no colon before it. */
const unsetVariable = new RegExp(
  `(?:Error|Exception|Configured|panic): .*?(?:${variable}(?: env(?:ironment)?(?: var(?:iable)?)?)? (?:is (?:not set|not defined in)|must be set)|` +
    `${variable} env(?:ironment)? var(?:iable)? (?:is )?(?:required|missing|not)|` +
    `(?:[Mm]issing|[Rr]equired) env(?:ironment)? var(?:iable)?:? ${variable})`,
);
const exampleFiles = ['.env.example', '.env.sample', '.env.template', '.env.dist'];

/** The clients of PostgreSQL and MySQL by their words, and any client by those servers' ports, MongoDB's and Redis's. */
const noDatabaseServer =
  /could not connect to server|connection to server (?:at|on socket) .* failed|Can't connect to (?:local )?(?:MySQL )?server|Can't reach database server|(?:ECONNREFUSED|dial tcp|Connection to|connecting to) \S*:(?:5432|3306|27017|6379)\b(?:.*refused)?/;
const noDatabase = /database "[\w-]+" does not exist|Unknown database '[\w-]+'/;

/** What a failure shows that the user has to install or configure, other than a package that is not there at all. */
export function missingSetup(text: string, site: Site): RunProblem | undefined {
  const ofEcosystem = ecosystems.map(({ faults }) => faults?.needsSetup?.(text, site.plan, site.root)).find(Boolean);
  const advice = ofEcosystem ?? variableAdvice(text, site) ?? databaseAdvice(text, site);
  return advice ? { kind: 'needs-setup', message: `Setup needed: ${advice}, then try again.` } : undefined;
}

function variableAdvice(text: string, { plan, root, isAtStart }: Site): string | undefined {
  const patterns = [...ecosystems.flatMap(({ faults }) => faults?.unsetVariable ?? []), unsetVariable];
  const name = patterns.flatMap((pattern) => pattern.exec(text)?.slice(1) ?? []).find(Boolean);
  if (!name) return undefined;
  const examples = upwards(plan.cwd).flatMap((folder) => exampleFiles.map((file) => readText(root, folder, file)));
  const isDocumented = examples.some((example) => new RegExp(`^(export )?${name}=`, 'm').test(example));
  if (!isAtStart && !isDocumented) return undefined;
  return `The environment variable ${name} is not set. Set it, or give it under "testEnv" in .closed-loop.json`;
}

function databaseAdvice(text: string, { root, testFile }: Site): string | undefined {
  // A test that holds the words makes the error up, to see it handled.
  if (testFile && noDatabaseServer.test(readText(root, testFile))) return undefined;
  const absent = noDatabase.exec(text)?.[0];
  if (absent) return `The tests lack their database (${absent}). Create it`;
  const complaint = noDatabaseServer.exec(text)?.[0];
  return complaint && `The tests cannot reach their database (${complaint}). Start it, or correct its address`;
}
