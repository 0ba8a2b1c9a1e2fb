interface Tag {
  start: number;
  end: number;
  closes: boolean;
  startsLine: boolean;
  /** In a code block or in quotes, where it is source text and not markup. */
  quoted: boolean;
}

/** Enough to see the rest of a fence's line. */
const lookAhead = 80;

/**
 * A chat reply without its `<think>` blocks. While the reply is not `finished`, the start of a tag is held back, so that
 * reasoning never shows as an answer because of where a chunk ended.
 */
export function stripReasoning(reply: string, finished: boolean): string {
  const first = findTag(reply, (tag) => !tag.quoted && (tag.startsLine || (tag.closes && endsReasoning(reply, tag))));
  if (!first) return finished ? reply : reply.replace(/(?<=^|\n)[ \t]*<\/?[a-z]{0,8}$/, '');
  // Some templates open the block themselves, so that the reply holds only its end.
  if (first.closes) return stripReasoning(reply.slice(first.end).trimStart(), finished);

  const before = reply.slice(0, first.start).trimStart();
  const rest = reply.slice(first.end);
  // Reasoning may leave its code block open, which shows only once no better end has come.
  const closer =
    findTag(rest, (tag) => tag.closes && !tag.quoted) ?? (finished ? findTag(rest, (tag) => tag.closes) : undefined);
  return closer ? before + stripReasoning(rest.slice(closer.end).trimStart(), finished) : before;
}

function endsReasoning(reply: string, tag: Tag): boolean {
  return /^[ \t]*(\r?\n|```)/.test(reply.slice(tag.end)) && !/<think(ing)?>[^\n]*$/.test(reply.slice(0, tag.start));
}

function findTag(text: string, wanted: (tag: Tag) => boolean): Tag | undefined {
  let fence: string | undefined;
  for (const { 0: mark, index: start } of text.matchAll(/`{3,}|~{3,}|<\/?think(?:ing)?>/g)) {
    const end = start + mark.length;
    const lineBefore = text.slice(text.lastIndexOf('\n', start) + 1, start);
    const startsLine = lineBefore.trim() === '';
    const after = text.slice(end, end + lookAhead);
    if (mark.startsWith('<')) {
      const quoted = fence !== undefined || (/["'`]$/.test(lineBefore) && /^(["']|`(?!``))/.test(after));
      const tag = { start, end, closes: mark[1] === '/', startsLine, quoted };
      if (wanted(tag)) return tag;
    } else if (fence === undefined) {
      if (startsLine || /^[\w+#-]*\r?\n/.test(after)) fence = mark;
    } else if (startsLine && mark.startsWith(fence) && /^[ \t]*(\r?\n|<\/think|$)/.test(after)) {
      fence = undefined;
    }
  }
  return undefined;
}
