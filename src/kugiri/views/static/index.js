document.querySelector("input").addEventListener("input", ({ target }) => {
  const plain = (text) => text.normalize("NFKC").toLowerCase();
  const wanted = plain(target.value.trim());
  for (const row of document.querySelectorAll("tbody tr")) {
    const cells = [row.firstElementChild, row.lastElementChild];
    row.hidden = !cells.some((cell) => plain(cell.textContent).includes(wanted));
  }
});
