import { labelsIn, type Mask } from '../../workspace/mask.js';
import { escapeRegExp } from '../../workspace/text.js';
import type { SourceFile } from '../codebase.js';

/** A label, or what a model makes of one. */
const labelLike = /\[masked [\w.-]+\]|\b(?:masked|MASKED)[ _][A-Z][A-Z\d_]{2,}/g;

/**
 * A model copies a label as it copies any text. Where the file itself holds the value, the value comes back. With any
 * other label this gives nothing, so neither a label nor a secret from elsewhere enters a patch.
 */
export function unmasked(text: string, file: SourceFile, mask: Mask): string | undefined {
  if (countOfLabels(text) === 0) return text;
  const restored = withValues(text, file.lines, mask);
  return countOfLabels(restored) > countOfLabels(file.text) ? undefined : restored;
}

function withValues(text: string, oldLines: string[], mask: Mask): string {
  const known = new Set(oldLines);
  const maskedLines = mask(oldLines.join('\n')).split('\n');
  // A secret of several lines gets one label, and then no line has its twin.
  if (maskedLines.length !== oldLines.length) return text;
  const twins = oldLines.flatMap((line, row) =>
    maskedLines[row] === line ? [] : { line, masked: maskedLines[row] ?? '' },
  );
  const values = twins.flatMap(valuesOf);
  const restore = (line: string): string => {
    if (known.has(line)) return line;
    const same = onlyOne(twins.filter(({ masked }) => masked.trim() === line.trim()).map((twin) => twin.line.trim()));
    if (same !== undefined) return line.replace(line.trim(), () => same);
    const valueOf = (label: string): string | undefined =>
      onlyOne(values.filter((one) => one.label === label).map(({ value }) => value));
    return line.replace(labelLike, (label) => valueOf(label) ?? label);
  };
  return text.split('\n').map(restore).join('\n');
}

function valuesOf({ line, masked }: { line: string; masked: string }): { label: string; value: string }[] {
  const labels = labelsIn(masked);
  const pattern = labels.reduce((rest, label) => rest.replace(escapeRegExp(label), '(.+?)'), escapeRegExp(masked));
  const [, ...values] = new RegExp(`^${pattern}$`).exec(line) ?? [];
  return values.map((value, index) => ({ label: labels[index] ?? '', value }));
}

function onlyOne(texts: string[]): string | undefined {
  return new Set(texts).size === 1 ? texts[0] : undefined;
}

function countOfLabels(text: string): number {
  return text.match(labelLike)?.length ?? 0;
}
