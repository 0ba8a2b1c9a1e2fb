import { serveJob } from './worker/serve.js';

serveJob();
