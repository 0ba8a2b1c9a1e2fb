import { nodeTest } from './node-test.js';
import { pytest } from './pytest.js';
import type { Runner } from './runner.js';
import { unittest } from './unittest.js';

/** Within a language, the first that detects its tests in a folder is chosen. */
export const runners: readonly Runner[] = [pytest, unittest, nodeTest];
