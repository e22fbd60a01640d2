// Search and filters.

const finder = document.getElementById("finder");
const articles = [...document.querySelectorAll("article")];
// People type "alpha", "leave one out" and "-1" for α, "leave-one-out" and −1.
const folded = (text) =>
  text.toLowerCase().replaceAll("α", " alpha ").replaceAll("ξ", " xi ").replace(/[-−_]/g, " ");
const texts = new Map(articles.map((article) => [article, folded(article.dataset.text)]));

function filter() {
  const { words, status, chapter, evidence } = Object.fromEntries(new FormData(finder));
  for (const article of articles) {
    const has = (name, wanted) => !wanted || article.dataset[name].split(" ").includes(wanted);
    const matches = folded(words).split(/\s+/).every((word) => texts.get(article).includes(word));
    article.hidden = !(matches && has("status", status) && has("chapter", chapter) && has("evidence", evidence));
  }
  for (const section of document.querySelectorAll(".chapter")) {
    section.hidden = !section.querySelector("article:not([hidden])");
  }
  const count = articles.filter((article) => !article.hidden).length;
  document.getElementById("found").textContent = count
    ? `Showing ${count} of ${articles.length} claims.`
    : "No claim matches. Try fewer words, or press Show all.";
}

function showAll() {
  finder.reset();
  filter();
}

// A link may lead to something that a filter has hidden.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target?.closest("[hidden]")) return;
  showAll();
  target.scrollIntoView();
}

finder.oninput = filter;
finder.onsubmit = (event) => event.preventDefault();
document.getElementById("show-all").onclick = showAll;
addEventListener("click", (event) => reveal(event.target.closest("a")?.hash ?? ""));
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("pageshow", filter);
