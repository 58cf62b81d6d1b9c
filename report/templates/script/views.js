// Showing one view at a time, unfolding it, and fitting its formulas to the screen or to paper.

const all = (selector, root) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const views = all(".view", document);
const summary = byId("summary");
const WIDE = 10; // em; a narrower piece of a formula fits anywhere
let current = summary;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function build(view) {
  const text = view.querySelector(":scope > noscript");
  if (text) view.innerHTML = text.textContent;
}

function show(view) {
  build(view);
  current.hidden = true;
  current = view;
  view.hidden = false;
}

function unfold(selector) {
  for (const fold of all(".result details", current)) fold.open = fold.matches(selector);
}

function unfoldAround(target) {
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
}

// A piece that cannot be broken, such as a fraction, is told its width, from which the style sheet can shrink it.
const measured = new WeakSet();
function fitFormulas(...roots) {
  const unseen = (piece) => !measured.has(piece) && !piece.closest("details:not([open])");
  const pieces = roots.flatMap((root) => all("math", root)).filter(unseen);
  const widths = pieces.map((piece) => piece.getBoundingClientRect().width / parseFloat(getComputedStyle(piece).fontSize));
  pieces.forEach((piece, index) => {
    measured.add(piece);
    if (widths[index] > WIDE) piece.style.setProperty("--width", widths[index].toFixed(2));
  });
}

// From the summary the whole report is printed, and from any other view that view.
function preparePrint() {
  const printed = current === summary ? views.filter((view) => view.id !== "search-hits") : [current];
  printed.forEach(build);
  const closed = printed.flatMap((view) => all("details:not([open], .checker, .uses, .users)", view));
  const lay = (printing) => {
    document.body.classList.toggle("whole", printing && current === summary);
    for (const view of printed) view.hidden = !printing && view !== current;
    for (const fold of closed) fold.open = printing;
  };
  lay(true);
  fitFormulas(...printed);
  addEventListener("afterprint", () => lay(false), { once: true });
}

for (const view of views) view.hidden = view !== current;
addEventListener("beforeprint", preparePrint);
