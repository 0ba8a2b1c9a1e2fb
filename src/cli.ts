#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { version } from '../package.json';
import { defaults } from './fix/defaults.js';
import { seconds, services, commaList, text, texts, wholeNumber } from './terminal/arguments.js';
import { runToExit } from './terminal/exit.js';
import { tell } from './terminal/text.js';
import { UserError } from './workspace/user-error.js';

const testCommand = ['--test-command <command>', 'run this, not the configured or detected command', text] as const;
const testTimeout = ['--test-timeout <seconds>', 'the limit on one run of the tests', seconds] as const;
const host = ['--host <url>', "the model server's address (default: OLLAMA_HOST, else any found here)", text] as const;
const model = ['--model <name>', 'an installed model (default: the best one for code)', text] as const;
const json = ['--json', 'print the result as JSON, errors too'] as const;

const args = process.argv.slice(2);
// The proposers load much of the loop, which no other command should pay for.
const proposerNames = args.includes('fix') ? (await import('./fix/propose/proposers.js')).proposerNames : [];
let exitCode = 0;

const program = new Command('closed-loop')
  .description('Repairs failing tests with a local model, and checks that a work session closed its loop.')
  .version(version)
  .exitOverride()
  .configureOutput({ outputError: () => undefined })
  .addHelpText('after', '\nExit codes: 0 for yes, 2 for an error, 1 for every other ending.');

// The next start takes back an Apply that was killed. A hook is no start of the user's.
program.hook('preAction', async (_, command) => {
  if (command.name() === 'hook') return;
  const { recoverApplies } = await import('./patch/apply.js');
  for (const message of await recoverApplies(process.cwd())) tell(`closed-loop: ${message}`);
});

// Each action imports its own code, so that a command pays for no other's.
program
  .command('fix')
  .summary('find a patch that turns the failing tests green')
  .description(
    'Find a patch that turns the failing tests green, and prove it in a temp copy. On a terminal, show it and ask. Otherwise change nothing, and print it for "git apply".',
  )
  .option(...testCommand)
  .option('--test <id>', 'a test to fix: its id, name, file or file:line; repeatable (default: all red)', texts)
  .option('--file <path>', 'a source file or folder to suspect first; repeatable', texts)
  .option('--hint <text>', 'what you know about the fault, for the model')
  .option(...host)
  .option(...model)
  .option('--proposers <list>', `which of ${proposerNames.join(',')} to use (default: all)`, commaList)
  .option('--max-calls <n>', `the limit on requests for text (default: ${defaults.maxCalls})`, wholeNumber)
  .option(
    '--time-limit <seconds>',
    `the limit on the whole command (default: ${defaults.timeLimitMs / 1000}, on the search alone)`,
    seconds,
  )
  .option(...testTimeout)
  .option('--seed <n>', `for the model's sampling (default: ${defaults.seed})`, wholeNumber)
  .option('--intended', 'your change is meant: update the tests and snapshots, and leave the source alone')
  .option('--allow-test-edits', 'let a patch change tests')
  .option('--allow-risky-calls', 'run patches that add process, network or file-deleting calls')
  .option('--review', 'ask the model for a second opinion on the patch; it is only advice')
  .option('--verbose', 'show prompts, replies and test output on stderr')
  .option(...json)
  .action(async (flags) => {
    exitCode = await (await import('./terminal/fix.js')).fixCommand(flags);
  });

program
  .command('diagnose')
  .summary('say what broke: the error, and the change that caused it')
  .description(
    'Run the tests in a temp copy, and say what broke: the error and its line, and the change or commit that caused it. It needs no model, and changes nothing.',
  )
  .option(...testCommand)
  .option('--test <id>', 'a test to diagnose: its id, name, file or file:line; repeatable (default: all red)', texts)
  .option('--time-limit <seconds>', 'the limit on the whole command', seconds)
  .option(...testTimeout)
  .option('--verbose', 'show test output on stderr')
  .option(...json)
  .action(async (flags) => {
    exitCode = await (await import('./terminal/diagnose.js')).diagnoseCommand(flags);
  });

program
  .command('verify')
  .description('run the tests in a sandbox (a temp copy), and record a receipt')
  .argument('[patch]', 'a unified diff to apply in the copy first, or - for stdin')
  .option(...testCommand)
  .option(...testTimeout)
  .option(...json)
  .action(async (patch, flags) => {
    exitCode = await (await import('./terminal/verify.js')).verifyCommand(patch, flags);
  });

program
  .command('check')
  .description('hold what a journal, a text or commit messages claim against git and recorded test runs')
  .option('--session-id <id>', 'the journal entry to check (default: the newest)', text)
  .option('--claims <file>', 'audit this text, not the journal; - for stdin', text)
  .option('--since <ref>', 'audit the messages of the commits after this one, not the journal', text)
  .option('--minimal', 'check only git and the task files')
  .option('--strict', 'let a warning leave the loop open')
  .option('--handoff', 'write the verdict into the handoff note')
  .option(...json)
  .action(async (flags) => {
    exitCode = await (await import('./terminal/check.js')).checkCommand(flags);
  });

program
  .command('hook')
  .description('run the session check when a coding agent stops')
  .argument('<action>', 'install, remove or run')
  .argument('<agent>', 'claude, vscode, copilot or gptme')
  .option('--no-handoff', 'leave the handoff note alone')
  .option('--unattended', 'send the agent back for any failed check, uncommitted work included')
  .option('--verify', 'run the tests in a sandbox when they are said to pass and no run is recorded')
  .action(async (action, agent, flags) => {
    exitCode = await (await import('./terminal/hook.js')).hookCommand(action, agent, flags);
  });

program
  .command('doctor')
  .description('check git, the server, the model, the test command and the sandbox')
  .option(...testCommand)
  .option(...testTimeout)
  .option(...host)
  .option(...model)
  .option(...json)
  .action(async (flags) => {
    exitCode = await (await import('./terminal/doctor.js')).doctorCommand(flags);
  });

for (const command of program.commands.filter((one) => ['fix', 'diagnose', 'verify', 'doctor'].includes(one.name()))) {
  command
    .optionsGroup('What the tests may reach, with code that nobody has read (default: nothing):')
    .option('--allow-service <port>', 'a service on this machine: its port or its socket; repeatable', services)
    .option('--allow-network', 'the whole network')
    .option('--allow-folder <path>', 'a real folder, to write in; repeatable', texts)
    .option('--allow-read <path>', 'an ignored file with credentials, or a part of your home; repeatable', texts)
    .option('--allow-unconfined', 'everything, for code that this system cannot confine');
}

await runToExit(args, async () => {
  try {
    await program.parseAsync(args, { from: 'user' });
    return exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return 0;
    throw usageError(error);
  }
});

function usageError({ code, message }: CommanderError): UserError {
  const command = program.commands.find((candidate) => candidate.name() === args[0]);
  const cause = code === 'commander.help' ? 'Name one of the commands' : message.replace(/^error: /, '');
  const sentence = cause.replace(/^./, (letter) => letter.toUpperCase()).replace(/\n\((.*)\)$/, '. $1');
  const help = `closed-loop ${command ? `${command.name()} ` : ''}--help`;
  return new UserError(`${sentence}${/[.?]$/.test(sentence) ? '' : '.'} See "${help}".`, 'usage');
}
