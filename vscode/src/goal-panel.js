// The panel beside the text that shows the goal and the facts at the cursor. It runs no script.

const vscode = require("vscode");

const STYLE = `
  body { padding: 0 16px; line-height: 1.5; }
  h1 { font-size: 1.15em; }
  h2 { margin: 1.4em 0 0.3em; font-size: 0.85em; text-transform: uppercase; letter-spacing: 0.05em; }
  h2, .remark { color: var(--vscode-descriptionForeground); }
  h1 .remark { font-weight: normal; }
  .formula { margin: 0.2em 0; padding-left: 2em; text-indent: -2em; overflow-wrap: anywhere;
    font: var(--vscode-editor-font-size) / 1.5 var(--vscode-editor-font-family); color: var(--vscode-editor-foreground); }
  .goal { padding: 8px 12px; text-indent: 0; background: var(--vscode-textCodeBlock-background);
    border-left: 3px solid var(--vscode-focusBorder); }
  b { color: var(--vscode-textLink-foreground); }
  section + section { margin-top: 1.6em; border-top: 1px solid var(--vscode-panel-border); }`;
const HEADINGS = { base: "Goal of the base case", step: "Goal of the induction step" };

const escaped = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
const formula = ({ name, text }) => `<p class="formula">${name ? `<b>${escaped(name)}:</b> ` : ""}${escaped(text)}</p>`;
const group = (heading, facts) => (facts.length ? `<h2>${heading}</h2>${facts.map(formula).join("")}` : "");

function section({ branch, claim, variables, facts }) {
  return `<section><h2>${HEADINGS[branch] ?? "Goal"}</h2><p class="formula goal">${escaped(claim)}</p>
    ${group("Facts", facts)}${group("Variables", variables.map((text) => ({ text })))}</section>`;
}

function body(answer) {
  if (!answer) return `<p class="remark">Put the cursor in a proof to see its goal.</p>`;
  const state = answer.current ? (answer.verdict ?? "checking") : "as it was before the latest edit";
  return `<h1>${escaped(answer.item)} <span class="remark">${escaped(state)}</span></h1>${answer.goals.map(section).join("")}`;
}

class GoalPanel {
  constructor(context, goalAt) {
    this.goalAt = goalAt;
    this.asked = 0;
    context.subscriptions.push(
      vscode.window.onDidChangeTextEditorSelection(() => this.refresh()),
      vscode.window.onDidChangeActiveTextEditor(() => this.refresh()),
    );
  }

  open() {
    if (this.panel) return this.panel.reveal(undefined, true);
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    this.panel = vscode.window.createWebviewPanel("proofVerifier.goal", "Goal", beside);
    this.panel.onDidDispose(() => (this.panel = undefined));
    this.show(null);
    this.refresh();
  }

  async refresh() {
    const editor = vscode.window.activeTextEditor;
    if (!this.panel || editor?.document.languageId !== "proof") return;
    const turn = ++this.asked;
    const answer = await this.goalAt(editor);
    if (turn === this.asked && this.panel) this.show(answer);
  }

  show(answer) {
    this.panel.webview.html = `<!doctype html><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
      <style>${STYLE}</style>${body(answer)}`;
  }
}

module.exports = { GoalPanel };
