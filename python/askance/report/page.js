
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

const search = document.querySelector(".filter input");
if (search) {
  const findings = [...document.querySelectorAll(".findings tbody tr")];
  const causes = [...document.querySelectorAll(".causes tr[data-cause]")];
  const texts = findings.map((row) => [...row.cells].map((c) => c.textContent).join("\n").toLowerCase());
  const reset = document.querySelector(".filter button");
  let chosen = null;

  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    findings.forEach((row, i) => {
      const ofCause = !chosen || row.dataset.cause === chosen.dataset.cause;
      row.hidden = !(ofCause && words.every((word) => texts[i].includes(word)));
    });
    for (const cause of causes) cause.classList.toggle("chosen", cause === chosen);
    const shown = findings.filter((row) => !row.hidden).length;
    const which = chosen ? `: ${chosen.cells[1].textContent}` : "";
    document.querySelector(".filter output").textContent = `${shown} of ${findings.length} lines${which}`;
    reset.hidden = !chosen && !search.value;
  };
  const choose = (cause) => {
    chosen = cause === chosen ? null : cause;
    filter();
    if (chosen) search.closest("section").scrollIntoView({ block: "nearest" });
  };

  for (const cause of causes) {
    cause.tabIndex = 0;
    cause.addEventListener("click", () => choose(cause));
    cause.addEventListener("keydown", (event) => event.key === "Enter" && choose(cause));
  }
  search.addEventListener("input", filter);
  reset.addEventListener("click", () => {
    search.value = "";
    choose(null);
  });
  filter();
}
