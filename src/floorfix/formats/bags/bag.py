"""The one way into a bag, which turns whatever the reader raises into a message."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from floorfix.core.errors import FloorfixError
from floorfix.formats.text import read_text

NONE = "none"  # given in place of a topic, to do without that sensor


class Message(NamedTuple):
    topic: str
    recorded: float  # seconds, by the recorder's clock
    body: Any

    @property
    def stamp(self) -> float:
        """When the sensor says that it measured, or else when the message was recorded."""
        return stamp_of(self.body) or self.recorded

    @property
    def frame(self) -> str:
        return getattr(getattr(self.body, "header", None), "frame_id", "").lstrip("/")


def stamp_of(body: Any) -> float:
    stamp = getattr(getattr(body, "header", None), "stamp", None)
    return stamp.sec + stamp.nanosec / 1e9 if stamp else 0.0


class Bag:
    """One recording, in one or several files. `definitions` is a folder with custom messages' .msg files."""

    def __init__(self, paths: Sequence[Path], definitions: Path | None = None) -> None:
        self.name, self._paths, self._definitions = str(paths[0]), list(paths), definitions

    def __enter__(self) -> Self:
        for path in self._paths:
            path.stat()
        custom = _read_definitions(self._definitions) if self._definitions else {}
        # Bags in SQLite from before ROS 2 Iron do not describe their messages.
        standard = get_typestore(Stores.ROS2_HUMBLE)
        with self._reading():
            self._reader = AnyReader(_files(self._paths), default_typestore=standard)
            self._reader.open()
            self.types = self._reader.typestore.fielddefs
            for known in (standard.fielddefs, custom):
                self._reader.typestore.register({k: v for k, v in known.items() if k not in self.types})
        self.topics = {each.topic: each.msgtype for each in self._reader.connections if each.msgcount}
        self.start, self.end = self._reader.start_time / 1e9, self._reader.end_time / 1e9
        return self

    def __exit__(self, *_: object) -> None:
        self._reader.close()

    def having(self, *kinds: str) -> list[str]:
        """The topics of these message types, such as `LaserScan`."""
        return sorted(topic for topic, kind in self.topics.items() if kind.rpartition("/")[2] in kinds)

    def named(self, option: str, topic: str, offered: Sequence[str]) -> str:
        """The topic that an option names, with or without its leading slash."""
        for each in offered:
            if each.lstrip("/") == topic.strip().lstrip("/"):
                return each
        choices = f"choose from {', '.join(offered)}" if offered else "it has none of that kind"
        raise FloorfixError(f"{self.name} has no {option} topic {topic!r}; {choices}")

    def count(self, topic: str) -> int:
        return sum(each.msgcount for each in self._reader.connections if each.topic == topic)

    def messages(self, *topics: str) -> Iterator[Message]:
        """In the order in which they were recorded."""
        connections = [each for each in self._reader.connections if each.topic in topics]
        with self._reading():
            for connection, time, content in self._reader.messages(connections) if connections else ():
                yield Message(
                    connection.topic, time / 1e9, self._reader.deserialize(content, connection.msgtype)
                )

    def first(self, topic: str) -> Message:
        for message in self.messages(topic):
            return message
        raise FloorfixError(f"{self.name} is cut short or damaged: it lists {topic}, but holds none of it")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # damage surfaces as anything, down to a failed assertion
            cause = " ".join(str(error).split())[:200].rstrip(".") or "its index does not match its content"
            mend = "`rosbag reindex`" if self.name.endswith((".bag", ".active")) else "`ros2 bag reindex`"
            mend = "`mcap recover`" if _files(self._paths)[0].suffix == ".mcap" else mend
            raise FloorfixError(
                f"{self.name} cannot be read: it is cut short, damaged or not a bag ({cause}). "
                f"{mend} may mend it"
            ) from error


def _files(paths: Sequence[Path]) -> list[Path]:
    """A recorder that was killed leaves a folder without its metadata.yaml, but with the messages."""
    files = []
    for path in paths:
        if path.name == "metadata.yaml":
            path = path.parent
        bare = path.is_dir() and not (path / "metadata.yaml").exists()
        files += (bare and sorted([*path.glob("*.db3"), *path.glob("*.mcap")])) or [path]
    return files


def _read_definitions(folder: Path) -> dict[str, Any]:
    types: dict[str, Any] = {}
    for file in folder.resolve().rglob("msg/*.msg"):
        try:
            types |= get_types_from_msg(read_text(file), f"{file.parents[1].name}/msg/{file.stem}")
        except Exception as error:
            raise FloorfixError(f"{file} is not a message definition") from error
    if not types:
        raise FloorfixError(f"{folder} holds no message definitions, which lie at PACKAGE/msg/NAME.msg")
    return types
