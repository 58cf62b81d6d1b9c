// Draws a mark in the margin of each checked line. After an edit they turn to dots, so none vouches for unchecked text.

const vscode = require("vscode");

const KINDS = ["proved", "follows", "assumed", "open", "false", "pending"];

class Marks {
  constructor(context) {
    this.latest = new Map(); // the server's last message on each document
    this.styles = KINDS.map((kind) => {
      const icon = { gutterIconPath: context.asAbsolutePath(`marks/${kind}.svg`), gutterIconSize: "80%" };
      return [kind, vscode.window.createTextEditorDecorationType(icon)];
    });
    this.status = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
    this.status.text = "$(sync~spin) Checking";
    context.subscriptions.push(
      this.status,
      ...this.styles.map(([, style]) => style),
      vscode.window.onDidChangeVisibleTextEditors(() => this.draw()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.latest.has(document.uri.toString()) && this.draw()),
      vscode.workspace.onDidCloseTextDocument((document) => this.latest.delete(document.uri.toString())),
    );
  }

  take(news) {
    this.latest.set(vscode.Uri.parse(news.uri).toString(), news);
    this.draw();
  }

  clear() {
    this.latest.clear();
    this.draw();
  }

  draw() {
    let isChecking = false;
    for (const editor of vscode.window.visibleTextEditors) {
      const news = this.latest.get(editor.document.uri.toString());
      const isCurrent = news?.version === editor.document.version;
      isChecking ||= Boolean(news) && !(isCurrent && news.complete);
      for (const [kind, style] of this.styles) {
        const marks = (news?.marks ?? []).filter(({ mark }) => (isCurrent ? mark : "pending") === kind);
        editor.setDecorations(style, marks.map(({ line }) => new vscode.Range(line, 0, line, 0)));
      }
    }
    if (isChecking) this.status.show();
    else this.status.hide();
  }
}

module.exports = { Marks };
