// Runs in the reader's browser. The page is complete without it.
const FILTERED_FROM = 13;
const collator = new Intl.Collator("en", { numeric: true });

function sortKey(cell) {
  const text = cell.textContent.trim();
  if (!cell.classList.contains("n")) return text === "–" ? null : text;
  const number = text.replaceAll(",", "").replace("−", "-").match(/-?\d+(\.\d+)?/);
  return number && Number(number[0]);
}

function sortBy(head) {
  const direction = head.ariaSort === "ascending" ? -1 : 1;
  for (const other of head.parentElement.cells) other.ariaSort = null;
  head.ariaSort = direction > 0 ? "ascending" : "descending";
  const body = head.closest("table").tBodies[0];
  const rows = [...body.rows].map((row) => ({ row, key: sortKey(row.cells[head.cellIndex]) }));
  // Empty cells stay last in either direction.
  rows.sort(({ key: a }, { key: b }) =>
    a === null || b === null
      ? (a === null) - (b === null)
      : direction * (typeof a === "number" ? a - b : collator.compare(a, b))
  );
  body.append(...rows.map(({ row }) => row));
}

const wordsOf = (text) => ` ${text.toLowerCase().replace(/[^\p{L}\p{N}.]+/gu, " ")}`;

function addFilter(box, rows) {
  const input = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter rows" });
  const count = document.createElement("output");
  const bar = Object.assign(document.createElement("p"), { className: "filter" });
  input.ariaLabel = input.placeholder;
  input.addEventListener("input", () => {
    // A word matches only from its start, so that "calibrated" leaves out "miscalibrated".
    const words = wordsOf(input.value).trim().split(" ").filter(Boolean);
    for (const row of rows) {
      const text = wordsOf([...row.cells].map((cell) => cell.textContent).join(" "));
      row.hidden = !words.every((word) => text.includes(` ${word}`));
    }
    const shown = rows.filter((row) => !row.hidden).length;
    count.value = words.length ? `${shown} of ${rows.length} rows match "${input.value}"` : "";
  });
  bar.append(input, " ", count);
  box.before(bar);
}

for (const box of document.querySelectorAll(".table")) {
  const rows = [...box.querySelectorAll("tbody tr")];
  if (rows.length >= FILTERED_FROM) addFilter(box, rows);
  if (rows.length < 2) continue;
  for (const head of box.querySelectorAll("thead th")) {
    // The words stay outside the button, which a browser leaves blank in headings that it repeats in print.
    head.append(Object.assign(document.createElement("button"), { ariaLabel: `Sort by ${head.textContent}` }));
    head.addEventListener("click", () => sortBy(head));
  }
}

document.addEventListener("click", (event) => {
  const id = event.target.closest("a[href^='#file-']")?.hash.slice(1);
  if (!id) return;
  event.preventDefault();
  document.getElementById(id).click();
});
