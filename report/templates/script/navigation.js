// Links, the controls and the history. Each entry of the history holds all that is needed to show its place again.

const [searchBox, depthMenu, themeMenu] = ["search-box", "depth-menu", "theme-menu"].map(byId);
const reportTitle = document.title;
const linksInView = () => all("[href]", current);
let leavingSearch = false;
let pendingSave;

function save(followed = linksInView()[history.state?.followed]) {
  clearTimeout(pendingSave);
  const folds = all("details", current).map((fold) => fold.open);
  const query = history.state?.query ?? "";
  const place = { query, folds, scroll: scrollY, followed: linksInView().indexOf(followed) };
  history.replaceState({ ...place, depth: depthMenu.value, theme: themeMenu.value }, "");
}

function saveSoon() {
  clearTimeout(pendingSave);
  pendingSave = setTimeout(save, 150);
}

function finishView() {
  drawGraphs(current);
  fitFormulas(current);
}

function mark(target) {
  document.querySelector(".marked")?.classList.remove("marked");
  target?.closest("li")?.classList.add("marked");
}

// The element that a link such as `#markov/line-14` names. Its view is built on the way.
function targetOf(hash) {
  const anchor = new URLSearchParams(`a=${hash.slice(1)}`).get("a"); // decodes, and forgives a stray %
  const owner = byId(anchor.split("/")[0]);
  if (!owner?.closest(".view:not(#search-hits)")) return summary;
  build(owner.closest(".view"));
  return byId(anchor) ?? owner;
}

function showViewOf(target) {
  show(target.closest(".view"));
  const entry = entryAt.get(current.id);
  document.title = entry ? `${entry.title} · ${reportTitle}` : reportTitle;
}

function arrive(isFirst = false) {
  const target = targetOf(location.hash);
  const isNewView = isFirst || !current.contains(target);
  searchBox.value = "";
  showViewOf(target);
  if (isNewView) unfold(depthMenu.value);
  unfoldAround(target);
  finishView();
  mark(target);
  if (target === current) scrollTo(0, 0);
  else target.scrollIntoView({ block: target.matches("li") ? "center" : "start" });
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  save();
}

function restore({ query, folds = [], scroll = 0, followed, depth = depthMenu.value }) {
  [searchBox.value, depthMenu.value] = [query, depth];
  if (query) showHits(query);
  else showViewOf(targetOf(location.hash));
  all("details", current).forEach((fold, index) => (fold.open = folds[index]));
  finishView();
  const link = linksInView()[followed];
  mark(link);
  if (document.activeElement !== searchBox) link?.focus({ preventScroll: true });
  scrollTo(0, scroll);
}

function follow(link) {
  save(link);
  history.pushState(null, "", link.getAttribute("href"));
  arrive();
}

// A search is one entry of the history, so both Back and an empty box lead to the place where it began.
function search() {
  const query = searchBox.value.trim();
  if (leavingSearch || query === (history.state?.query ?? "")) return;
  if (!query) {
    leavingSearch = true;
    history.back();
    return;
  }
  if (history.state?.query) {
    history.replaceState({ query }, "");
  } else {
    save();
    history.pushState({ query }, "");
  }
  showHits(query);
  scrollTo(0, 0);
}

function travel() {
  const typedMeanwhile = leavingSearch && searchBox.value;
  leavingSearch = false;
  clearTimeout(pendingSave);
  if (history.state) restore(history.state);
  else arrive();
  if (typedMeanwhile) {
    searchBox.value = typedMeanwhile;
    search();
  }
}

function changeDepth() {
  const top = document.querySelector("header").getBoundingClientRect().bottom;
  const inSight = (each) => each.checkVisibility() && each.getBoundingClientRect().top >= top;
  const landmarks = scrollY ? all(".result > h2, .line, summary", current).filter(inSight) : [];
  const heights = landmarks.map((each) => each.getBoundingClientRect().top);
  unfold(depthMenu.value);
  finishView();
  const kept = landmarks.findIndex((each) => each.checkVisibility());
  if (kept >= 0) scrollBy(0, landmarks[kept].getBoundingClientRect().top - heights[kept]);
  save();
}

function changeTheme() {
  document.documentElement.style.colorScheme = themeMenu.value;
  saveSoon();
}

function pressKey(event) {
  const best = current.id === "search-hits" && current.querySelector("a");
  if (event.key === "/" && event.target !== searchBox) {
    searchBox.focus();
  } else if (event.key === "Escape" && searchBox.value) {
    searchBox.value = "";
    search();
  } else if (event.key === "Enter" && event.target === searchBox && best) {
    follow(best);
  } else {
    return;
  }
  event.preventDefault();
}

function click(event) {
  const link = event.target.closest("[href^='#']");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    follow(link);
  } else if (event.target.closest("summary")) {
    requestAnimationFrame(finishView); // by then the fold has opened
    saveSoon();
  }
}

// A name in a formula shows the note of its declaration while it is pointed at.
function explainName({ target }) {
  const anchor = target.closest("mrow[href]")?.getAttribute("href").slice(1);
  const note = byId(anchor)?.querySelector(":scope > .note")?.textContent ?? entryAt.get(anchor)?.text;
  target.closest(".claim")?.setAttribute("title", note ?? "");
}

searchBox.addEventListener("input", search);
depthMenu.addEventListener("change", changeDepth);
themeMenu.addEventListener("change", changeTheme);
document.addEventListener("keydown", pressKey);
document.addEventListener("click", click);
document.addEventListener("pointerover", explainName);
addEventListener("scroll", saveSoon);
addEventListener("popstate", travel);

history.scrollRestoration = "manual";
themeMenu.value = history.state?.theme ?? themeMenu.value;
document.documentElement.style.colorScheme = themeMenu.value;
if (history.state) restore(history.state);
else arrive(true);
