import fs from 'node:fs';
import path from 'node:path';
import { cachePath } from './checkout.mjs';
import { download } from './download.mjs';
import { ensureOllama, hasModel } from './ollama.mjs';
import { removeFolder, runOrFail } from './programs.mjs';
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
  fs.writeFileSync(path.join(weights, 'Modelfile'), modelfile);
  await runOrFail([await ensureOllama(), 'create', labModel, '--quantize', 'q8_0'], {
    cwd: weights,
    env: { ...process.env, OLLAMA_HOST: host },
  });
  removeFolder(weights);
  removeUnusedBlobs();
}

export async function downloadWeights() {
  const missing = files.filter((name) => !fs.existsSync(path.join(weights, name)));
  if (missing.length === 0) return;
  say(`Downloading ${source} from Hugging Face (3.4 GB, deleted after the build; the model keeps 1.8 GB)`);
  for (const name of missing) {
    await download(`https://huggingface.co/${source}/resolve/main/${name}`, path.join(weights, name));
  }
}

const weights = cachePath('weights');

const source = 'HuggingFaceTB/SmolLM2-1.7B-Instruct';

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

function manifests() {
  const folder = cachePath('models/manifests');
  if (!fs.existsSync(folder)) return [];
  const entries = fs.readdirSync(folder, { recursive: true }).map((entry) => path.join(folder, entry));
  return entries.filter((entry) => fs.statSync(entry).isFile());
}
