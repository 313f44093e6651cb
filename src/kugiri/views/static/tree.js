// A notebook runs this once for each output, so a tree that is set up is marked and left alone.
for (const tree of document.querySelectorAll(".kugiri .tree:not([data-ready])")) {
  tree.dataset.ready = "";
  const nodes = JSON.parse(tree.dataset.nodes).map(([bounds, nuclearity, head, about]) => (
    { bounds, nuclearity, head, about, start: bounds[0], end: bounds.at(-1), folded: false }
  ));
  const outline = tree.querySelector(".outline");
  const rows = [...outline.querySelectorAll(".row")];
  const status = tree.querySelector(".status");
  const hint = status.textContent;
  const slider = tree.querySelector("input");
  for (const knob of outline.querySelectorAll(".knob")) nodes[knob.dataset.node].knob = knob;

  let lit = [];
  let litBy = null;
  // A dot lights all its node's children. A row lights the nuclei, and only its own satellite.
  const light = (source) => {
    if (source === litBy) return;
    litBy = source;
    for (const row of lit) row.classList.remove("nucleus", "satellite");
    lit = [];
    const node = nodes[source?.dataset.node];
    status.textContent = node?.about ?? hint;
    if (!node) return;
    const own = rows.indexOf(source);
    [...node.nuclearity].forEach((role, child) => {
      const [start, end] = node.bounds.slice(child, child + 2);
      if (role === "S" && own >= 0 && (own < start || own >= end)) return;
      for (const row of rows.slice(start, end)) {
        row.classList.add(role === "N" ? "nucleus" : "satellite");
        lit.push(row);
      }
    });
  };
  for (const name of ["mouseover", "focusin"]) {
    outline.addEventListener(name, ({ target }) => light(target.closest("[data-node]")));
  }
  for (const name of ["mouseleave", "focusout"]) outline.addEventListener(name, () => light(null));

  // A folded node shows its head alone. Nodes come parents first, so the outermost fold wins.
  const fold = () => {
    const hidden = rows.map(() => false);
    const counts = new Map();
    let foldedUntil = 0;
    for (const node of nodes) {
      const inside = node.start < foldedUntil;
      if (node.knob) {
        node.knob.hidden = inside;
        node.knob.setAttribute("aria-expanded", !node.folded);
      }
      if (inside || !node.folded) continue;
      foldedUntil = node.end;
      hidden.fill(true, node.start, node.end)[node.head] = false;
      counts.set(node.head, node.end - node.start - 1);
    }
    rows.forEach((row, index) => {
      row.hidden = hidden[index];
      const { dataset } = row.querySelector(".text");
      if (counts.has(index)) dataset.folded = counts.get(index);
      else delete dataset.folded;
    });
  };
  tree.addEventListener("click", ({ target }) => {
    if (target.matches(".knob")) {
      const node = nodes[target.dataset.node];
      node.folded = !node.folded;
      const { top } = target.getBoundingClientRect();
      fold();
      // Rows above the dot may have gone or come. Keep it under the pointer.
      (tree.closest(".kugiri.cell") ?? window).scrollBy(0, target.getBoundingClientRect().top - top);
    } else if (target.dataset.fold) {
      for (const node of nodes) node.folded = Boolean(node.knob) && target.dataset.fold === "true";
      fold();
    }
  });

  const fade = () => {
    const limit = slider.valueAsNumber;
    const kept = rows.filter((row) => !row.classList.toggle("faded", row.dataset.depth > limit));
    tree.querySelector("output").textContent = `${kept.length} of ${rows.length} units`;
  };
  slider.addEventListener("input", fade);
  fade();
}
