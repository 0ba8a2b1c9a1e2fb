// npm runs this after `npm install`, before `npm pack`, and in its own clone when it installs from a git URL.
// With --global that clone has no packages yet.
import { buildProject } from './lab/project.mjs';
import { runScript } from './lab/report.mjs';

await runScript(buildProject);
