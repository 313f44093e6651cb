"""`kugiri chunk`."""

from functools import partial
from typing import Annotated

from typer import Option

from kugiri.cli.batch import Batch, batch_command
from kugiri.errors import KugiriError


@batch_command(model="en")
def command(
    batch: Batch,
    max_chars: Annotated[
        int | None, Option(min=1, metavar="N", help="The most characters in a chunk.")
    ] = None,
    max_tokens: Annotated[
        int | None, Option(min=1, metavar="N", help="The most tokens, special ones included.")
    ] = None,
    tokenizer: Annotated[
        str | None,
        Option(metavar="NAME", help="A tokenizer.json, its folder, or a Hugging Face model."),
    ] = None,
) -> None:
    """Cut text into chunks where the discourse is weakest.

    An input's own tree is used if it has one. Text that the model cannot read is cut by layout.
    """
    from kugiri.chunking import make_budget, with_chunks

    if (max_chars is None) == (max_tokens is None) or (max_tokens is None) != (tokenizer is None):
        raise KugiriError("give one budget: --max-chars N, or --max-tokens N --tokenizer NAME.")
    budget = make_budget(max_chars, max_tokens, tokenizer)
    work = partial(with_chunks, budget=budget, model=batch.load())
    batch.run(work, annotation=["sentences", "segments", "tree"])
