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
  const twins = oldLines.flatMap((line, row) => twinsOf(line.trim(), maskedLines[row]?.trim() ?? ''));
  const valueOf = (masked: string): string | undefined => {
    const [value, other] = new Set(twins.filter((twin) => twin.masked === masked).map((twin) => twin.value));
    return other === undefined ? value : undefined;
  };
  const restore = (code: string): string =>
    valueOf(`${code}\n`) ?? code.replace(labelLike, (one) => valueOf(one) ?? one);
  const lines = text.split('\n').map((line) => (known.has(line) ? line : line.replace(line.trim(), restore)));
  return lines.join('\n');
}

/** What each label of the masked line stands for, and the line as a whole, whose line end tells it from a lone label. */
function twinsOf(line: string, masked: string): { masked: string; value: string }[] {
  if (masked === line) return [];
  const labels = labelsIn(masked);
  const pattern = labels.reduce((rest, label) => rest.replace(escapeRegExp(label), '(.+?)'), escapeRegExp(masked));
  const [, ...values] = new RegExp(`^${pattern}$`).exec(line) ?? [];
  return [
    { masked: `${masked}\n`, value: line },
    ...values.map((value, index) => ({ masked: labels[index] ?? '', value })),
  ];
}

function countOfLabels(text: string): number {
  return text.match(labelLike)?.length ?? 0;
}
