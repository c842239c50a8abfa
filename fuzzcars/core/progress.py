"""How long work tells whoever is watching."""


class Progress:
    """Says nothing. The command line has subclasses that do. All text is plain: no markup."""

    def update(self, stage: str, done: float = 0, total: float | None = None, detail: str = "") -> None:
        """Where a stage stands. A new stage name ends the one before. Cheap enough to call in a loop."""

    def note(self, text: str) -> None:
        """A line that stays on the screen."""


SILENT = Progress()
