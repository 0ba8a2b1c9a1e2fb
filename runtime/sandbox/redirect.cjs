// A linked package can require a package of the monorepo that it does not declare, as a plugin loader does.
// Node would find it from the package's real place, in the workspace. This sends it to the copy.
const Module = require('node:module');
const path = require('node:path');

const { CLOSED_LOOP_WORKSPACE: workspace, CLOSED_LOOP_COPY: copy } = process.env;
const resolve = Module._resolveFilename;

if (workspace && copy) {
  Module._resolveFilename = function (...request) {
    const file = resolve.apply(this, request);
    if (!file.startsWith(workspace + path.sep)) return file;
    const relative = file.slice(workspace.length);
    return relative.split(path.sep).includes('node_modules') ? file : copy + relative;
  };
}
