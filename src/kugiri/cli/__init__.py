"""The `kugiri` command."""

import os
import pkgutil
import sys
import threading
from importlib import import_module
from typing import TYPE_CHECKING, Annotated

from kugiri.cli import commands, messages, startup
from kugiri.errors import KugiriError

if TYPE_CHECKING:
    from typer import Typer


def make_app() -> Typer:
    """The application, with a command for each module in `commands`."""
    # Imported here, where `main` is ready for Ctrl-C.
    import typer

    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        # A rich traceback can show local variables, and so a note's text.
        pretty_exceptions_enable=False,
        # Left until Python exits, a full disk or a closed pipe would end in its own complaint.
        result_callback=lambda *_, **__: sys.stdout.flush(),
    )

    @app.callback()
    def kugiri(
        version: Annotated[
            bool, typer.Option("--version", callback=_print_version, help="Show the version.")
        ] = False,
    ) -> None:
        """Cut text into clause-sized segments and say what each does."""

    for module in pkgutil.iter_modules(commands.__path__):
        app.command(module.name)(import_module(f"{commands.__name__}.{module.name}").command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"kugiri {version('kugiri')}", flush=True)
        raise SystemExit(0)


def main() -> None:
    """Run the command line."""
    startup.tune(sys.argv[1:])
    messages.set_up()
    try:
        make_app()(prog_name="kugiri")
    except KugiriError as error:
        messages.say(str(error))
        _leave(1)
    except OSError as error:
        messages.say(f"{error.filename or 'cannot go on'}: {error.strerror or 'system error'}.")
        _leave(1)
    except MemoryError:
        messages.say("out of memory. Split the longest documents, or use fewer --workers.")
        _leave(1)
    except KeyboardInterrupt:
        _leave(130)
    except SystemExit as stop:
        if stop.code == 130:
            _leave(130)
        raise


def _leave(status: int) -> None:
    """Exit without a second complaint about a full disk, or a wait for a long document."""
    try:
        sys.stdout.flush()
    except OSError:
        os._exit(status)
    if any(thread.name.startswith("kugiri") for thread in threading.enumerate()):
        os._exit(status)
    raise SystemExit(status)
