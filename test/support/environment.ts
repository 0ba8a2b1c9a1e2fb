// Every suite loads this file first. The tests start Node and Python thousands of times, so each start must be cheap.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { findProgram } from '../../scripts/lab/programs.mjs';

/** What an install from a registry needs on top of this process's environment. */
export const registryTrust = { NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS };

// Node reads these certificates at every start, which doubles its cost. No test leaves the machine, but to install.
delete process.env.NODE_EXTRA_CA_CERTS;

// A version manager's shim takes longer to choose a Python than Python takes to start.
if (findProgram('python3')?.split(path.sep).includes('shims')) {
  const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' });
  process.env.PATH = [path.dirname(python), process.env.PATH].join(path.delimiter);
}

// Port 0 can have no server, so a test that names no host never looks at the developer's own.
process.env.CLOSED_LOOP_PORTS = '0';
