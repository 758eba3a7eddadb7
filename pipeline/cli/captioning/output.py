"""`--out`: write each caption as it comes, and let the same command carry on after a break.

A hidden journal holds the settings, and then a line for each piece of text, which is saved there before it is added to
its file. So a file is ours to add to only while it is the beginning of what the journal holds for it.
"""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from mimicap.pipeline.cli.captioning.formats import Format
from mimicap.pipeline.cli.captioning.results import Captioned
from mimicap.pipeline.core.atomic import write_text
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.video.scan import VideoFile

VERSION = 1
ADVICE = "Choose another --out, or pass --overwrite to replace it and caption everything again."


class Entry(NamedTuple):
    """A line of the journal. `video` and `file` are relative to its folder, so that they can all be moved together."""

    video: str
    stamp: str
    scene: int
    scenes: int
    file: str
    text: str


class Output:
    """One file, or for subtitles, a folder with a file for each video."""

    def __init__(self, out: Path, form: Format, videos: Sequence[VideoFile]) -> None:
        is_folder = form.subtitles and (out.is_dir() or out.suffix.lower() not in (f".{form.name}", ".txt"))
        self.out, self.form, self.folder = out, form, out if is_folder else out.parent
        self.journal = self.folder / f".{form.name if is_folder else out.name}.resume"
        # Without a byte-order mark, Excel reads CSV in the system's old encoding.
        self.header = ("\ufeff" if form.name == "csv" else "") + form.header
        self.videos = {self._key(video.path): video for video in videos}
        self.files = {
            key: f"{_stem(video)}.{form.name}" if is_folder else out.name for key, video in self.videos.items()
        }
        self.waiting: list[VideoFile] = []
        self.done: set[tuple[VideoFile, int]] = set()
        self._begun: set[str] = set()
        self._check_files(is_folder)

    @contextmanager
    def resumed(self, settings: Mapping[str, Any], overwrite: bool) -> Iterator[None]:
        """Hold the output against other runs, and find the videos that are `waiting` and the scenes that are `done`."""
        lock = FileLock(self.journal.with_suffix(".lock"), blocking=False)
        try:
            with self._writing():
                self.folder.mkdir(parents=True, exist_ok=True)
                try:
                    lock.acquire()
                except Timeout:
                    raise MimicapError(f"{self.out}: another run is writing it. Wait for that to end.") from None
                self._resume(json.loads(json.dumps(settings)), overwrite)
            yield
        finally:
            lock.release()

    def add(self, result: Captioned) -> None:
        key = self._key(Path(result.video))
        file, text = self.files[key], self.form.write(result)
        entry = Entry(key, _stamp(self.videos[key]), result.scene, result.scenes, file, text)
        with self._writing():
            if file not in self._begun:
                write_text(self.folder / file, self.header)
                self._begun.add(file)
            _append(self.journal, _line(entry._asdict()))
            _append(self.folder / file, text)

    def _check_files(self, is_folder: bool) -> None:
        owners: dict[str, VideoFile] = {}
        for key, file in self.files.items():
            video, path = self.videos[key], self.folder / file
            if self.form.subtitles and (other := owners.setdefault(file, video)) is not video:
                fix = "Rename one." if is_folder else "Give --out a folder, and each gets a file in it."
                raise MimicapError(f"{path}: it cannot hold the subtitles of both {other.path} and {video.path}. {fix}")
        for path in {self.folder / file for file in self.files.values()}:
            if os.path.exists(path) and not path.is_file():  # noqa: PTH110 (Path.exists may raise)
                raise MimicapError(f"{path}: it is not a regular file. Give --out a file's name, such as captions.csv.")
            if self._key(path) in self.videos:
                raise MimicapError(f"{path}: it is one of the files to caption. Give --out another name.")

    def _resume(self, settings: dict[str, Any], overwrite: bool) -> None:
        entries = [] if overwrite else self._read(settings)
        written = self._contents(entries)
        present = {file for file in {*written, *self.files.values()} if (self.folder / file).exists()}
        found = {} if overwrite else {file: (self.folder / file).read_bytes() for file in present}
        ours = {file for file, content in found.items() if written[file].encode().startswith(content)}

        stamps = {key: _stamp(video) for key, video in self.videos.items()}
        kept = [entry for entry in entries if stamps.get(entry.video, entry.stamp) == entry.stamp]
        counts = Counter(entry.video for entry in kept)
        finished = {entry.video for entry in kept if counts[entry.video] == entry.scenes}
        waiting = [key for key in self.videos if key not in finished]
        if others := {self.files[key] for key in waiting} & (found.keys() - ours):
            cause = (
                "it was edited after"
                if min(others) in {entry.file for entry in entries}
                else "it is there already, and not as"
            )
            raise MimicapError(f"{self.folder / min(others)}: {cause} this command wrote it. {ADVICE}")
        self.waiting = [self.videos[key] for key in waiting]
        self.done = {(self.videos[entry.video], entry.scene) for entry in kept if entry.video in self.videos}

        # An empty file is the beginning of any text, so a break between these steps loses nothing.
        wanted = self._contents(kept)
        stale = [file for file in ours if found[file] != wanted[file].encode()]
        for file in stale:
            write_text(self.folder / file, "")
        lines = [{"version": VERSION, "settings": settings}, *(entry._asdict() for entry in kept)]
        write_text(self.journal, "".join(map(_line, lines)))
        for file in stale:
            write_text(self.folder / file, wanted[file])
        self._begun = ours

    def _read(self, settings: dict[str, Any]) -> list[Entry]:
        """The journal's entries, but for those of files that were deleted."""
        if not self.journal.exists():
            return []
        try:
            *lines, _cut_off = self.journal.read_bytes().split(b"\n")
            about, *rows = map(json.loads, lines)
            if about["version"] > VERSION:
                raise MimicapError(f"{self.out}: a newer mimicap began it. Upgrade to carry on. {ADVICE}")
            entries = [Entry(**row) for row in rows]
            changed = [name for name, value in settings.items() if about["settings"][name] != value]
        except (ValueError, KeyError, TypeError) as error:
            raise MimicapError(f"{self.out}: its journal, {self.journal.name}, is damaged. {ADVICE}") from error
        present = {file for file in {entry.file for entry in entries} if (self.folder / file).exists()}
        if present and changed:
            raise MimicapError(f"{self.out}: its captions were made with another `{changed[0]}`. {ADVICE}")
        return [entry for entry in entries if entry.file in present]

    def _contents(self, entries: Iterable[Entry]) -> defaultdict[str, str]:
        texts = defaultdict(list)
        for entry in entries:
            texts[entry.file].append(entry.text)
        return defaultdict(lambda: self.header, {file: self.header + "".join(own) for file, own in texts.items()})

    def _key(self, path: Path) -> str:
        return os.path.relpath(path, self.folder)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise MimicapError(
                f"{self.out}: it cannot be written ({error.strerror}). "
                "Put that right and run the same command again, or choose another --out."
            ) from error


def _stem(video: VideoFile) -> Path:
    """Its path below the folder that was searched. A dot in the name of a folder of frames begins no suffix."""
    name = Path(video.name or video.path.resolve().name)
    return name if video.path.is_dir() else name.with_suffix("")


def _stamp(video: VideoFile) -> str:
    return f"{video.size} {video.mtime}"


def _line(value: Mapping[str, Any]) -> str:
    return f"{json.dumps(value)}\n"


def _append(path: Path, text: str) -> None:
    with path.open("ab") as stream:
        stream.write(text.encode())
        stream.flush()
        os.fsync(stream.fileno())
