"""Every shipped model is whole, and one that needs a build is built only for whoever runs it."""

import shutil
from importlib.metadata import version
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

import kugiri
from kugiri import ModelError, ScriptError
from kugiri.cli import make_app
from kugiri.runtime import cache, folder, integrity

ENGLISH = "We left early because snow was forecast. "


class Built(Exception):
    """Stands for the download and the build."""


@pytest.fixture
def with_adapter(tmp_path, monkeypatch):
    """The package as if it shipped `en`, `ja-clinical` and an adapter folder, `en-adapter`."""

    def built(source):
        raise Built(source.name)

    for name in "en", "ja-clinical":
        (tmp_path / name).symlink_to(folder.stored(name), target_is_directory=True)
    shutil.copytree(Path(__file__).parent / "stored/2/adapter", tmp_path / "en-adapter")
    monkeypatch.setattr(folder, "_SHIPPED", tmp_path)
    monkeypatch.setattr(cache, "built", built)


def call(*arguments, input=ENGLISH):
    return CliRunner().invoke(make_app(), arguments, input=input, catch_exceptions=False)


@pytest.mark.parametrize("name", folder.shipped())
def test_a_shipped_model_is_small_and_whole_and_has_its_card(name):
    path = folder.stored(name)
    assert sum(file.stat().st_size for file in path.iterdir()) <= 40_000_000
    config = folder.read_config(path)
    assert config.name == name
    assert config.checksums.items() <= integrity.checksums(path, config).items()
    card = (path / folder.CARD).read_text(encoding="utf-8")
    assert all(f"## {title}\n" in card for title in ("Data", "Licences", "Limits", "Scores"))


def test_asking_for_an_adapter_builds_it(with_adapter):
    with pytest.raises(Built, match="en-adapter"):
        call("parse", "--model", "en-adapter")


def test_help_and_the_default_models_build_nothing(with_adapter):
    for command in get_command(make_app()).commands:
        assert call(command, "--help").exit_code == 0
    for command in "parse", "segment", "clinical", "summarize", "chunk --max-chars 99":
        assert call(*command.split()).exit_code == 0


def test_the_version_is_the_package_s():
    assert call("--version").output == f"kugiri {version('kugiri')}\n"


def test_errors_that_name_models_build_nothing(with_adapter):
    with pytest.raises(ModelError, match="one of en, en-adapter, ja-clinical, or"):
        kugiri.load("english")
    with pytest.raises(ModelError, match="Use --model en or en-adapter,"):
        call("parse", "--model", "ja-clinical")
    with pytest.raises(ScriptError, match="Use the model en,"):
        kugiri.load("ja-clinical")(ENGLISH * 9)
    with pytest.raises(ScriptError, match="Use the model ja-clinical,"):
        kugiri.load("en")("夜間は良眠。食事は全量摂取。" * 5)


def test_an_adapter_that_cannot_do_the_job_is_refused_before_its_build(with_adapter):
    with pytest.raises(ModelError, match="gives no clinical roles"):
        call("clinical", "--model", "en-adapter")
    with pytest.raises(kugiri.InputError, match="no such file"):
        call("parse", "--model", "en-adapter", "missing.txt")
    with pytest.raises(ModelError, match="different labels"):
        kugiri.load(["en-adapter", "ja-clinical"])
