import fs from 'node:fs';
import path from 'node:path';
import { cachePath } from './checkout.mjs';
import { download } from './download.mjs';
import { ensureOllama, hasModel, startOllama } from './ollama.mjs';
import { makeTempFolder, removeFolder, runOrFail } from './programs.mjs';
import { say } from './report.mjs';

export const labModel = 'smollm2-lab:1.7b';

export function isLabModelCached() {
  return manifests().some((file) => file.endsWith(path.join(...labModel.split(':'))));
}

/** Builds the lab model, unless it is there. `host` is an Ollama that keeps its models in the cache. */
export async function ensureLabModel(host) {
  if (await hasModel(host, labModel)) return;
  await downloadWeights();
  say(`Building ${labModel}, which takes a minute or two and 12 GB of disk for that time`);
  await convert(weights, host, [labModel, '--quantize', 'q8_0']);
  removeUnusedBlobs();
}

export function downloadWeights() {
  const size = '3.4 GB, deleted after the build; the model keeps 1.8 GB';
  return downloadModel('HuggingFaceTB/SmolLM2-1.7B-Instruct', weights, size);
}

/** The GGUF file of a model that is too small to fix anything, and quick enough for tests of a protocol. */
export async function ensureSmallModel() {
  const file = cachePath('smollm2-135m-instruct.gguf');
  if (fs.existsSync(file)) return file;
  const folder = cachePath('small-weights');
  await downloadModel('HuggingFaceTB/SmolLM2-135M-Instruct', folder, '270 MB');
  const store = makeTempFolder('models', cachePath());
  const ollama = await startOllama(store);
  await convert(folder, ollama.host, ['small']).finally(ollama.stop);
  const { layers } = JSON.parse(fs.readFileSync(manifests(store)[0], 'utf8'));
  const { digest } = layers.find(({ mediaType }) => mediaType.endsWith('.model'));
  fs.renameSync(path.join(store, 'blobs', digest.replace(':', '-')), file);
  return file;
}

async function downloadModel(source, folder, size) {
  const missing = files.filter((name) => !fs.existsSync(path.join(folder, name)));
  if (missing.length > 0) say(`Downloading ${source} from Hugging Face (${size})`);
  for (const name of missing) {
    await download(`https://huggingface.co/${source}/resolve/main/${name}`, path.join(folder, name));
  }
}

/** Makes a model of the Ollama at `host` from the weights in `folder`, and removes those. */
async function convert(folder, host, args) {
  fs.writeFileSync(path.join(folder, 'Modelfile'), modelfile);
  await runOrFail([await ensureOllama(), 'create', ...args], {
    cwd: folder,
    env: { ...process.env, OLLAMA_HOST: host },
  });
  removeFolder(folder);
}

const weights = cachePath('weights');

const files = [
  'config.json',
  'generation_config.json',
  'special_tokens_map.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'model.safetensors',
];

// The model was trained on ChatML, and Ollama does not read the template in its tokenizer's files.
const modelfile = `FROM .
TEMPLATE """{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop "<|im_end|>"
`;

/** The build leaves two full-size copies of the weights among Ollama's blobs. */
function removeUnusedBlobs() {
  const used = manifests().map((file) => fs.readFileSync(file, 'utf8'));
  for (const blob of fs.readdirSync(cachePath('models/blobs'))) {
    const digest = /^sha256-(\w{64})$/.exec(blob)?.[1];
    if (digest && !used.some((manifest) => manifest.includes(digest))) fs.rmSync(cachePath('models/blobs', blob));
  }
}

function manifests(store = cachePath('models')) {
  const folder = path.join(store, 'manifests');
  if (!fs.existsSync(folder)) return [];
  const entries = fs.readdirSync(folder, { recursive: true }).map((entry) => path.join(folder, entry));
  return entries.filter((entry) => fs.statSync(entry).isFile());
}
