// Starts `verifier lsp`, and connects it to the marks in the margin and to the goal panel.

const vscode = require("vscode");
const { LanguageClient, RevealOutputChannelOn } = require("vscode-languageclient/node");
const { GoalPanel } = require("./goal-panel");
const { Marks } = require("./marks");

const settings = () => vscode.workspace.getConfiguration("proofVerifier");

let client;

async function start(context, marks, panel) {
  await deactivate();
  marks.clear();
  const command = settings().get("command");
  // Not in the workspace, where Windows would look for the program first.
  const server = { command, args: ["lsp", ...settings().get("arguments")], options: { cwd: context.extensionPath } };
  client = new LanguageClient("proofVerifier", "Proof verifier", server, {
    documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "proof" })),
    initializationOptions: { marks: true },
    revealOutputChannelOn: RevealOutputChannelOn.Never,
  });
  client.onNotification("verifier/marks", (news) => {
    marks.take(news);
    panel.refresh();
  });
  client.onNotification("verifier/goalsChanged", () => panel.refresh());
  await client.start().catch(() => explainFailure(command));
}

async function explainFailure(command) {
  const choice = await vscode.window.showErrorMessage(
    `Could not run "${command} lsp". Install the checker with its editor extra, and give the full path of verifier ` +
      "in the setting proofVerifier.command.",
    "Open the Setting",
  );
  if (choice) vscode.commands.executeCommand("workbench.action.openSettings", "proofVerifier.command");
}

function goalAt(editor) {
  if (!client?.isRunning()) return null;
  const place = client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, editor.selection.active);
  return client.sendRequest("verifier/goal", place).catch(() => null);
}

function activate(context) {
  const marks = new Marks(context);
  const panel = new GoalPanel(context, goalAt);
  const restart = () => start(context, marks, panel);
  context.subscriptions.push(
    vscode.commands.registerCommand("proofVerifier.showGoal", () => panel.open()),
    vscode.commands.registerCommand("proofVerifier.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("proofVerifier") && restart()),
  );
  if (settings().get("openGoalPanel")) panel.open();
  restart();
}

async function deactivate() {
  if (client?.isRunning()) await client.dispose();
}

module.exports = { activate, deactivate };
