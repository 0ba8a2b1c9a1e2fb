import assert from 'node:assert/strict';
import { addImport } from '../../src/patch/imports.js';

describe('adding an import', () => {
  const cases = [
    ['a.py', 'import math', 'from math import floor', 'both'],
    ['a.py', 'from math import floor', 'import math', 'both'],
    ['a.py', 'import numpy as np', 'import numpy', 'both'],
    ['a.py', 'from math import floor', 'from math import floor, ceil', 'new'],
    ['a.py', 'from math import ceil, floor', 'from math import floor', 'old'],
    ['a.js', "const path = require('path');", "const { join } = require('path');", 'both'],
    ['a.js', "const { join } = require('path');", "const { join, sep } = require('path');", 'new'],
    ['a.ts', "import fs from 'fs';", "import { readFileSync } from 'fs';", 'both'],
    ['a.ts', "import './setup';", "import './setup';", 'old'],
    ['a.rs', 'use std::fmt;', 'use std::fmt::Write;', 'both'],
    ['a.rs', 'use std::io::{self, Read};', 'use std::io::{self, Read, Write};', 'new'],
    ['a.rs', 'use std::io;', 'use std::io::{self};', 'old'],
    ['a.py', 'from shop.rates import rate', 'from rates import rate', 'old'],
    ['a.rs', '//! Fees.\n#![deny(missing_docs)]', 'use std::fmt;', 'both'],
  ];
  for (const [file, old, added, kept] of cases) {
    it(`keeps ${kept} of ${JSON.stringify(old)} and "${added}"`, async () => {
      const expected = { both: `${old}\n${added}\n`, old: `${old}\n`, new: `${added}\n` }[kept];
      assert.equal(await addImport(file, `${old}\n`, added), expected);
    });
  }
});
