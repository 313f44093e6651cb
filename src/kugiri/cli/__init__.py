"""The `kugiri` command."""

import pkgutil
from importlib import import_module

import typer

from kugiri.cli import commands
from kugiri.errors import KugiriError


def make_app() -> typer.Typer:
    """The application, with a command for each module in `commands`."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        # A rich traceback can show local variables, and so a note's text.
        pretty_exceptions_enable=False,
    )

    @app.callback()
    def kugiri() -> None:
        """Cut text into clause-sized segments and say what each does."""

    for module in pkgutil.iter_modules(commands.__path__):
        app.command(module.name)(import_module(f"{commands.__name__}.{module.name}").command)
    return app


def main() -> None:
    """Run the command line."""
    try:
        make_app()(prog_name="kugiri")
    except KugiriError as error:
        typer.echo(f"kugiri: {error}", err=True)
        raise SystemExit(1) from None
