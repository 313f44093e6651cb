"""What Kugiri raises and warns with. No message quotes a user's text."""


class KugiriError(Exception):
    """A problem that the user can mend. The message names the place and the remedy."""


class InputError(KugiriError):
    """One file or document is unusable. A run over many may report it and go on."""


class ScriptError(InputError):
    """A text is in a writing system that the model cannot read."""


class ModelError(KugiriError):
    """A model is unknown, damaged or unfit for the job."""


class KugiriWarning(UserWarning):
    """Something was left out or changed, such as what an output format cannot hold."""
