"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const [search, depth, theme, found] = ["search", "depth", "theme", "found"].map((id) => document.getElementById(id));

function unfoldAround(element) {
  for (let fold = element.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const result of all(".result")) {
    result.hidden = !words.every((word) => result.dataset.words.toLowerCase().includes(word));
  }
  const shown = all(".result:not([hidden])");
  const searching = words.length > 0;
  for (const group of all(".group, .foundation")) {
    group.hidden = searching && !group.querySelector(".result:not([hidden])");
  }
  for (const fold of all(".foundation")) fold.open = searching;
  document.body.classList.toggle("searching", searching);
  found.textContent = searching ? `${shown.length} found` : "";
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (search.value) {
    search.value = "";
    filter();
  }
  unfoldAround(target);
  target.scrollIntoView();
  target.focus({ preventScroll: true });
}

function light(event) {
  const node = event.target.closest(".node");
  for (const edge of all(".edge", event.currentTarget)) {
    edge.classList.toggle("lit", edge.dataset.ends.split(" ").includes(node?.getAttribute("href")));
  }
}

search.addEventListener("input", filter);
depth.addEventListener("change", () => {
  for (const fold of all(".result details")) fold.open = depth.value !== "" && fold.matches(depth.value);
});
theme.addEventListener("change", () => (document.documentElement.style.colorScheme = theme.value));
for (const graph of all(".graph")) for (const kind of ["pointerover", "focusin"]) graph.addEventListener(kind, light);

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link) reveal(link.getAttribute("href"));
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);

let unfoldedToPrint = [];
addEventListener("beforeprint", () => {
  unfoldedToPrint = all("details:not([open], .checker, .uses, .foundation)");
  for (const fold of unfoldedToPrint) fold.open = true;
});
addEventListener("afterprint", () => unfoldedToPrint.forEach((fold) => (fold.open = false)));
