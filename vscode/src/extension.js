// Starts `verifier lsp`, and connects it to the marks in the margin and to the goal panel.

const vscode = require("vscode");
const { LanguageClient, RevealOutputChannelOn } = require("vscode-languageclient/node");
const { GoalPanel } = require("./goal-panel");
const { Marks } = require("./marks");

const settings = () => vscode.workspace.getConfiguration("proofVerifier");
const languages = () => ["proof", ...settings().get("scanLanguages")];
const isProof = (document) => document.languageId === "proof";
const SCHEMES = ["file", "untitled", "vscode-notebook-cell"];
const DISPLAY = /\$\$|\\\[|\\begin\{|```\{?math/;

let client;

async function start(context, marks, panel) {
  await deactivate();
  marks.clear();
  const command = settings().get("command");
  // Not in the workspace, where Windows would look for the program first.
  const server = { command, args: ["lsp", ...settings().get("arguments")], options: { cwd: context.extensionPath } };
  client = new LanguageClient("proofVerifier", "Proof verifier", server, {
    documentSelector: SCHEMES.flatMap((scheme) => languages().map((language) => ({ scheme, language }))),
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
  let [isStarted, hasSeenProof] = [false, false];
  const restart = () => {
    isStarted = true;
    return start(context, marks, panel);
  };
  // Most Markdown has no formula, and should cost no server.
  const notice = (document) => {
    const hasWork = () => isProof(document) || (languages().includes(document.languageId) && DISPLAY.test(document.getText()));
    if (!isStarted && hasWork()) restart();
    if (!hasSeenProof && isProof(document) && settings().get("openGoalPanel")) panel.open();
    hasSeenProof ||= isProof(document);
  };
  context.subscriptions.push(
    vscode.commands.registerCommand("proofVerifier.showGoal", () => panel.open()),
    vscode.commands.registerCommand("proofVerifier.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("proofVerifier") && restart()),
    vscode.workspace.onDidOpenTextDocument(notice),
    vscode.workspace.onDidChangeTextDocument(({ document }) => notice(document)),
  );
  vscode.workspace.textDocuments.forEach(notice);
}

async function deactivate() {
  if (client?.isRunning()) await client.dispose();
}

module.exports = { activate, deactivate };
