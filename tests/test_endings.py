"""A closed pipe, a closed stream, Ctrl-C, a full disk and a lack of memory end without a trace."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import kugiri
from kugiri import Document, Node, Segment
from kugiri.cli import main
from kugiri.formats.reading import Reader

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and devices")

KUGIRI = sys.executable, "-m", "kugiri"


@pytest.fixture(autouse=True)
def document(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    segments = Segment(0, 1, "plan"), Segment(2, 3, "plan")
    tree = (Node((0, 1, 2), "NS", "cause"),)
    kugiri.write(Document("a b", "a", segments=segments, tree=tree), "a.jsonl")


def run(command, **streams):
    streams = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE} | streams
    return subprocess.run([*KUGIRI, *command.split()], text=True, **streams)


def start(command):
    """In a group of its own, all of which gets Ctrl-C, as on a terminal."""
    return subprocess.Popen(
        [*KUGIRI, *command.split()],
        text=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@pytest.mark.parametrize("command", ["parse", "score a.jsonl", "agree a.jsonl", "shares"])
def test_a_closed_pipe_gets_no_message(command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        result = run(f"{command} a.jsonl", stdout=pipe)
    assert (result.returncode, result.stderr) == (1, "")


def test_closed_streams_do_not_stop_a_run_or_mix_warnings_into_it():
    def close():
        os.close(0)
        os.close(2)

    result = run("convert a.jsonl --to edus", stdout=subprocess.PIPE, preexec_fn=close)
    assert (result.returncode, result.stdout) == (0, "a\nb\n")


@pytest.mark.parametrize("command", ["parse", "agree a.jsonl", "shares"])
def test_a_full_disk_is_named(command):
    result = run(f"{command} a.jsonl --to jsonl -o /dev/full")
    message = "kugiri: cannot write /dev/full: No space left on device.\n"
    assert (result.returncode, result.stderr) == (1, message)


@pytest.mark.parametrize("command", ["score {}", "agree -o out.jsonl {}", "shares -o out.csv"])
def test_ctrl_c_while_reading_leaves_nothing(command):
    os.mkfifo("pipe.jsonl")
    arguments = f"{command.format('a.jsonl')} pipe.jsonl"
    # Opening a pipe waits for its reader.
    with start(arguments) as process, Path("pipe.jsonl").open("w"):
        os.killpg(process.pid, signal.SIGINT)
        assert (process.stderr.read().strip(), process.wait()) == ("", 130)
    assert sorted(path.name for path in Path().iterdir()) == ["a.jsonl", "pipe.jsonl"]


def test_ctrl_c_while_workers_start_shows_no_traceback():
    def importing(process):
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        workers = [c for c in children if b"spawn_main" in Path(f"/proc/{c}/cmdline").read_bytes()]
        return any("lib-dynload" in Path(f"/proc/{c}/maps").read_text() for c in workers)

    with start("parse a.jsonl --workers 2") as process:
        while process.poll() is None and not importing(process):
            time.sleep(0.002)
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
        assert process.wait() == 130


def test_a_lack_of_memory_gets_one_line(monkeypatch, capsys):
    def exhaust(*arguments):
        raise MemoryError

    monkeypatch.setattr(Reader, "_checked", exhaust)
    monkeypatch.setattr(sys, "argv", ["kugiri", "convert", "a.jsonl"])
    # Both would act on the process that runs the tests.
    monkeypatch.setattr("kugiri.cli.messages.set_up", lambda: None)
    monkeypatch.setattr("kugiri.cli._leave", sys.exit)
    with pytest.raises(SystemExit, match="1"):
        main()
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("kugiri: out of memory.")
