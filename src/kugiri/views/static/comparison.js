// Pointing at a relation lights the rows of its node's children.
let lit = [];
document.addEventListener("mouseover", ({ target }) => {
  for (const row of lit) row.classList.remove("nucleus", "satellite");
  lit = [];
  if (!target.dataset.rows) return;
  const rows = [...target.closest(".outline").querySelectorAll(".row")];
  const bounds = target.dataset.rows.split(" ");
  [...target.dataset.nuclearity].forEach((role, child) => {
    for (const row of rows.slice(bounds[child], bounds[child + 1])) {
      row.classList.add(role === "N" ? "nucleus" : "satellite");
      lit.push(row);
    }
  });
});
