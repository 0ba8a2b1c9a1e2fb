import * as vscode from 'vscode';

export interface MemoryFile {
  bytes: Uint8Array;
  mtime: number;
  isReadOnly: boolean;
}

/** Files that live in memory, and can be read and written and nothing else. */
export class MemoryFiles implements vscode.FileSystemProvider {
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;
  /** By address. */
  all = new Map<string, MemoryFile>();

  constructor(private readonly onSave: () => void) {}

  add(uri: vscode.Uri, text: string, isReadOnly: boolean): void {
    // The mark has the editor read it as UTF-8, whatever files.encoding says.
    this.all.set(uri.toString(), { bytes: Buffer.from(`\uFEFF${text}`), mtime: Date.now(), isReadOnly });
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    const { bytes, mtime, isReadOnly } = this.require(uri);
    const permissions = isReadOnly ? vscode.FilePermission.Readonly : undefined;
    return { type: vscode.FileType.File, ctime: 0, mtime, size: bytes.length, permissions };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    return this.require(uri).bytes;
  }

  writeFile(uri: vscode.Uri, bytes: Uint8Array): void {
    this.all.set(uri.toString(), { bytes, mtime: Date.now(), isReadOnly: false });
    this.onSave();
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readDirectory = refuse;
  createDirectory = refuse;
  delete = refuse;
  rename = refuse;

  private require(uri: vscode.Uri): MemoryFile {
    const file = this.all.get(uri.toString());
    if (!file) throw vscode.FileSystemError.FileNotFound(uri);
    return file;
  }
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
