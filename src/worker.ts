import { serveJob } from './editor/worker/serve.js';

serveJob();
