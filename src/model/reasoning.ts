interface Tag {
  start: number;
  end: number;
  closes: boolean;
  startsLine: boolean;
  /** In a code block or in quotes, where it is source text and not markup. */
  quoted: boolean;
}

/**
 * A chat reply without its `<think>` blocks. While the reply is not `finished`, the start of a tag is held back, so a
 * draft never shows as an answer because of where a chunk ended.
 */
export function stripReasoning(reply: string, finished: boolean): string {
  const tags = findTags(reply);
  const first = tags.find((tag) => !tag.quoted && (tag.startsLine || (tag.closes && endsDraft(reply, tag))));
  if (!first) return finished ? reply : reply.replace(/(?<=^|\n)[ \t]*<\/?[a-z]{0,8}$/, '');
  // Some templates open the block themselves, so that the reply holds only its end.
  if (first.closes) return stripReasoning(reply.slice(first.end).trimStart(), finished);

  const before = reply.slice(0, first.start).trimStart();
  const rest = reply.slice(first.end);
  const closers = findTags(rest).filter((tag) => tag.closes);
  // A draft may leave its code block open, which shows only once no better end has come.
  const closer = closers.find((tag) => !tag.quoted) ?? (finished ? closers[0] : undefined);
  return closer ? before + stripReasoning(rest.slice(closer.end).trimStart(), finished) : before;
}

function endsDraft(reply: string, tag: Tag): boolean {
  return /^[ \t]*(\r?\n|```)/.test(reply.slice(tag.end)) && !/<think(ing)?>[^\n]*$/.test(reply.slice(0, tag.start));
}

function findTags(text: string): Tag[] {
  const tags: Tag[] = [];
  let fence: string | undefined;
  for (const { 0: mark, index: start } of text.matchAll(/`{3,}|~{3,}|<\/?think(?:ing)?>/g)) {
    const end = start + mark.length;
    const lineBefore = text.slice(text.lastIndexOf('\n', start) + 1, start);
    const startsLine = lineBefore.trim() === '';
    const after = text.slice(end, end + 80);
    if (mark.startsWith('<')) {
      const quoted = fence !== undefined || (/["'`]$/.test(lineBefore) && /^(["']|`(?!``))/.test(after));
      tags.push({ start, end, closes: mark[1] === '/', startsLine, quoted });
    } else if (fence === undefined) {
      if (startsLine || /^[\w+#-]*\r?\n/.test(after)) fence = mark;
    } else if (startsLine && mark.startsWith(fence) && /^[ \t]*(\r?\n|<\/think|$)/.test(after)) {
      fence = undefined;
    }
  }
  return tags;
}
