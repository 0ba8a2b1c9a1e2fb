import path from 'node:path';
import * as z from 'zod/mini';
import { checkNames, fieldNames } from './config-names.js';

const text = z.string('must be text in quotes').check(z.regex(/\S/, 'must not be empty'));
const texts = z.array(text, 'must be a list, such as ["a", "b"]');
const outsideWorkingTree = /^(\/|[a-z]:|\.\.(\/|$)|\.$|\.git(\/|$))/i;
const place = z.pipe(
  text.check(
    z.refine((name) => !outsideWorkingTree.test(tidy(name)), 'must be a path inside the repository'),
    z.refine((name) => !name.includes('*'), 'must name a folder or a file, without wildcards'),
  ),
  z.transform(tidy),
);
const places = z.pipe(
  z.union([place, z.array(place)], 'must be a path inside the repository, or a list of them'),
  z.transform((value) => [value].flat()),
);
const amount = z.int('must be a whole number').check(z.minimum(1, 'must be 1 or more'));
const anObject = 'must be an object in braces';

/** The source of schemas/closed-loop.schema.json. */
export const configSchema = object({
  $schema: option(z.string(), 'The address of this schema.'),
  testCommand: option(text, 'The shell command that runs the tests, from the root of the repository.'),
  testEnv: option(
    z.record(z.string(), z.string('must be text in quotes'), anObject),
    'Environment variables for the test command.',
  ),
  testReport: option(
    object({
      format: z.enum(['junit', 'tap'], 'must be "junit" or "tap"'),
      path: option(text, 'The report that the command writes. Without it, TAP is read from the output.'),
    }).check(z.refine((report) => report.format === 'tap' || !!report.path, 'needs a "path" for a JUnit report')),
    'Where an unknown test runner reports each test.',
  ),
  copyIgnored: option(texts, 'Git-ignored paths that the tests need in the sandbox.'),
  bounds: option(
    each(['memoryMb', 'processes', 'diskMb'], amount),
    'What the tests may take with a patch. Each default follows from what they take without one.',
  ),
  protectedPaths: option(texts, 'Globs that a fix may not edit.'),
  journal: option(places, 'The folder of journal entries, or a file that holds many. An empty list means no journal.'),
  tasks: option(places, 'The folder of task files. An empty list means no tasks.'),
  handoff: option(place, 'The Markdown file that takes the verdict. The default is HANDOFF.md.'),
  checks: option(each(checkNames, z.boolean('must be true or false')), 'Set a check to false to switch it off.'),
  form: option(
    z.enum(['habits', 'reference'], 'must be "habits" or "reference"'),
    'Which fields an entry needs: those that the journal habitually has, which is the default, or all of the reference form.',
  ),
  headings: option(each(fieldNames, texts), 'More headings under which a journal entry may give each field.'),
});

function option<Type extends z.ZodMiniType>(type: Type, description: string): z.ZodMiniOptional<Type> {
  return z.optional(type).check(z.describe(description));
}

function object<Shape extends z.core.$ZodShape>(shape: Shape): z.ZodMiniObject<Shape, z.core.$strict> {
  const known = Object.keys(shape).filter((key) => key !== '$schema');
  const unknownKey = `is not a known key. Use one of: ${known.join(', ')}`;
  return z.strictObject(shape, { error: ({ code }) => (code === 'unrecognized_keys' ? unknownKey : anObject) });
}

function each<Key extends string, Type extends z.ZodMiniType>(
  keys: readonly Key[],
  type: Type,
): z.ZodMiniObject<Record<Key, z.ZodMiniOptional<Type>>, z.core.$strict> {
  return object(Object.fromEntries(keys.map((key) => [key, z.optional(type)])) as Record<Key, z.ZodMiniOptional<Type>>);
}

function tidy(name: string): string {
  return path.posix.normalize(name.trim().replaceAll('\\', '/')).replace(/(.)\/$/, '$1');
}
