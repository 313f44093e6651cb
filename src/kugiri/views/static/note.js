// A notebook runs this once for each output, so a note that is set up is marked and left alone.
for (const note of document.querySelectorAll(".kugiri .note:not([data-ready])")) {
  note.dataset.ready = "";
  const segments = [...note.querySelectorAll(".segment")];
  const status = note.querySelector(".status");
  const hint = status.textContent;

  note.addEventListener("click", ({ target }) => {
    const chip = target.closest(".chip");
    if (!chip) return;
    chip.setAttribute("aria-pressed", chip.getAttribute("aria-pressed") === "false");
    const choices = [...note.querySelectorAll(".group")]
      .map((group) => [group.dataset.group, [...group.querySelectorAll('[aria-pressed="true"]')]])
      .filter(([, chips]) => chips.length);
    // A segment stays if it has one of the chosen labels from every group that has any.
    const wanted = ({ dataset }) => choices.every(([group, chips]) => {
      const labels = group === "flags" ? dataset.flags.split(" ") : [dataset[group]];
      return chips.some(({ value }) => labels.includes(value));
    });
    const kept = segments.filter((segment) => !segment.classList.toggle("faded", !wanted(segment)));
    status.textContent = choices.length ? `${kept.length} of ${segments.length} segments` : hint;
  });
}
