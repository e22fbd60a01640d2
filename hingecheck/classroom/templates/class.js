const table = document.querySelector("#students");
const rows = [...table.tBodies[0].rows]; // in the order of their names
const search = document.querySelector("#search");
const group = document.querySelector("#group");
const bare = (text) => text.toLowerCase().normalize("NFKD").replace(/[^\p{L}\p{N}]/gu, "");

function filter() {
  const members = group.value && new Set(JSON.parse(group.selectedOptions[0].dataset.rows));
  const words = search.value.split(/\s+/).map(bare);
  rows.forEach((row, index) => {
    const text = `${row.dataset.name} ${bare(row.textContent)}`;
    row.hidden = (members && !members.has(index)) || !words.every((word) => text.includes(word));
  });
  const shown = rows.filter((row) => !row.hidden).length;
  document.querySelector("#shown").textContent = `Showing ${shown} of ${rows.length}.`;
}

// A row with nothing in the column comes last, whichever way it is sorted.
function sort(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const keyed = rows.map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: cell.dataset.key ?? cell.textContent.trim() };
  });
  const compare = (a, b) => (Number.isNaN(a - b) ? a.localeCompare(b) : a - b);
  keyed.sort((a, b) => !a.key - !b.key || sign * compare(a.key, b.key));
  table.tBodies[0].append(...keyed.map(({ row }) => row));
}

for (const button of table.tHead.querySelectorAll("button")) {
  button.addEventListener("click", () => sort(button.parentNode));
}
for (const link of document.querySelectorAll("a[data-group]")) {
  link.addEventListener("click", () => {
    search.value = "";
    group.value = link.dataset.group;
    filter();
  });
}
search.addEventListener("input", filter);
group.addEventListener("change", filter);
// On the way back from a report, the browser puts the filters back as they were.
addEventListener("pageshow", filter);
