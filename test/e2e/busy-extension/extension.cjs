const fs = require('node:fs');
const path = require('node:path');
const vscode = require('vscode');

exports.activate = () => {
  vscode.commands.registerCommand('fixture.holdUp', () => {
    const flag = path.join(vscode.workspace.workspaceFolders[0].uri.fsPath, '.vscode', 'held-up');
    fs.writeFileSync(flag, '');
    while (fs.existsSync(flag)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
  });
};
