"""The batch commands: order, failures, safety of the output, resuming, workers and Dask."""

import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from unittest.mock import patch

import pytest
from typer.testing import CliRunner

import kugiri
from kugiri import Document, KugiriError, KugiriWarning, ModelError, Node, Segment
from kugiri.cli import make_app
from kugiri.corpus import pools
from kugiri.corpus.run import Run
from kugiri.corpus.tasks import Parcel
from kugiri.formats import FORMATS
from kugiri.formats.options import ReadOptions
from kugiri.formats.reading import Reader
from kugiri.formats.sources import find
from kugiri.formats.writing import make_output

pytestmark = pytest.mark.filterwarnings("ignore::kugiri.KugiriWarning")
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and devices")

# Dask would otherwise ask the system for the route to a public address, to learn its own.
LOOPBACK = """
import runpy, sys
def check(event, arguments):
    if event in ("socket.connect", "socket.bind") and arguments[1][0] != "127.0.0.1":
        raise SystemExit(f"{event} to {arguments[1]}")
from distributed.comm import inproc
inproc.global_manager._ip = "127.0.0.1"
sys.addaudithook(check)
del sys.argv[0]
runpy.run_module(sys.argv[0], run_name="__main__")
"""


def lines(number):
    texts = (f"We left at {n}, because snow was forecast." for n in range(number))
    return [json.dumps({"id": f"d{n % 90}", "text": text}) + "\n" for n, text in enumerate(texts)]


def call(*arguments):
    """Run a command in this process."""
    return CliRunner().invoke(make_app(), list(map(str, arguments)), catch_exceptions=False)


@contextmanager
def started(*arguments, **streams):
    streams = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    with subprocess.Popen([sys.executable, *map(str, arguments)], text=True, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def finished(output):
    journal = output.with_name(f".{output.name}.partial") / "journal"
    return journal.read_bytes().count(b"\n") - 1 if journal.exists() else 0


def run(source, target, name, work, settings=None, resume=True):
    inputs, reports = find([source], ReadOptions()), []
    output = make_output(target, FORMATS[name], inputs)
    Run(Reader(inputs, ReadOptions()), output, settings or {}, reports.append)(work, resume=resume)
    return [report for report in reports if report]


def whole(doc):
    if "at 3," in doc.text:
        raise KeyError(doc.text)
    return None if "at 5," in doc.text else replace(doc, segments=(Segment(0, len(doc.text)),))


def stop_at(number):
    def work(doc):
        if f"at {number}," in doc.text:
            raise KeyboardInterrupt
        return whole(doc)

    return work


def small_disk():
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in.jsonl").write_text("".join(lines(230)))
    return tmp_path / "in.jsonl"


def test_standard_input_to_standard_output_in_any_locale(cli, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    given = '{"text": "𠮷田"}\n{"id": "語", "text": "secret", "sentences": [[0, 9]]}\n{"text": ""}'
    result = cli("convert", "--from", "jsonl", "--to", "jsonl", input=given)
    assert [json.loads(line)["text"] for line in result.stdout.splitlines()] == ["𠮷田", ""]
    error, total = result.stderr.splitlines()
    assert error.startswith("kugiri: standard input, line 2: document '語': sentences[0]")
    assert (total, result.returncode) == ("kugiri: 1 of 3 documents failed.", 1)


def test_annotation_is_ignored_unless_it_is_kept(tmp_path):
    doc = Document("The ferry is late.", "f", segments=(Segment(0, 3), Segment(4, 18)))
    kugiri.write(replace(doc, extra={"n": 1}), tmp_path / "a.jsonl")

    def result(*arguments):
        return json.loads(call(*arguments, tmp_path / "a.jsonl", "--to", "jsonl").stdout)

    free, bound = result("parse"), result("parse", "--keep-segments")
    assert (len(free["segments"]), "given" in free, free["n"]) == (1, False, 1)
    assert (len(bound["segments"]), len(bound["tree"]), bound["given"]) == (2, 1, ["segments"])
    assert result("segment", "--keep-segments")["tree"] == []
    assert "The ferry is late." in call("parse", tmp_path / "a.jsonl").stdout


def test_an_unfit_model_is_refused_with_the_right_one(tmp_path):
    with pytest.raises(ModelError, match=r"no RST trees. Use --model en.*kugiri clinical"):
        call("parse", tmp_path, "--model", "ja-clinical")


def test_convert_reshapes_trees(tmp_path):
    segments = tuple(Segment(i, i + 1) for i in (0, 2, 4))
    doc = Document(
        "a b c", "x", ((0, 1), (2, 5)), segments, (Node((0, 1, 2, 3), "NNN", "joint-list"),)
    )
    kugiri.write(doc, tmp_path / "a.jsonl")

    def convert(source, *options):
        call("convert", tmp_path / source, *options, "-o", tmp_path / f"{source}.jsonl")
        [result] = kugiri.read(tmp_path / f"{source}.jsonl")
        return [(node.bounds, node.relation) for node in result.tree]

    assert convert("a.jsonl", "--sentence-leaves") == [((0, 1, 2), "joint-list")]
    assert convert("a.jsonl", "--binarise", "--coarse") == [
        ((0, 1, 3), "joint"),
        ((1, 2, 3), "joint"),
    ]
    assert convert("a.jsonl.jsonl", "--flatten") == [((0, 1, 2, 3), "joint")]


def test_an_input_is_never_overwritten(tmp_path):
    doc = Document("a b", "a", segments=(Segment(0, 1), Segment(2, 3)))
    kugiri.write(doc, tmp_path / "a.jsonl")
    kugiri.write(doc, tmp_path / "trees", format="rs3")
    (tmp_path / "trees/a.txt").write_text("a\nb")
    os.link(tmp_path / "a.jsonl", tmp_path / "link.jsonl")
    before = contents(tmp_path)
    for source, target, name in [
        ("a.jsonl", "a.jsonl", "jsonl"),
        ("a.jsonl", "link.jsonl", "jsonl"),
        (".", "a.jsonl", "jsonl"),
        ("trees", "trees", "text"),
        ("trees/a.rs3", "trees", "brat"),
    ]:
        with pytest.raises(KugiriError, match="is an input"):
            call("convert", tmp_path / source, "-o", tmp_path / target, "--to", name)
        assert contents(tmp_path) == before
    call("convert", tmp_path / "trees", "--raw-text", "-o", tmp_path / "trees", "--to", "brat")
    assert kugiri.read(tmp_path / "trees/a.ann")[0].text == "a\nb"


def test_a_run_in_which_nothing_works_keeps_the_old_output(tmp_path):
    (tmp_path / "bad.txt").write_bytes(b"\xff")
    (tmp_path / "out.jsonl").write_text("old")
    assert call("convert", tmp_path / "bad.txt", "-o", tmp_path / "out.jsonl").exit_code == 1
    assert sorted(contents(tmp_path).values()) == [b"old", b"\xff"]


@pytest.mark.parametrize(
    ("name", "target"),
    [("jsonl", "o.jsonl.gz"), ("csv", "o.csv"), ("rels", "o.rels"), ("html", "o"), ("brat", "o")],
)
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, source, name, target):
    errors = run(source, tmp_path / "whole" / target, name, whole)
    assert len(errors) == 1
    assert "line 4: document 'd3': unexpected KeyError" in errors[0] and "snow" not in errors[0]
    for stop in 205, 220:
        with pytest.raises(KeyboardInterrupt):
            run(source, tmp_path / "broken" / target, name, stop_at(stop))
    assert all(".partial" in str(path) for path in contents(tmp_path / "broken"))
    # A kill can tear the last line of each.
    for torn in [*tmp_path.glob("broken/**/journal"), *tmp_path.glob("broken/*/data")]:
        torn.write_bytes(torn.read_bytes() + b'["to')
    assert run(source, tmp_path / "broken" / target, name, stop_at(100)) == errors
    assert contents(tmp_path / "broken") == contents(tmp_path / "whole")


def test_resuming_is_refused_after_a_change(tmp_path, source):
    target = tmp_path / "out.jsonl"
    with pytest.raises(KeyboardInterrupt):
        run(source, target, "jsonl", stop_at(9), {"--size": "1"})
    with pytest.raises(KugiriError, match=r"--size changed.*--restart"):
        run(source, target, "jsonl", whole, {"--size": "2"})
    source.write_text("".join(lines(20)[1:]))
    with pytest.raises(KugiriError, match="the input changed"):
        run(source, target, "jsonl", whole, {"--size": "1"})
    assert finished(target) == 9
    run(source, target, "jsonl", whole, resume=False)
    assert len(kugiri.read(target)) == 17


@posix
def test_a_killed_run_resumes_but_not_with_another_model(tmp_path, en):
    given, target = lines(260), tmp_path / "out.jsonl"
    (tmp_path / "in.jsonl").write_text("".join(given))
    arguments = "-m", "kugiri", "parse", "--from", "jsonl", "-o", target, "--workers", 2
    with started(*arguments) as process:
        process.stdin.writelines(given[:-1])
        process.stdin.flush()
        wait_for(lambda: finished(target) > 0)
        with pytest.raises(KugiriError, match="another run"):
            call("parse", tmp_path / "in.jsonl", "-o", target)
        process.kill()
        # The pipe ends only when the workers, which share it, have gone too.
        process.stderr.read()
    assert not target.exists()

    other = shutil.copytree(en.folder, tmp_path / "other")
    config = json.loads((other / "model.json").read_bytes())
    (other / "model.json").write_text(json.dumps(config | {"context": config["context"] - 1}))
    with pytest.raises(KugiriError, match="the model changed"):
        call("parse", tmp_path / "in.jsonl", "-o", target, "--model", other)
    with (
        patch("importlib.metadata.version", return_value="99.0"),
        pytest.raises(KugiriError, match="the version of Kugiri changed"),
    ):
        call("parse", tmp_path / "in.jsonl", "-o", target)
    with pytest.warns(KugiriWarning, match="resuming"):
        assert call("parse", tmp_path / "in.jsonl", "-o", target).exit_code == 0
    assert kugiri.read(target) == [en(doc) for doc in kugiri.stream(tmp_path / "in.jsonl")]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "other", "out.jsonl"]


@posix
def test_ctrl_c_a_closed_pipe_and_a_full_disk_end_cleanly(tmp_path, source):
    target = tmp_path / "out.jsonl"
    convert = "-m", "kugiri", "convert", "--from", "jsonl", "--to", "jsonl"

    def interruptible():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with started(*convert, "-o", target, preexec_fn=interruptible) as process:
        process.stdin.writelines(lines(3))
        process.stdin.flush()
        wait_for(lambda: finished(target) == 3)
        process.send_signal(signal.SIGINT)
        [message] = process.stderr.read().strip().splitlines()
        assert message.startswith("kugiri: stopped after document") and process.wait() == 130

    with started(*convert, source, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == ""

    with started("-B", *convert, source, "-o", target, preexec_fn=small_disk) as process:
        assert process.stderr.read().endswith(f"cannot write {target}: File too large.\n")
        assert process.wait() == 1 and not target.exists()
    call("convert", source, "-o", target)
    assert kugiri.read(target) == kugiri.read(source)


@posix
@pytest.mark.parametrize("command", ["convert", "score", "agree", "shares"])
def test_a_full_standard_output_gets_one_line(tmp_path, command, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    tree = (Node((0, 1, 2), "NS", "cause"),)
    doc = Document("a b", "a", segments=(Segment(0, 1, "plan"), Segment(2, 3, "plan")), tree=tree)
    kugiri.write(doc, tmp_path / "a.jsonl")
    arguments = "-m", "kugiri", command, *[tmp_path / "a.jsonl"] * 2
    with Path("/dev/full").open("w") as full, started(*arguments, stdout=full) as process:
        [message] = process.stderr.read().splitlines()
        assert message.endswith("No space left on device.") and process.wait() == 1


@posix
def test_a_page_that_does_not_fit_leaves_the_old_one(tmp_path):
    kugiri.write(Document("a", "a", segments=(Segment(0, 1),)), tmp_path / "a.jsonl")
    (page := tmp_path / "page.html").write_text("old")
    before = contents(tmp_path)
    arguments = "-B", "-m", "kugiri", "score", *[tmp_path / "a.jsonl"] * 2, "--html", page
    with started(*arguments, preexec_fn=small_disk) as process:
        assert process.stderr.read() == f"kugiri: cannot write {page}: File too large.\n"
    assert contents(tmp_path) == before


def test_a_model_pickles_by_reference_and_loads_once(en):
    data = pickle.dumps(en)
    assert len(data) < 500
    assert pickle.loads(data) is pickle.loads(data)
    assert pickle.loads(data)("We left as it snowed.") == en("We left as it snowed.")
    with pytest.raises(ModelError, match="not the one that was sent"):
        pickle.loads(data.replace(en.fingerprint.encode(), b"0" * len(en.fingerprint)))


def test_a_missing_gpu_is_named(source, en):
    import onnxruntime

    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        pytest.skip("onnxruntime has its GPU provider")
    with pytest.raises(ModelError, match="onnxruntime-gpu"):
        call("parse", source, "--device", "cuda")


@posix
def test_a_terminal_gets_a_progress_bar(tmp_path, source, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = os.openpty()
    shown = b""
    with started("-m", "kugiri", "convert", source, "-o", tmp_path / "o.jsonl", stderr=terminal):
        os.close(terminal)
        # Reading a terminal whose other end has closed is an error.
        with suppress(OSError), os.fdopen(screen, "rb", 0) as file:
            while data := file.read(4096):
                shown += data
    assert b"230 documents" in shown and b"100%" in shown


def test_a_pool_reads_only_a_little_ahead():
    numbers = count()
    with pools.threads(2) as pool:
        results = pool.map(lambda doc: doc, ((n, Document("x", str(n))) for n in numbers))
        assert [(n, doc.id) for n, doc in islice(results, 50)] == [(n, str(n)) for n in range(50)]
    assert next(numbers) < 60


def test_what_is_sent_to_workers_shows_no_text():
    assert "secret" not in repr(Parcel.of([Document("secret")]))


def test_dask_equals_the_serial_run_though_a_worker_is_killed(tmp_path):
    pytest.importorskip("distributed")
    given, target, record = lines(400), tmp_path / "out.jsonl", tmp_path / "scheduler.json"
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    with ExitStack() as stack:
        log = stack.enter_context((tmp_path / "log").open("w"))

        def launch(module, *arguments):
            return stack.enter_context(started("-c", LOOPBACK, module, *arguments, stderr=log))

        launch("distributed.cli.dask_scheduler", *local, "--port", 0, "--scheduler-file", record)
        wait_for(lambda: record.exists() and record.read_text().rstrip().endswith("}"))
        address = json.loads(record.read_text())["address"]
        options = address, *local, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path
        workers = [launch("distributed.cli.dask_worker", *options) for _ in range(2)]
        wait_for(lambda: (tmp_path / "log").read_text().count("Registered to") == 2)
        client = launch("kugiri", "parse", "--from", "jsonl", "-o", target, "--scheduler", address)
        client.stdin.writelines(given[:300])
        client.stdin.flush()
        wait_for(lambda: finished(target) > 0 or client.poll() is not None)
        workers[0].kill()
        client.communicate("".join(given[300:]), timeout=120)
    logged = (tmp_path / "log").read_text()
    assert client.returncode == 0, logged
    assert "snow" not in logged
    (tmp_path / "in.jsonl").write_text("".join(given))
    call("parse", tmp_path / "in.jsonl", "-o", tmp_path / "serial.jsonl")
    assert target.read_bytes() == (tmp_path / "serial.jsonl").read_bytes()
