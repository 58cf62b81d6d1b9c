// Finding and ranking entries. Case, accents, hyphens and a possessive "'s" make no difference.

const MOST_HITS = 40;
const KIND_WORTH = { claim: 3, source: 2, result: 1, law: 0, axiom: 0 };

function words(text) {
  const plain = text.normalize("NFKD").replace(/\p{M}|['’ʼ]s\b/gu, "").toLowerCase();
  return plain.match(/\d+(\.\d+)*|\p{L}+/gu) ?? [];
}

// Each word has a space on both sides, so that `includes` can ask for whole words or for their starts.
const spaced = (text) => ` ${words(text).join(" ")} `;

function searchable(entry) {
  const names = [entry.title, ...entry.names].map(spaced);
  const origin = spaced(entry.origin);
  return { entry, names, origin, everything: names.join("") + origin + spaced(entry.text) };
}
const searchables = entries.map(searchable);

// "1" finds "1" but not "10", while "hoeff" finds "Hoeffding".
const opening = (text) => ` ${text}${/\d$/.test(text) ? " " : ""}`;

function worth({ entry, names, origin }, wanted) {
  const phrase = wanted.join(" ");
  const tests = [
    names.includes(` ${phrase} `),
    names.some((name) => name.includes(opening(phrase))),
    wanted.every((word) => names.join("").includes(opening(word))),
    origin.includes(opening(phrase)),
    wanted.every((word) => (names.join("") + origin).includes(opening(word))),
  ];
  // Of a query such as "Montanez Theorem 1", one part names the source and the other the result.
  const named = names.some((name) => name.trim() && ` ${phrase} `.includes(name));
  const best = tests.includes(true) ? tests.length - tests.indexOf(true) : 0;
  return 10 * best + 5 * named + KIND_WORTH[entry.kind];
}

function found(query) {
  const wanted = words(query);
  const matches = ({ entry, everything }) =>
    wanted.length ? wanted.every((word) => everything.includes(opening(word))) : entry.text.includes(query);
  const ranked = searchables.filter(matches).map((each) => [worth(each, wanted), each.entry]);
  return ranked.sort(([a], [b]) => b - a).map(([, entry]) => entry);
}

function hit(entry) {
  const badge = entry.badge ? element("span", { className: `badge ${entry.tone}` }, entry.badge) : "";
  const heading = element("b", {}, entry.title, " ", badge);
  return element("li", {}, element("a", { href: `#${entry.anchor}` }, heading, element("span", {}, entry.origin)));
}

function showHits(query) {
  const hits = found(query);
  const [status, list] = byId("search-hits").children;
  const cut = hits.length > MOST_HITS ? `, and the best ${MOST_HITS} shown` : "";
  status.textContent = hits.length ? `${hits.length} found${cut}. Enter opens the first.` : "Nothing found.";
  list.replaceChildren(...hits.slice(0, MOST_HITS).map(hit));
  show(byId("search-hits"));
}
