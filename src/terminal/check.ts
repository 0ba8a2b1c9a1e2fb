import type { AuditOptions } from '../session/audit.js';
import { openProject } from '../session/project.js';
import { formatReport } from '../session/report-text.js';
import { inert, jsonLine, tell } from './text.js';

export async function checkCommand(flags: AuditOptions & { handoff?: boolean; json?: boolean }): Promise<number> {
  const project = await openProject(process.cwd());
  // git is at work by now, so loading the checks costs no time of its own.
  const { audit } = await import('../session/audit.js');
  const { report } = await audit(project, flags);
  for (const warning of report.warnings) tell(`closed-loop: warning: ${warning}`);
  if (flags.handoff) {
    await (await import('../session/handoff.js')).writeHandoff(project, report);
    tell(`The verdict is in ${project.layout.handoff}.`);
  }
  process.stdout.write(flags.json ? jsonLine(report) : inert(formatReport(report)));
  return report.closed ? 0 : 1;
}
