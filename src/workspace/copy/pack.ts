import fs from 'node:fs';

/** Where a file's bytes lie in the pack. */
export interface Span {
  offset: number;
  length: number;
}

/** Most files are small, and one write for many of them is quicker. */
const bufferBytes = 4 * 1024 * 1024;

/**
 * The snapshot's bytes, end to end in one file. Files are restored from here, since the workspace may change during
 * a run; a second tree would double the time of the copy, and memory would not hold a large one.
 */
export class Pack {
  private readonly descriptor: number;
  private readonly buffer = Buffer.allocUnsafe(bufferBytes);
  private buffered = 0;
  private written = 0;

  constructor(file: string) {
    this.descriptor = fs.openSync(file, 'wx+', 0o600);
  }

  /** Stores the next `length` bytes of `source`, or as many as it has, and also writes them to `copy`. */
  addFrom(source: number, length: number, copy?: number): Span {
    const span = { offset: this.written + this.buffered, length: 0 };
    while (span.length < length) {
      if (this.buffered === bufferBytes) this.flush();
      const wanted = Math.min(bufferBytes - this.buffered, length - span.length);
      const count = fs.readSync(source, this.buffer, this.buffered, wanted, null);
      if (count === 0) break;
      if (copy !== undefined) fs.writeFileSync(copy, this.buffer.subarray(this.buffered, this.buffered + count));
      this.buffered += count;
      span.length += count;
    }
    return span;
  }

  read(span: Span): Buffer {
    this.flush();
    const bytes = Buffer.alloc(span.length);
    for (let done = 0; done < span.length;) {
      const count = fs.readSync(this.descriptor, bytes, done, span.length - done, span.offset + done);
      if (count === 0) throw new Error('The snapshot was cut short while the tests ran.');
      done += count;
    }
    return bytes;
  }

  writeTo(span: Span, descriptor: number): void {
    for (let done = 0; done < span.length; done += bufferBytes) {
      const length = Math.min(bufferBytes, span.length - done);
      fs.writeFileSync(descriptor, this.read({ offset: span.offset + done, length }));
    }
  }

  close(): void {
    fs.closeSync(this.descriptor);
  }

  private flush(): void {
    fs.writeFileSync(this.descriptor, this.buffer.subarray(0, this.buffered));
    this.written += this.buffered;
    this.buffered = 0;
  }
}
