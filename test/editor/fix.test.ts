// Each test file opens an editor of its own, so these suites share one file.
import './applying.js';
import './manifest.js';
import './running.js';
import './second-opinion.js';
import './undoing.js';
import './wording.js';
