import os from 'node:os';
import { isLoopback } from './host.js';

export interface InstalledModel {
  name: string;
  /** 0 where the server does not say. */
  sizeBytes: number;
  /** Their number as the server words it, such as "7.6B". */
  parameters?: string;
  isLoaded?: boolean;
}

const families = {
  coding: /(?<!en|de)code|coding|devstral/i,
  /** The digit of `gemma-7b` is its size. */
  recent: /(qwen-?[3-9]|(gemma|granite)-?[4-9]|glm-?(4\.[5-9]|[5-9])|nemotron-?[3-9])(?![\d.]*b\b)|gpt-?oss|devstral/i,
  /** From before 2024, or made for pictures. */
  dated: /code-?llama|llama-?2|llava|moondream|vicuna|wizard|deepseek-coder(?!-v2)|starcoder|stable-code/i,
  base: /(?<![a-z])base(?![a-z])|[:-]text\b|starcoder|stable-code|code(llama|gemma).*[:-](code|python|2b)\b/i,
};
/** A model is worth its billions of parameters, times these. They are a judgement: no such ranking was measured. */
const factors = { coding: 1.5, recent: 2, dated: 0.25, loaded: 1.25 };
/** A larger model knows more, but writes too slowly to use that within the time limit. */
const mostBillions = 32;
/** A GPU's memory is unseen, so too large a model only loses worth: at one and a half times the room, seven eighths. */
const crowdingPower = 5;
/** For a model that does not tell its size: the usual quantisation, and the usual model. */
const bytesPerBillion = 0.6e9;
const usualBillions = 7;

/** The share of memory that a model may take. The rest is for its window, the editor and the tests. */
const memoryShare = 0.6;
/** Between the usual 8 GB, where the larger default would crowd the machine, and 16 GB. */
const roomyMemoryBytes = 12e9;

/** The model to pull on a machine that has none for code, with the size of its download. */
export function defaultModel(memoryBytes: number): { name: string; sizeBytes: number } {
  return memoryBytes < roomyMemoryBytes
    ? { name: 'qwen2.5-coder:1.5b', sizeBytes: 986e6 }
    : { name: 'qwen2.5-coder:7b', sizeBytes: 4.7e9 };
}

/** Best first. A base model comes last whatever its size, as it continues text and follows no instruction. */
export function rankModels<T extends InstalledModel>(models: readonly T[], memoryBytes: number): T[] {
  return models.toSorted(
    (a, b) => Number(isBase(a)) - Number(isBase(b)) || worthOf(b, memoryBytes) - worthOf(a, memoryBytes),
  );
}

/** Whether there is no need to suggest a download instead. */
export function suitsRepair(model: InstalledModel): boolean {
  return !isBase(model) && (families.coding.test(model.name) || families.recent.test(model.name));
}

/** One that is loaded has found room, as on a GPU or at the far end of a tunnel. */
export function fitsInMemory({ sizeBytes, isLoaded }: InstalledModel, memoryBytes: number): boolean {
  return Boolean(isLoaded) || sizeBytes <= memoryBytes * memoryShare;
}

/** Another machine's memory is unknown, so whatever its owner installed is taken to fit. */
export function memoryAt(host: string): number {
  return isLoopback(host) ? os.totalmem() : Infinity;
}

function worthOf(model: InstalledModel, memoryBytes: number): number {
  const { name, sizeBytes, isLoaded } = model;
  const traits = (['coding', 'recent', 'dated'] as const).filter((trait) => families[trait].test(name));
  const worth = traits.reduce((product, trait) => product * factors[trait], Math.min(billionsOf(model), mostBillions));
  const fit = fitsInMemory(model, memoryBytes) ? 1 : ((memoryBytes * memoryShare) / sizeBytes) ** crowdingPower;
  return worth * fit * (isLoaded ? factors.loaded : 1);
}

function billionsOf({ name, parameters = '', sizeBytes }: InstalledModel): number {
  const [, count, unit] =
    /(?<![a-z\d.])(\d+(?:\.\d+)?)(b)(?![a-z])/i.exec(name) ?? /^([\d.]+)([bm])/i.exec(parameters) ?? [];
  if (count) return Number(count) / (/m/i.test(unit ?? '') ? 1000 : 1);
  return sizeBytes / bytesPerBillion || usualBillions;
}

function isBase({ name }: InstalledModel): boolean {
  return families.base.test(name) && !/instruct|chat/i.test(name);
}
