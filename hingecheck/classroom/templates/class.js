// What is shown is kept in the browser's history, so Back, Forward and a reload all restore it.
const $ = (selector) => document.querySelector(selector);
const table = $("#students");
const headings = [...table.tHead.rows[0].cells];
const rows = [...table.tBodies[0].rows]; // in the order of their names
const reader = $("#reader");
const bare = (text) => text.toLowerCase().normalize("NFKD").replace(/[^\p{L}\p{N}]/gu, "");
const texts = rows.map((row) => `${row.dataset.name} ${bare(row.textContent)}`);
const view = () => ({ column: 0, sign: 1, search: "", group: "", report: null, ...history.state });
let listed = []; // the rows that pass the filters, in order
let reading = null;

function change(changes, how = "replaceState") {
  history[how]({ ...view(), ...changes }, "");
  show();
}

function show() {
  const { column, sign, search, group, report } = view();
  $("#search").value = search;
  $("#group").value = group;
  if (!$("#group").value) $("#group").value = ""; // a later run may have emptied the group
  filter(search, $("#group").selectedOptions[0].dataset.rows);
  sort(column, sign);
  $("#shown").textContent = `Showing ${listed.length} of ${rows.length}.`;
  read(rows.find((row) => page(row) === report));
}

function filter(search, group) {
  const members = group && new Set(JSON.parse(group));
  const words = search.split(/\s+/).map(bare);
  rows.forEach((row, n) => {
    row.hidden = (members && !members.has(n)) || !words.every((word) => texts[n].includes(word));
  });
}

// A row with nothing in the column comes last, whichever way it is sorted.
function sort(column, sign) {
  for (const heading of headings) heading.ariaSort = null;
  headings[column].ariaSort = sign > 0 ? "ascending" : "descending";
  const keyed = rows.map((row) => {
    const cell = row.cells[column];
    return { row, key: cell.dataset.key ?? cell.textContent.trim() };
  });
  const compare = (a, b) => (Number.isNaN(a - b) ? a.localeCompare(b) : a - b);
  keyed.sort((a, b) => !a.key - !b.key || sign * compare(a.key, b.key));
  if (keyed.some(({ row }, n) => row !== table.tBodies[0].rows[n])) {
    table.tBodies[0].append(...keyed.map(({ row }) => row));
  }
  listed = keyed.map(({ row }) => row).filter((row) => !row.hidden);
}

function page(row) {
  return row.querySelector("a").getAttribute("href");
}

// The student's own page, in a frame beneath what only the instructor may see.
function read(row) {
  const last = reading;
  reading = row;
  reader.querySelector("iframe")?.remove(); // to reuse it would add to the history
  if (!row) {
    reader.close();
    if (last && !$("#flagged a:focus, #same a:focus")) last.querySelector("a").focus();
    return;
  }
  const place = listed.indexOf(row);
  const title = `The report of ${row.querySelector("a").textContent}`;
  $("#reading").textContent = `${place + 1} of ${listed.length}`;
  $("#previous").ariaDisabled = place <= 0;
  $("#next").ariaDisabled = place === listed.length - 1;
  $("#notes").replaceChildren(row.querySelector("template").content.cloneNode(true));
  reader.append(Object.assign(document.createElement("iframe"), { src: page(row), title }));
  if (!reader.open) reader.showModal();
}

function step(by) {
  const row = listed[listed.indexOf(reading) + by];
  if (row) change({ report: page(row) });
}

headings.forEach((heading, column) => {
  heading.querySelector("button").addEventListener("click", () => {
    change({ column, sign: view().column === column ? -view().sign : 1 });
  });
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-group], a[data-row]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { group, row } = link.dataset;
  const filters = group === undefined ? {} : { group, search: "" };
  change({ ...filters, report: row ? page(rows[row]) : null }, "pushState");
  if (!row) {
    $("#list").focus();
    $("#list").scrollIntoView();
  }
});
$("#search").addEventListener("input", (event) => change({ search: event.target.value }));
$("#group").addEventListener("change", (event) => change({ group: event.target.value }));
$("#previous").addEventListener("click", () => step(-1));
$("#next").addEventListener("click", () => step(1));
$("#close").addEventListener("click", () => reader.close());
reader.addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by && !event.altKey && !event.metaKey) step(by);
});
reader.addEventListener("close", () => {
  if (!reader.open && view().report) history.back();
});
addEventListener("popstate", show);
addEventListener("pageshow", show);
