"""`kugiri clinical`."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from typer import Option

from kugiri import baselines
from kugiri.cli.batch import Batch, batch_command, kept
from kugiri.cli.options import KeepSegments, KeepSentences
from kugiri.document import Document


def _names(help: str) -> Any:
    return Option(metavar="NAME", help=f"{help} Repeat it, or list several with commas.")


@batch_command(model="ja-clinical")
def command(
    batch: Batch,
    keep_segments: KeepSegments = False,
    keep_sentences: KeepSentences = False,
    role: Annotated[list[str] | None, _names("Only this role, such as plan.")] = None,
    certainty: Annotated[list[str] | None, _names("Only this level: high, middle or low.")] = None,
    probable: Annotated[
        bool | None, Option("--probable/--firm", help="Only hedged segments, or only the others.")
    ] = None,
    negated: Annotated[
        bool | None,
        Option("--negated/--affirmed", help="Only negated segments, or only the others."),
    ] = None,
    heading: Annotated[
        list[str] | None, _names("Only under a heading that has this in it.")
    ] = None,
    not_heading: Annotated[list[str] | None, _names("Never under such a heading.")] = None,
) -> None:
    """Cut Japanese clinical notes into segments, each with its role and certainty.

    With a filter, the other segments' text becomes spaces, so that offsets still index the note,
    and a note with no match is left out. Not for clinical decisions.
    """
    from kugiri.clinical import Filter

    names = {"role": role, "certainty": certainty, "heading": heading, "not_heading": not_heading}
    conditions: dict[str, Any] = {
        key: [name.strip() for value in values for name in value.replace("、", ",").split(",")]
        for key, values in names.items()
        if values
    }
    filtered = conditions or (probable, negated) != (None, None)
    # The splitters among the baselines give segments without roles.
    model = batch.load(None if baselines.is_baseline(batch.model[0]) and not filtered else "roles")
    work: Callable[[Document], Document | None]
    work = analyse = partial(model, keep_segments=keep_segments, keep_sentences=keep_sentences)
    if filtered:
        roles = model.config.roles
        keep = Filter(**conditions, probable=probable, negated=negated, known_roles=roles)
        work = partial(_filtered, analyse, keep)
    batch.run(work, annotation=kept(keep_segments, keep_sentences))


def _filtered(
    analyse: Callable[[Document], Document], keep: Callable[[Document], Document], doc: Document
) -> Document | None:
    doc = keep(analyse(doc))
    return doc if doc.segments else None
