"""Teachers, and the silver trees that they give raw text."""

import multiprocessing
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from itertools import batched, islice
from pathlib import Path

import torch
from steps import reporter
from treebank import Treebank

import kugiri
from kugiri.agreement import agree
from kugiri.runtime import folder
from kugiri.runtime.analysis import Analyser
from kugiri.runtime.parsing import Decoding, parse
from kugiri.runtime.subwords import Splitter
from kugiri.training import Settings
from kugiri.training.adapter import load_adapter
from kugiri.training.data import prepare
from kugiri.training.devices import move
from kugiri.training.learning import learn
from kugiri.training.run import save
from kugiri.training.stages import TorchStages

LARGE = {"encoder": "FacebookAI/roberta-large", "lora": 16, "adapter": True}
TEACHERS = [
    Settings(**LARGE, epochs=5, batch=2, encoder_rate=rate, seed=seed)
    for seed, rate in enumerate((4e-4, 3e-4, 5e-4, 4e-4))
]
KINDS = ("ensemble", "dt", "adt", "ast")

_SHARD = 25


def make(gold: Treebank, texts: Path, runs: Path, workers: int) -> tuple[Path, ...]:
    """Train the teachers and have them parse the texts into runs/silver. Returns their folders."""
    teachers = tuple(train_teacher(gold, runs, number) for number in range(len(TEACHERS)))
    parse_texts(teachers, texts, runs / "silver", workers)
    return teachers


def train_teacher(gold: Treebank, runs: Path, number: int) -> Path:
    """One of `TEACHERS`, as an adapter folder."""
    target = runs / f"teacher-{number}"
    if not (target / folder.CARD).exists():
        data = prepare(gold.train, gold.dev, None, 0)
        save(learn(data, target, TEACHERS[number], reporter(target)), target, {})
    return target


def parse_texts(teachers: Sequence[Path], texts: Path, target: Path, workers: int) -> None:
    """Cut the texts with the first teacher, and write each teacher's trees and the ensemble's.

    Each shard of the texts gets a folder, which appears only when it is whole.
    """
    docs = (kugiri.Document(doc.text, doc.id) for doc in kugiri.stream(texts) if doc.text.strip())
    shards = enumerate(batched(docs, _SHARD, strict=False))
    waiting = [(target / f"{n:06}", shard) for n, shard in shards]
    waiting = [(path, shard) for path, shard in waiting if not path.exists()]
    threads = max(1, torch.get_num_threads() // workers)
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, context, torch.set_num_threads, (threads,)) as pool:
        for done, _ in enumerate(pool.map(partial(_parse_shard, tuple(teachers)), waiting), 1):
            if done % 10 == 0:
                print(f"silver: {done} of {len(waiting)} shards", flush=True)


def read_silver(source: Path, kind: str, every: int = 1) -> Iterator[kugiri.Document]:
    """One of the `KINDS` of silver data, from every `every`-th document. It may come out empty."""

    def trees(name: str) -> Iterator[kugiri.Document]:
        paths = sorted(source.glob(f"*[0-9]/{name}.jsonl"))
        return islice(kugiri.stream(paths), 0, None, every)

    if kind in ("ensemble", "dt"):
        return trees("ensemble" if kind == "ensemble" else "teacher-0")
    agreed = agree([trees(f"teacher-{n}") for n in range(len(TEACHERS))], whole=kind == "adt")
    return (doc for doc in agreed if doc.tree)


def _parse_shard(teachers: tuple[Path, ...], shard: tuple[Path, Sequence[kugiri.Document]]) -> None:
    target, docs = shard
    ensemble = ensemble_of(teachers)
    trees: dict[str, list[kugiri.Document]] = {}
    for doc in docs:
        doc, readings = ensemble.read(doc)
        voters = {f"teacher-{n}": [reading] for n, reading in enumerate(readings)}
        for name, own in (voters | {"ensemble": readings}).items():
            tree = parse(own, ensemble.config, Decoding(alternatives=name == "ensemble"))
            trees.setdefault(name, []).append(replace(doc, tree=tree))
    unfinished = target.with_suffix(".partial")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir(parents=True)
    for name, parsed in trees.items():
        kugiri.write(parsed, unfinished / f"{name}.jsonl")
    unfinished.rename(target)


@cache
def ensemble_of(teachers: tuple[Path, ...]) -> Analyser:
    """The teachers in torch. Only the encoders use a GPU, where a parse's small calls queue."""
    members = []
    for teacher in teachers:
        config = folder.read_config(teacher)
        network = load_adapter(teacher, config)
        if torch.cuda.is_available():
            move(network.encoder.bfloat16(), "cuda")
        splitter = Splitter(folder.read_tokenizer(teacher))
        members.append(Analyser(config, splitter, TorchStages(network)))
    return replace(members[0], others=tuple(members[1:]))
