// Runs in the reader's browser. The page is complete without it.
const FILTERED_FROM = 8;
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

function addFilter(box, rows) {
  const input = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter rows" });
  const count = document.createElement("output");
  const bar = Object.assign(document.createElement("p"), { className: "filter" });
  input.ariaLabel = input.placeholder;
  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const row of rows) {
      const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
    count.value = words.length ? `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows` : "";
  });
  bar.append(input, " ", count);
  box.before(bar);
}

for (const box of document.querySelectorAll(".table")) {
  const rows = [...box.querySelectorAll("tbody tr")];
  if (rows.length >= FILTERED_FROM) addFilter(box, rows);
  if (rows.length < 2) continue;
  for (const head of box.querySelectorAll("thead th")) {
    const button = document.createElement("button");
    button.append(...head.childNodes);
    button.addEventListener("click", () => sortBy(head));
    head.append(button);
  }
}

function reveal(id) {
  for (let fold = document.getElementById(id)?.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
}

document.addEventListener("click", (event) => {
  const id = event.target.closest("a[href^='#']")?.hash.slice(1);
  if (!id?.startsWith("file-")) return id && reveal(id);
  event.preventDefault();
  document.getElementById(id).click();
});
reveal(location.hash.slice(1));
