// Sorts and filters the data tables. Without it the page is whole, only still.
"use strict";

const words = new Intl.Collator("en", { numeric: true });

function sortBy(table, heading) {
  const column = heading.cellIndex;
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const numeric = heading.classList.contains("number");
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const text = row.cells[column].textContent;
    return [numeric ? parseFloat(text.replaceAll(",", "")) : text, row];
  });
  // A gap is no number, so it comes last in either order.
  keyed.sort(([a], [b]) =>
    numeric ? isNaN(a) - isNaN(b) || sign * (a - b) || 0 : sign * words.compare(a, b));
  table.tBodies[0].append(...keyed.map(([, row]) => row));
}

function filterBy(table, query, count) {
  const wanted = query.toLowerCase().split(/\s+/);
  const rows = [...table.tBodies[0].rows];
  for (const row of rows) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !wanted.every((word) => text.includes(word));
  }
  count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
}

for (const table of document.querySelectorAll("table.data")) {
  for (const heading of table.tHead.rows[0].cells) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(table, heading));
    heading.append(button);
  }
  const [bar, field, count] = ["p", "input", "output"].map((tag) => document.createElement(tag));
  Object.assign(field, { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
  field.addEventListener("input", () => filterBy(table, field.value, count));
  bar.className = "filter";
  bar.append(field, count);
  table.parentNode.before(bar);
}

function openTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}
addEventListener("hashchange", openTarget);
openTarget();
