"""What a command has left unchecked. It is said once as it happens, and then stands in every report."""

from fuzzcars.core.progress import SILENT, Progress


class Caveats:
    def __init__(self, progress: Progress = SILENT) -> None:
        self._progress = progress
        self._by_topic: dict[str, str] = {}

    def add(self, sentence: str, topic: str = "") -> None:
        """Of several on one topic, the first stands."""
        if (topic := topic or sentence) not in self._by_topic:
            self._by_topic[topic] = sentence
            self._progress.note(sentence)

    def merge(self, by_topic: dict[str, str]) -> None:
        for topic, sentence in by_topic.items():
            self.add(sentence, topic)

    @property
    def by_topic(self) -> dict[str, str]:
        return dict(self._by_topic)

    @property
    def sentences(self) -> list[str]:
        return list(self._by_topic.values())
