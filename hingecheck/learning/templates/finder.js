// Search and filters. The matches are listed under the form, the best first.

const finder = document.getElementById("finder");
const FIELDS = { id: 3, heading: 2, taught: 2, questions: 2, topic: 2, status: 2, text: 1 };
const FILLERS = new Set(
  `a an and are as at be by can do does for from how i if in is it its mean my of on or that the
   there this to what when where which why with`.split(/\s+/),
);
// What people type, and how the claims spell it.
const SPELLINGS = [
  [/α/g, " alpha "],
  [/ξ/g, " xi slack "],
  [/\b0 ?[/–-] ?1\b/g, "zero-one"],
  [/\bloo(cv)?\b/g, "leave-one-out"],
  [/\bsvs?\b/g, "support vector"],
  [/\bmulti-?class\b/g, "several classes"],
  [/\b(intercept|bias)\b/g, "b"],
  [/\bim(balance)/g, "un$1"],
  [/is(e|ation|ing)/g, "iz$1"],
];
const spelt = (text) => SPELLINGS.reduce((so, pair) => so.replace(...pair), text.toLowerCase());

const claims = [...document.querySelectorAll("article")].map((article) => ({
  ...article.dataset,
  id: article.id,
  heading: article.querySelector("h3").textContent,
}));
const index = new vendor.MiniSearch({
  fields: Object.keys(FIELDS),
  tokenize: (text) => spelt(text).split(/[^a-z0-9]+/),
  processTerm: (word) => word && !FILLERS.has(word) && vendor.stemmer(word),
  searchOptions: { boost: FIELDS, prefix: (word) => word.length > 2, fuzzy: (word) => Number(word.length > 5) },
});
index.addAll(claims);

// Any one word is enough to match, so the matches that are far behind the best are left out.
function matching(words, allowed) {
  const named = (id) => allowed.find((claim) => claim.id === id);
  const boostDocument = (id) => (named(id)?.status === "required" ? 0.5 : 1); // the mathematics first
  const found = index.search(words, { filter: ({ id }) => named(id), boostDocument });
  return found.filter(({ score }) => score >= found[0].score / 8).map(({ id }) => named(id));
}

function result({ id, heading }) {
  const item = document.createElement("li");
  const link = Object.assign(document.createElement("a"), { href: `#${id}`, textContent: heading });
  item.append(link, " ", document.getElementById(id).querySelector(".badge").cloneNode(true));
  return item;
}

function search() {
  const form = Object.fromEntries(new FormData(finder));
  const { words, ...filters } = form;
  const allowed = claims.filter((claim) =>
    Object.entries(filters).every(([name, wanted]) => !wanted || claim[name].split(" ").includes(wanted)),
  );
  const asked = Object.values(form).some((value) => value.trim());
  const found = !asked ? [] : words.trim() ? matching(words, allowed) : allowed;
  document.getElementById("results").replaceChildren(...found.map(result));
  document.getElementById("found").textContent = !asked
    ? ""
    : found.length
      ? `Found ${found.length} of the ${claims.length} claims.`
      : "No claim matches. Try other words, or press Clear.";
  remember("search", form);
}

finder.oninput = search;
finder.onsubmit = (event) => event.preventDefault();
document.getElementById("search-clear").onclick = () => {
  finder.reset();
  search();
};
for (const [name, value] of Object.entries(recall("search") ?? {})) finder.elements[name].value = value;
search();
