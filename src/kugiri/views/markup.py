"""Elements and whole pages. A plain string is always escaped, so a user's text stays text."""

import base64
import hashlib
from collections.abc import Iterable
from functools import cache
from html import escape
from importlib.resources import files

from kugiri.views.text import printable


class Markup(str):
    """HTML or SVG that is not to be escaped again."""

    __slots__ = ()


def join(parts: Iterable[str]) -> Markup:
    """The parts one after another, escaped unless they are markup."""
    return Markup("".join(p if isinstance(p, Markup) else escape(printable(p)) for p in parts))


def tag(name: str, /, *children: str, **attributes: str | float | None) -> Markup:
    """An element. `class_` and `data_row` give `class` and `data-row`; None omits an attribute."""
    start = name
    for key, value in attributes.items():
        if value is not None:
            text = join([value]) if isinstance(value, str) else round(value, 2)
            start += f' {key.rstrip("_").replace("_", "-")}="{text}"'
    return Markup(
        f"<{start}>" if name in ("input", "meta") else f"<{start}>{join(children)}</{name}>"
    )


def classes(*always: str, **flags: object) -> str:
    """A class attribute: the names in `always`, and those of the true `flags`."""
    return " ".join([*always, *(name for name, flag in flags.items() if flag)])


@cache
def asset(name: str) -> Markup:
    """A style sheet or script from the package."""
    return Markup((files("kugiri.views") / "static" / name).read_text(encoding="utf-8"))


def header(title: str, *facts: str) -> Markup:
    """A view's title, and a line of facts about it."""
    return tag("header", tag("h1", title), tag("p", " · ".join(filter(None, facts))))


def fragment(body: str, assets: Iterable[str], class_: str = "") -> Markup:
    """A view with its styles and scripts, which reach nothing else on the page that holds it."""
    names = ["base.css", *assets]
    return join(
        [
            *(tag("style", asset(name)) for name in names if name.endswith(".css")),
            tag("div", body, class_=f"kugiri {class_}".strip()),
            *(tag("script", asset(name)) for name in names if name.endswith(".js")),
        ]
    )


def page(title: str, body: str, assets: Iterable[str]) -> str:
    """A whole page. Its policy lets it fetch nothing, and run only the package's own scripts."""
    names = ["page.css", *assets]
    digests = [hashlib.sha256(asset(n).encode()).digest() for n in names if n.endswith(".js")]
    scripts = " ".join(f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests)
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    if scripts:
        policy += f"; script-src {scripts}"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=Markup(policy)),
        tag("title", title),
    )
    return f"<!doctype html>\n{tag('html', head, tag('body', fragment(body, names)), lang='en')}\n"
