import fs from 'node:fs';
import path from 'node:path';
import { cachePath } from './checkout.mjs';
import { download } from './download.mjs';
import { ensureOllama, hasModel } from './ollama.mjs';
import { removeFolder, runOrFail } from './programs.mjs';
import { say } from './report.mjs';

export const labModel = 'smollm2-lab:1.7b';

/** Builds the lab model in the Ollama at `host`, unless it is there. */
export async function ensureLabModel(host) {
  if (await hasModel(host, labModel)) return;
  const folder = cachePath('weights');
  say(`Downloading ${source} from Hugging Face (3.4 GB, deleted after the build; the model keeps 1.8 GB)`);
  for (const name of files) {
    await download(`https://huggingface.co/${source}/resolve/main/${name}`, path.join(folder, name));
  }
  say(`Building ${labModel} from it, which takes a minute or two`);
  fs.writeFileSync(path.join(folder, 'Modelfile'), modelfile);
  await runOrFail([await ensureOllama(), 'create', labModel, '--quantize', 'q8_0'], {
    cwd: folder,
    env: { ...process.env, OLLAMA_HOST: host },
  });
  removeFolder(folder);
}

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
