const vscode = require('vscode');

exports.activate = () => {
  const controller = vscode.tests.createTestController('fixture', 'Fixture');
  const uri = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, 'fee.test.js');
  const test = controller.createTestItem('its own id', 'adds the fee', uri);
  test.range = new vscode.Range(4, 0, 6, 3);
  controller.items.add(test);
  controller.createRunProfile('Run', vscode.TestRunProfileKind.Run, (request) => {
    const run = controller.createTestRun(request);
    const message = new vscode.TestMessage(`Expected 5, and got 1.${'\n    at a frame'.repeat(8)}`);
    message.location = new vscode.Location(uri, new vscode.Position(5, 2));
    run.failed(test, message);
    run.end();
  });
};
