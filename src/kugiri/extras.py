"""The optional dependencies, and what to say when one is missing."""

from importlib.util import find_spec

from kugiri.errors import ModelError

TRAINING = ("torch", "transformers", "peft", "onnx", "onnxscript")
"""What training or exporting the network imports."""


def require(extra: str, user: str, *modules: str) -> None:
    """Raise ModelError, with the install command, if a module that `user` needs is missing."""
    for module in modules:
        if find_spec(module) is None:
            raise ModelError(
                f"{user} needs {module}. Install Kugiri with its {extra} extra: in a clone, "
                f'pip install ".[{extra}]"'
            )
