"""A bad file or a bad decoder costs one status row, never the job."""

import os
import random
import re
import struct
import sys
import wave
from contextlib import closing
from pathlib import Path

import av
import pytest

from mimicap.pipeline.video.decoders import Decoders
from mimicap.pipeline.video.header import MAX_FILE_BYTES
from mimicap.pipeline.video.sampling import AtRate, Crop, Windows

SPIN = "sum(range(10**18))"  # one call into C, which no Python signal handler can interrupt
SEGFAULT = "import ctypes; ctypes.string_at(0)"


def write_sound(path):
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))


def write_huge(path):
    path.touch()
    os.truncate(path, MAX_FILE_BYTES + 2**30)  # sparse, so it takes no room


@pytest.mark.parametrize(
    ("write", "reason"),
    [
        (lambda path: path.touch(), "the file is empty"),
        (lambda path: path.write_text("<html>404 Not Found</html>\n" * 50), "it is not a video"),
        (write_sound, "it has sound but no pictures"),
        (lambda path: path.symlink_to("gone.mp4"), "it cannot be opened (No such file"),
        (os.mkfifo, "it is not a regular file"),
        (write_huge, "the file has 65.0 GiB, and the limit is 64"),
    ],
)
def test_a_file_without_pictures_gets_a_plain_reason(decode, tmp_path, write, reason):
    write(tmp_path / "a.mp4")
    found = decode(tmp_path / "a.mp4")
    assert found.times == []
    assert found.problem.startswith(reason)


@pytest.mark.parametrize(("size", "limit"), [((8200, 300), "8,192 pixels a side"), ((16, 1600), "32 to 1")])
def test_frames_past_a_limit_are_refused(video, decode, tmp_path, size, limit):
    found = decode(video(tmp_path / "a.mp4", frames=1, size=size))
    assert found.times == []
    assert found.problem.endswith(limit)


def packet_offsets(path):
    with av.open(str(path)) as container:
        return [(packet.pos, packet.size) for packet in container.demux() if packet.size]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.flv"])
def test_a_cut_off_download_keeps_what_decodes(video, decode, tmp_path, name):
    path = video(tmp_path / name, 100, mux={"movflags": "faststart"}, max_b_frames=0)
    os.truncate(path, packet_offsets(path)[60][0])
    found = decode(path)
    assert found.numbers == [0, 9, 17, 25, 34, 42, 50, 59]
    assert found.problem == "it ends after 2.4 of the 4.0 s in its header"


def test_a_header_that_claims_too_many_frames(video, decode, tmp_path):
    path = video(tmp_path / "a.avi")
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"strh") + 40, 500)
    path.write_bytes(data)
    found = decode(path, Windows())
    assert found.numbers == list(range(50))
    assert found.problem == "it ends after 2.0 of the 20.0 s in its header"


@pytest.mark.parametrize("lost", [range(10), range(30, 60), range(90, 100)], ids=["start", "middle", "end"])
def test_a_corrupt_stretch_is_left_out_and_nothing_repeats(video, decode, tmp_path, lost):
    path = video(tmp_path / "a.mp4", frames=100, gop_size=1)
    data, offsets = bytearray(path.read_bytes()), packet_offsets(path)
    start, end = offsets[lost[0]][0], sum(offsets[lost[-1]])
    data[start:end] = bytes(end - start)
    path.write_bytes(data)
    found = decode(path, Windows())
    assert found.problem == "some of it is damaged or cut off"
    assert found.numbers == [number for number in range(100) if number not in lost]
    assert found.times == pytest.approx([number / 25 for number in found.numbers])


def test_damage_that_ffmpeg_patches_up_is_never_ok(scenery, decode, tmp_path):
    path = scenery(tmp_path / "a.mp4", frames=12, size=(160, 128))
    sound, offsets, patched = path.read_bytes(), packet_offsets(path), 0
    for seed in range(20):
        chance, data = random.Random(seed), bytearray(sound)
        start, size = chance.choice(offsets[1:])
        data[start + size // 2 : start + size] = chance.randbytes(size - size // 2)
        path.write_bytes(data)
        with av.open(str(path)) as container:
            container.streams.video[0].thread_count = 1
            if any(frame.is_corrupt for frame in container.decode(video=0)):
                patched += 1
                assert decode(path).problem == "some of it is damaged or cut off"
    assert patched >= 5


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("name", ["a.mp4", "a.avi"])
def test_a_decoder_does_not_hoard_frames(video, decode, tmp_path, name):
    """Scaled, these frames would take 1.6 GB."""
    with closing(Decoders(1)) as decoders:
        found = decode(video(tmp_path / name, frames=1500), AtRate(0.1), Crop(512, 512), decoders)
        status = Path(f"/proc/{decoders._children[0]._process.pid}/status").read_text()
    assert len(found.times) == 6
    assert int(re.search(r"Vm(?:HWM|RSS):\s*(\d+) kB", status)[1]) < 300_000


@pytest.fixture
def sabotaged(tmp_path, monkeypatch):
    """Decoders in whose processes `fault` runs as a library opens any file called bad.mp4."""

    def start(function, fault):
        (tmp_path / "sitecustomize.py").write_text(
            f"import av, decord, sys\nreal = {function}\n"
            "def faulty(path, **options):\n"
            "    assert 'torch' not in sys.modules\n"
            f"    if path.endswith('bad.mp4'): {fault}\n"
            "    return real(path, **options)\n"
            f"{function} = faulty\n"
        )
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
        return closing(Decoders(1, patience=1.5))

    return start


@pytest.mark.parametrize("fault", [SPIN, SEGFAULT], ids=["hang", "crash"])
def test_when_decord_dies_pyav_takes_over(video, decode, sabotaged, tmp_path, fault):
    with sabotaged("decord.VideoReader", fault) as decoders:
        bad, good = (decode(video(tmp_path / name), decoders=decoders) for name in ("bad.mp4", "good.mp4"))
    assert (bad.decoder, bad.problem, good.decoder) == ("pyav", None, "decord")
    assert bad.numbers == good.numbers


@pytest.mark.parametrize(
    ("fault", "reason"),
    [(SPIN, "the decoder hung"), (SEGFAULT, "the decoder crashed")],
    ids=["hang", "crash"],
)
def test_when_both_die_the_next_video_is_still_read(video, decode, sabotaged, tmp_path, fault, reason):
    with sabotaged("av.open", fault) as decoders:
        bad, good = (decode(video(tmp_path / name), decoders=decoders) for name in ("bad.mp4", "good.mp4"))
    assert bad.times == []
    assert bad.problem.startswith(reason)
    assert (good.problem, len(good.times)) == (None, 6)
