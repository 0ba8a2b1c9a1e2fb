import { cargoTest } from './rust/cargo-test.js';
import { goTest } from './go/go-test.js';
import { jest } from './node/jest.js';
import { mocha } from './node/mocha.js';
import { nodeTest } from './node/node-test.js';
import { pytest } from './python/pytest.js';
import type { Runner } from './runner.js';
import { unittest } from './python/unittest.js';
import { vitest } from './node/vitest.js';

/** Within a language, the first that detects its tests in a folder is chosen. */
export const runners: readonly Runner[] = [pytest, unittest, vitest, jest, mocha, nodeTest, goTest, cargoTest];
