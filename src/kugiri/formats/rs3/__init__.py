"""rs3 and rs4, the XML of RSTTool and rstWeb."""

from kugiri.formats.rs3.erst import drop_stale
from kugiri.formats.rs3.reader import loads
from kugiri.formats.rs3.writer import dumps, dumps_rs4

__all__ = ["drop_stale", "dumps", "dumps_rs4", "loads"]
