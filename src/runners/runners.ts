import { cargoTest } from './cargo-test.js';
import { goTest } from './go-test.js';
import { jest } from './jest.js';
import { mocha } from './mocha.js';
import { nodeTest } from './node-test.js';
import { pytest } from './pytest.js';
import type { Runner } from './runner.js';
import { unittest } from './unittest.js';
import { vitest } from './vitest.js';

/** Within a language, the first that detects its tests in a folder is chosen. */
export const runners: readonly Runner[] = [pytest, unittest, vitest, jest, mocha, nodeTest, goTest, cargoTest];
