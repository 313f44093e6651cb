"""A loaded model: the public way to analyse text."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import cached_property, lru_cache, partial
from os import PathLike
from pathlib import Path

from kugiri import baselines
from kugiri.document import Document, Segment
from kugiri.errors import InputError, ModelError, ScriptError
from kugiri.runtime import folder, integrity
from kugiri.runtime.analysis import Analyser
from kugiri.runtime.config import ModelConfig
from kugiri.runtime.cores import default_threads
from kugiri.runtime.graphs import Graphs
from kugiri.runtime.parsing import Decoding
from kugiri.runtime.scripts import unreadable_script
from kugiri.runtime.subwords import Splitter
from kugiri.validation import validate


def load(
    name: str | Path | Sequence[str | Path] = "en",
    *,
    device: str = "cpu",
    threads: int | None = None,
    hard_boundaries: bool = False,
    alternatives: bool = False,
    greedy: bool = False,
) -> Model:
    """Load a shipped model by name, a model folder, or one of `kugiri.baselines`.

    A list of models is an ensemble: the first segments, and their probabilities are averaged.
    `device` is "cpu" or "cuda". `threads` is how many cores to use: by default all, up to eight.
    `hard_boundaries` makes every sentence and paragraph a subtree. With `alternatives`, each node
    lists its likely splits and labels. `greedy` takes the likeliest split of each span in turn.
    """
    names = (name,) if isinstance(name, str | PathLike) else tuple(name)
    decoding = Decoding(hard_boundaries, alternatives, greedy)
    if not names:
        raise ModelError("An ensemble needs at least one model.")
    for one in filter(baselines.is_baseline, names):
        if len(names) > 1 or decoding != Decoding():
            raise ModelError(
                f"{one} is a baseline, which joins no ensemble and has no decoding options. "
                "Use it alone."
            )
        return baselines.load(one, device=device, threads=threads)
    return Model(names, device, threads, decoding)


class Model:
    """Analyses texts. One model may be shared between threads, and pickles by reference.

    `folder` and `config` are those of an ensemble's first model.
    """

    def __init__(
        self, names: Sequence[str | Path], device: str, threads: int | None, decoding: Decoding
    ) -> None:
        # A shipped model is found by name, as another machine installs it elsewhere.
        places = tuple(n if n in folder.shipped() else Path(n).resolve() for n in names)
        self._set_up(places, device, threads, decoding)
        # Before `locate`, which may spend minutes on a download and a build.
        _check_alike(names, [folder.read_config(folder.stored(name)) for name in names])
        self._folders = [folder.locate(name) for name in names]
        configs = [folder.read_config(path) for path in self._folders]
        self.folder, self.config = self._folders[0], configs[0]
        first, *others = (
            _analyser(path, config, device, self._threads)
            for path, config in zip(self._folders, configs, strict=True)
        )
        self._analyse = replace(first, others=tuple(others), decoding=decoding)

    def __call__(
        self, text: str | Document, *, keep_segments: bool = False, keep_sentences: bool = False
    ) -> Document:
        """Analyse one text.

        A document keeps its id and extra fields. Its annotation is ignored, unless `keep_segments`
        or `keep_sentences` makes that layer binding; the result's `given` then says so.
        """
        return self._analyse(self._admit(text, keep_segments, keep_sentences))

    def segment(
        self, text: str | Document, *, keep_segments: bool = False, keep_sentences: bool = False
    ) -> Document:
        """Find only the sentences and segments of one text."""
        return self._analyse(self._admit(text, keep_segments, keep_sentences), labels=False)

    def pipe(
        self,
        texts: Iterable[str | Document],
        *,
        keep_segments: bool = False,
        keep_sentences: bool = False,
        segment_only: bool = False,
    ) -> Iterator[Document]:
        """Analyse many texts, lazily and in order, several at a time."""
        if isinstance(texts, str):
            raise TypeError("pipe takes many texts. Call the model itself on one.")
        method = self.segment if segment_only else self.__call__
        one = partial(method, keep_segments=keep_segments, keep_sentences=keep_sentences)
        return self._pipe(one, texts)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the model's files."""
        return "+".join(map(folder.fingerprint, self._folders))

    def __reduce__(self) -> tuple[Callable[..., Model], tuple[object, ...]]:
        return _unpickle, (*self._reference, self.fingerprint)

    def __repr__(self) -> str:
        return f"<kugiri.Model {self.config.name}>"

    def _set_up(
        self, places: tuple[str | Path, ...], device: str, threads: int | None, decoding: Decoding
    ) -> None:
        """Keep what `load` needs to open this model again in another process."""
        if threads is not None and threads < 1:
            raise ModelError("A model needs at least one thread.")
        self._reference = places, device, threads, decoding
        self._threads = threads or default_threads()

    def _pipe(
        self, one: Callable[[str | Document], Document], texts: Iterable[str | Document]
    ) -> Iterator[Document]:
        if self._threads == 1:
            yield from map(one, texts)
            return
        pending: deque[Future[Document]] = deque()
        with ThreadPoolExecutor(self._threads) as pool:
            for text in texts:
                pending.append(pool.submit(one, text))
                if len(pending) >= 2 * self._threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def _admit(self, text: str | Document, keep_segments: bool, keep_sentences: bool) -> Document:
        """The input, checked, with only the annotation that is to be kept."""
        if not isinstance(text, str | Document):
            raise TypeError(f"Expected a str or a Document, not {type(text).__name__}.")
        source = Document(text) if isinstance(text, str) else text
        doc = Document(source.text, source.id, extra=source.extra)
        if keep_segments:
            bare = tuple(Segment(s.start, s.end, extra=s.extra) for s in source.segments)
            doc = replace(doc, segments=bare, given=("segments",))
        if keep_sentences:
            doc = replace(doc, sentences=source.sentences, given=(*doc.given, "sentences"))
        for layer in doc.given:
            if not getattr(doc, layer) and doc.text.strip():
                raise InputError(
                    f"{doc.name} has no {layer} to keep. Give a document that has them, or let "
                    "the model find them."
                )
        validate(doc)
        if script := unreadable_script(doc.text, self.config.scripts):
            raise ScriptError(
                f"{doc.name} is mostly in {script} script, which the model {self.config.name} "
                f"cannot read. {_advice(script)}"
            )
        return doc


def _analyser(path: Path, config: ModelConfig, device: str, threads: int) -> Analyser:
    integrity.verify(path, config)
    splitter = Splitter(folder.read_tokenizer(path))
    analyser = Analyser(config, splitter, Graphs(path, config, device, threads))
    integrity.probe(path, config, analyser)
    return analyser


def _check_alike(names: Sequence[str | Path], configs: Sequence[ModelConfig]) -> None:
    first = configs[0]
    for name, config in zip(names, configs, strict=True):
        if (config.relations, config.roles) != (first.relations, first.roles):
            difference = "labels"
        elif config.decoder != first.decoder:
            difference = "decoders"
        else:
            continue
        raise ModelError(
            f"{names[0]} and {name} have different {difference}, so they cannot be an ensemble. "
            "Run each alone, and compare their trees with `kugiri agree`."
        )


def _advice(script: str) -> str:
    for name, path in folder.shipped().items():
        if script in folder.read_config(path).scripts:
            return f"Use the model {name}, or train one for its language with `kugiri train`."
    return "Train a model for its language with `kugiri train`."


@lru_cache(maxsize=4)
def _unpickle(
    names: tuple[str | Path, ...],
    device: str,
    threads: int | None,
    decoding: Decoding,
    fingerprint: str,
) -> Model:
    """A worker loads each model once, however many tasks bring it."""
    model = load(names, device=device, threads=threads, **asdict(decoding))
    if model.fingerprint != fingerprint:
        raise ModelError(
            f"The model {model.config.name} here is not the one that was sent. Install the same "
            "one everywhere, with any model that it builds on."
        )
    return model
