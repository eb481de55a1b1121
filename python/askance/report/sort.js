
const keyOf = (cell) => ("order" in cell.dataset ? Number(cell.dataset.order) : cell.textContent);
const collator = new Intl.Collator(undefined, { numeric: true });

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const body = heading.closest("table").tBodies[0];
    const rows = [...body.rows].sort((first, second) => {
      const [a, b] = [first, second].map((row) => keyOf(row.cells[heading.cellIndex]));
      if (a === "" || b === "") return (a === "") - (b === ""); // gaps stay last either way
      return sign * (typeof a === "number" ? a - b : collator.compare(a, b));
    });
    body.append(...rows);
  });
}
