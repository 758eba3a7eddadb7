"""Still images, folders of frames, and telling them apart."""

import math
import os

import numpy as np
import pytest
from PIL import ExifTags, Image

from mimicap.pipeline.video.library import find_media
from mimicap.pipeline.video.scan import VideoFile

WHOLE = 0, math.inf


def turned(picture, path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(picture)).save(path, exif=exif)


def cut_out(picture, path):
    Image.fromarray(np.dstack([picture * 0, 255 - picture[..., 0]])).save(path)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("phone.JPG", turned),
        ("100%d.webp", lambda picture, path: Image.fromarray(picture).save(path)),
        ("print.jpg", lambda picture, path: Image.fromarray(picture).convert("CMYK").save(path)),
        ("sixteen_bits.png", lambda picture, path: Image.fromarray(picture[..., 0] * np.uint16(257)).save(path)),
        ("transparent.png", cut_out),
    ],
)
def test_an_image_is_read_as_it_is_shown(grid, decode, tmp_path, name, save):
    save(grid(1234, 200, 120), tmp_path / name)
    found = decode(tmp_path / name, part=WHOLE, enough=30)
    assert (found.problem, found.numbers) == (None, [1234])


def test_a_bad_image_gets_a_reason(grid, decode, tmp_path):
    (tmp_path / "page.jpg").write_text("<html>")
    Image.fromarray(grid(1234, 200, 120)).save(tmp_path / "cut.jpg")
    os.truncate(tmp_path / "cut.jpg", 800)
    assert decode(tmp_path / "page.jpg", part=WHOLE).problem.startswith("it is not an image")
    assert "truncated" in decode(tmp_path / "cut.jpg", part=WHOLE).problem


def test_a_folders_frames_come_in_the_order_of_their_numbers(grid, decode, tmp_path):
    for number in range(40):
        Image.fromarray(grid(number, 32, 32)).save(tmp_path / f"frame{number}.png")
    assert decode(tmp_path, part=WHOLE, enough=4).numbers == [5, 15, 25, 35]
    found = decode(tmp_path, part=(4, 6, 2), enough=30)
    assert (found.numbers, found.times) == ([8, 9, 10, 11], [4, 4.5, 5, 5.5])


def listed(path, images="auto"):
    return [each.name if isinstance(each, VideoFile) else each[1] for each in find_media(path, images)]


def test_frames_are_told_from_numbered_photos(tmp_path, caplog):
    colours = np.random.default_rng(0).integers(0, 240, (6, 3)).tolist()
    for folder in "clip", "photos":
        (tmp_path / folder).mkdir()
    for number, colour in enumerate(colours, 8):
        Image.new("RGB", (32, 24), (90, 90, 100 + number)).save(tmp_path / f"clip/{number}.jpg")
        Image.new("RGB", (32, 24), tuple(colour)).save(tmp_path / f"photos/{number}.jpg")
    photos = [f"photos/{number}.jpg" for number in range(8, 14)]
    assert listed(tmp_path) == ["clip", *photos]
    assert "clip: its images are taken as one video's frames" in caplog.text
    assert listed(tmp_path, "frames") == ["clip", "photos"]
    assert len(listed(tmp_path, "stills")) == 12


def test_a_library_may_repeat_names_and_hold_thumbnails(tmp_path):
    for name in "a/clip.mp4", "b/clip.mp4", "a/clip.jpg", ".trash/old.mp4", "a/._clip.mp4", os.fsdecode(b"\xff.mp4"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b/loop").symlink_to(tmp_path)
    assert listed(tmp_path) == ["a/clip.mp4", "b/clip.mp4", "its name is not UTF-8. Rename it."]
    assert listed(tmp_path, "stills")[-1] == "a/clip.jpg"
