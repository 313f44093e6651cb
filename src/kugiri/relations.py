"""Maps from fine relations to coarse classes."""

import hashlib
import json
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from kugiri import limits
from kugiri.document import Document, Node
from kugiri.errors import InputError, KugiriError, KugiriWarning
from kugiri.tree import make_node

_GUM = """adversative attribution causal context contingency elaboration evaluation explanation
    joint mode organization purpose restatement same-unit topic"""

# The 16 classes of Carlson and Marcu (2001), and the two that hold the structure together.
_RST_DT = {
    "attribution": "attribution-negative",
    "background": "circumstance",
    "cause": "cause-result result consequence",
    "comparison": "preference analogy proportion",
    "condition": "hypothetical contingency otherwise",
    "contrast": "concession antithesis",
    "elaboration": """elaboration-additional elaboration-general-specific elaboration-part-whole
        elaboration-process-step elaboration-object-attribute elaboration-set-member example
        definition""",
    "enablement": "purpose",
    "evaluation": "interpretation conclusion comment",
    "explanation": "evidence explanation-argumentative reason",
    "joint": "list disjunction",
    "manner-means": "manner means",
    "same-unit": "",
    "summary": "restatement",
    "temporal": "temporal-before temporal-after temporal-same-time sequence inverted-sequence",
    "textual-organization": "textualorganization",
    "topic-change": "topic-shift topic-drift",
    "topic-comment": """problem-solution question-answer statement-response comment-topic
        rhetorical-question""",
}


@dataclass(frozen=True, slots=True)
class RelationMap:
    """Gives the class of a relation in any letter case. A class is its own class."""

    name: str
    """How a signature names the map: a built-in name, or a digest of a file's entries."""
    classes: Mapping[str, str]

    def __call__(self, relation: str) -> str:
        key = relation.casefold()
        if key not in self.classes and self.name == "gum":
            key = key.partition("-")[0]
        elif self.name == "rst-dt":
            # These mark an embedded unit, and which side holds the consequence or the like.
            key = re.sub(r"(-[ns])?(-e)?$", "", key)
        if key in self.classes:
            return self.classes[key]
        if self.name in _BUILT_IN:
            raise KugiriError(
                f"the relation map {self.name!r} has no class for the relation {relation!r}. "
                "Use the map of the treebank that the labels come from, or a file of your own."
            )
        message = f"the relation map does not list {relation!r}, which keeps its name"
        warnings.warn(message, KugiriWarning, stacklevel=1)
        return relation


_BUILT_IN = {
    "gum": {name: name for name in _GUM.split()},
    "rst-dt": {fine: name for name, rest in _RST_DT.items() for fine in (name, *rest.split())},
}


def relation_map(name_or_path: str | PathLike[str]) -> RelationMap:
    """The map "gum" (15 classes), "rst-dt" (18), or the one in a file.

    The file is a JSON object, or has a relation and its class on each line.
    """
    if isinstance(name_or_path, str) and (name := name_or_path.lower()) in _BUILT_IN:
        return RelationMap(name, _BUILT_IN[name])
    path = Path(name_or_path)
    try:
        text = limits.read_whole(path, limits.MAX_SETTINGS_BYTES).decode("utf-8-sig")
    except InputError:
        raise KugiriError(
            f"{path}: over {limits.MAX_SETTINGS_BYTES:,} bytes, the limit for a relation map. Name "
            "a file that lists only relations and their classes."
        ) from None
    except OSError as error:
        raise KugiriError(
            f"{path}: {error.strerror}. A relation map is gum, rst-dt or a file."
        ) from None
    except UnicodeDecodeError:
        raise KugiriError(f"{path}: the relation map is not UTF-8. Save it as UTF-8.") from None
    entries = _json_entries if text.lstrip().startswith(("{", "[")) else _line_entries
    classes: dict[str, str] = {}
    for relation, name in entries(text, path):
        if classes.setdefault(relation.casefold(), name).casefold() != name.casefold():
            raise KugiriError(
                f"{path}: the relation {relation!r} has two classes. "
                "Give it one, and put relations before their classes."
            )
    if not classes:
        raise KugiriError(f"{path}: the relation map is empty. List each relation and its class.")
    # A model trained on classes predicts classes, and those go through the map again when scored.
    for name in list(classes.values()):
        if classes.setdefault(name.casefold(), name).casefold() != name.casefold():
            raise KugiriError(
                f"{path}: {name!r} is both a class and a relation of another. Rename the class."
            )
    digest = hashlib.sha256(json.dumps(sorted(classes.items())).casefold().encode()).hexdigest()
    return RelationMap(f"file-{digest[:8]}", classes)


def _json_entries(text: str, path: Path) -> list[tuple[str, str]]:
    try:
        # As a tuple of pairs, an object keeps a key that it repeats.
        entries = json.loads(text, object_pairs_hook=tuple)
    except json.JSONDecodeError as error:
        raise KugiriError(f"{path}, line {error.lineno}: {error.msg}. Mend the JSON.") from None
    except ValueError, RecursionError:
        entries = None
    if not isinstance(entries, tuple) or not all(isinstance(v, str) and v for _, v in entries):
        raise KugiriError(f'{path}: write the relation map as {{"relation": "class", ...}}.')
    return [(relation.strip(), name.strip()) for relation, name in entries]


def _line_entries(text: str, path: Path) -> list[tuple[str, str]]:
    entries = []
    for number, line in enumerate(text.splitlines(), 1):
        cells = re.split(r"[\t,;]", line) if re.search(r"[\t,;]", line) else line.split()
        cells = [cell for raw in cells if (cell := raw.strip().strip('"').strip())]
        if not cells or cells[0].startswith("#"):
            continue
        if len(cells) != 2:
            raise KugiriError(
                f"{path}, line {number}: expected two columns, a relation and its class. "
                "Separate them with a tab or a comma, and start a comment with #."
            )
        entries.append((cells[0], cells[1]))
    return entries


def relabel(doc: Document, mapping: RelationMap) -> Document:
    """Replace each relation with its class."""

    def coarsen(node: Node) -> Node:
        classes = [name and mapping(name) for name in node.child_relations]
        coarse = make_node(node.bounds, node.nuclearity, classes)
        return replace(node, relation=coarse.relation, relations=coarse.relations)

    return replace(doc, tree=tuple(map(coarsen, doc.tree)))
