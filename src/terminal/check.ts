import path from 'node:path';
import type { Text } from '../session/accounts/text.js';
import type { AuditOptions } from '../session/audit.js';
import { openProject, type Project } from '../session/project.js';
import { limits } from '../session/records.js';
import type { Report } from '../session/report.js';
import { formatReport } from '../session/report-text.js';
import { decodeDocument } from '../workspace/decode.js';
import { realPathOf, within } from '../workspace/paths.js';
import { UserError } from '../workspace/user-error.js';
import { readFileOrStdin } from './input.js';
import { inert, jsonLine, tell } from './text.js';

interface CheckFlags extends AuditOptions {
  claims?: string;
  since?: string;
  handoff?: boolean;
  json?: boolean;
}

export async function checkCommand(flags: CheckFlags): Promise<number> {
  const project = await openProject(process.cwd());
  const report = await reportOn(project, flags);
  for (const warning of report.warnings) tell(`closed-loop: warning: ${warning}`);
  if (flags.handoff) {
    await (await import('../session/handoff.js')).writeHandoff(project, report);
    tell(`The verdict is in ${project.layout.handoff}.`);
  }
  process.stdout.write(flags.json ? jsonLine(report) : inert(formatReport(report)));
  return report.closed ? 0 : 1;
}

// git is at work by now, so loading the checks costs no time of its own.
async function reportOn(project: Project, flags: CheckFlags): Promise<Report> {
  const { claims, since, strict } = flags;
  if (claims === undefined && since === undefined)
    return (await (await import('../session/audit.js')).audit(project, flags)).report;
  if (flags.minimal || flags.sessionId !== undefined)
    throw new UserError('--claims and --since read no journal. Leave out --minimal and --session-id.', 'usage');
  const text = claims === undefined ? undefined : await readText(project, claims);
  return (await import('../session/audit-claims.js')).auditClaims(project, { text, since, strict });
}

async function readText({ root }: Project, given: string): Promise<Text> {
  const name = given === '-' ? 'stdin' : given;
  const bytes = await readFileOrStdin(given, limits.journalBytes, 'The text', 'unreadable');
  const content = decodeDocument(bytes, (problem) => new UserError(`${name} ${problem}`, 'unreadable'));
  const file = given === '-' ? undefined : within(root, realPathOf(path.resolve(given)));
  return { name, content: content.replace(/\r\n?/g, '\n'), voice: 'description', file };
}
