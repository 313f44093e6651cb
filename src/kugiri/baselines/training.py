"""Training SEGBOT and the classifier. Each keeps its best epoch on the dev documents."""

import shutil
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import torch
from safetensors.torch import save_file

from kugiri.baselines import NAMES, config, load
from kugiri.baselines.config import ClassifierConfig, Dictionaries, SegbotConfig
from kugiri.baselines.mecab import Mecab, Word
from kugiri.baselines.segbot import WEIGHTS, Segbot, describe
from kugiri.baselines.sentences import segmented, sentences
from kugiri.clinical.labels import FLAGS
from kugiri.document import Document
from kugiri.errors import InputError, KugiriError, ModelError
from kugiri.scoring import score
from kugiri.training.devices import has_bf16

Report = Callable[[int, Mapping[str, float]], object]
"""Told of each epoch's number and its dev scores."""

_BATCH_TOKENS = 400
_SPLITTER = "splitter"


def train_segbot(
    train: Sequence[Document],
    dev: Sequence[Document],
    folder: str | Path,
    *,
    mecab: Dictionaries | None = None,
    epochs: int = 12,
    rate: float = 4e-3,
    width: int = 128,
    seed: int = 0,
    device: str = "cpu",
    report: Report | None = None,
) -> None:
    """Train SEGBOT on documents with segments, and write it to a new folder."""
    folder = _checked(train, dev, Path(folder), labelled=False)
    mecab = _absolute(mecab or Dictionaries())
    tagger = Mecab(mecab)
    marked = [sentence for doc in train for sentence in _marked_sentences(doc, tagger)]
    pairs = [describe(word) for words, _ in marked for word in words]
    forms = Counter(form for form, _ in pairs)
    stored = SegbotConfig(
        mecab=mecab,
        width=width,
        words=tuple(sorted(form for form, count in forms.items() if count > 1)),
        tags=tuple(sorted({tag for _, tag in pairs})),
    )
    torch.manual_seed(seed)
    network = Segbot(stored).to(device)
    examples = [(network.indices(words), torch.tensor(lasts)) for words, lasts in marked]

    def evaluate() -> dict[str, float]:
        found = [segmented(Document(doc.text, doc.id), network.split) for doc in dev]
        return score(dev, found, resamples=0).headline()

    groups = [{"params": list(network.parameters()), "lr": rate}]
    _fit(network, network.loss, groups, examples, evaluate, epochs, seed, report)
    folder.mkdir(parents=True, exist_ok=True)
    save_file({k: v.clone() for k, v in network.cpu().state_dict().items()}, folder / WEIGHTS)
    config.write(stored, folder)


def train_classifier(
    train: Sequence[Document],
    dev: Sequence[Document],
    folder: str | Path,
    *,
    encoder: str,
    splitter: str | Path = "punct",
    separate: bool = False,
    mecab: Dictionaries | None = None,
    full_width: bool = False,
    epochs: int = 3,
    rate: float | None = None,
    seed: int = 0,
    device: str = "cpu",
    report: Report | None = None,
) -> None:
    """Train the one-segment classifier from a BERT's name or folder, and write it to a new folder.

    `splitter` is the baseline that will cut raw text for it. `separate` trains a network for each
    label, as the paper did, at three times the cost. `mecab` cuts a segment into words before the
    BERT's vocabulary does, and `full_width` first makes every character full-width. `rate` is by
    default 1e-4 for a small BERT and 4e-5 for a larger one.
    """
    from kugiri.baselines.classifier import Classifier

    folder = _checked(train, dev, Path(folder), labelled=True)
    if (given := load(splitter).config).roles or given.relations:
        raise ModelError(f"{splitter} is no splitter. Give {', '.join(NAMES)} or a SEGBOT folder.")
    tasks = ("role", *FLAGS)
    stored = ClassifierConfig(
        encoder=encoder,
        roles=tuple(sorted({s.role for doc in train for s in doc.segments if s.role})),
        networks=tuple((task,) for task in tasks) if separate else (tasks,),
        splitter=str(splitter) if splitter in NAMES else _SPLITTER,
        mecab=_absolute(mecab) if mecab else None,
        full_width=full_width,
    )
    torch.manual_seed(seed)
    classifier = Classifier(stored).to(device)
    examples = [
        p for doc in train for p in zip(classifier.subwords(doc), doc.segments, strict=True)
    ]

    def evaluate() -> dict[str, float]:
        figures = score(dev, map(classifier.label, dev), resamples=0).figures
        names = "role_weighted", "probable_f1", "negated_f1"
        return {name: figures[name] for name in names if name in figures}

    groups = []
    for network in classifier.networks:
        # Few rows of the table occur in the notes, and updating it would take most of a step.
        network.get_input_embeddings().requires_grad_(False)
        body = [weight for weight in network.base_model.parameters() if weight.requires_grad]
        head = set(network.parameters()) - set(network.base_model.parameters())
        default = 1e-4 if network.config.hidden_size <= 512 else 4e-5
        groups.append({"params": body, "lr": rate or default})
        groups.append({"params": [w for w in network.parameters() if w in head], "lr": 1e-3})
    hardware = torch.device(device)
    loss = torch.autocast(hardware.type, torch.bfloat16, has_bf16(hardware))(classifier.loss)
    _fit(classifier, loss, groups, examples, evaluate, epochs, seed, report)
    classifier.save(folder)
    if splitter not in NAMES:
        shutil.copytree(splitter, folder / _SPLITTER)
    config.write(stored, folder)


def _checked(
    train: Sequence[Document], dev: Sequence[Document], folder: Path, labelled: bool
) -> Path:
    config.check_new(folder)
    for name, docs in {"training": train, "dev": dev}.items():
        for doc in docs:
            if doc.text.strip() and not doc.segments:
                raise InputError(f"{name} {doc.name} has no segments. Give annotated notes.")
            if labelled and not all(segment.role for segment in doc.segments):
                raise InputError(f"{name} {doc.name} has a segment with no role. Label them all.")
        if not any(doc.segments for doc in docs):
            raise InputError(f"there are no {name} segments. Give annotated notes.")
    return folder


def _absolute(mecab: Dictionaries) -> Dictionaries:
    system = mecab.system and str(Path(mecab.system).resolve())
    return Dictionaries(system, tuple(str(Path(path).resolve()) for path in mecab.user))


def _marked_sentences(doc: Document, mecab: Mecab) -> list[tuple[list[Word], list[int]]]:
    """Each sentence's words, and the index of the last word of each of its segments."""
    ends = [segment.end for segment in doc.segments]
    marked = []
    for start, end in doc.sentences or sentences(doc.text):
        if words := mecab(doc.text[start:end]):
            starts = [start + word.start for word in words]
            inside = ends[bisect_left(ends, starts[0] + 1) : bisect_left(ends, end)]
            lasts = {bisect_left(starts, offset) - 1 for offset in inside}
            marked.append((words, sorted({*lasts, len(words) - 1})))
    return marked


def _batches[Example: tuple[Any, Any]](
    examples: Sequence[Example], random: Random
) -> list[list[Example]]:
    """Batches of inputs of like length, so that little is padding. Their number never varies."""
    batches: list[list[Example]] = [[]]
    for example in sorted(random.sample(examples, len(examples)), key=lambda pair: len(pair[0])):
        if batches[-1] and (len(batches[-1]) + 1) * len(example[0]) > _BATCH_TOKENS:
            batches.append([])
        batches[-1].append(example)
    return random.sample(batches, len(batches))


def _fit[Example: tuple[Any, Any]](
    network: torch.nn.Module,
    loss: Callable[[list[Example]], Any],
    groups: list[dict[str, Any]],
    examples: Sequence[Example],
    evaluate: Callable[[], dict[str, float]],
    epochs: int,
    seed: int,
    report: Report | None,
) -> None:
    if epochs < 1:
        raise KugiriError("epochs must be 1 or more.")
    random = Random(seed)
    steps = epochs * len(_batches(examples, random))
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.06 * steps), 1 - step / steps)
    )
    weights = {name: w for name, w in network.named_parameters() if w.requires_grad}
    best_score, best = -1.0, {}
    for epoch in range(1, epochs + 1):
        network.train()
        for batch in _batches(examples, random):
            loss(batch).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        network.eval()
        figures = evaluate()
        if (mean := fmean(figures.values())) >= best_score:
            best_score, best = mean, {name: w.detach().clone() for name, w in weights.items()}
        if report:
            report(epoch, figures)
    network.load_state_dict(best, strict=False)
