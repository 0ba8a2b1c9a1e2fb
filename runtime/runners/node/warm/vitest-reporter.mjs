import { createRequire } from 'node:module';

// vitest would compile an imported copy of this module, apart from the one that the preload holds.
export default createRequire(import.meta.url)('./vitest.cjs').Rerunner;
