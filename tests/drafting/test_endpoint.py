import base64
import io
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pydantic import ValidationError

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.drafting.drafter import Draft, Drafter
from mimicap.pipeline.drafting.frames import Clip, read_frames
from mimicap.pipeline.drafting.settings import DEFAULT_MODEL, DraftSettings
from mimicap.pipeline.video.scan import VideoFile

KEY = "sk-made-up-for-this-test"


def served(url, replies=None, **settings):
    return Drafter(DraftSettings(**{"model": "big", "endpoint": url} | settings), replies=replies)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def test_frames_are_sent_and_a_fact_needs_two_views_to_agree(chat_server, footage):
    places = iter(["The dog is in a park.", "The dog is in a garden."])

    def reply(prompt):
        if prompt.startswith("Where"):
            return next(places)
        if "begins" in prompt:
            return "The dog is brown." if "color" in prompt else "unknown"
        return '"A dog is running." It looks happy.'

    chat_server.reply = reply
    frames = [footage.striped(10), footage.striped(30)]
    assert served(chat_server.url).draft(frames) == Draft("A dog is running", ("the dog is brown",))
    *images, _ = chat_server.requests[0]["messages"][0]["content"]
    jpegs = [base64.b64decode(image["image_url"]["url"].partition(",")[2]) for image in images]
    assert [footage.number(np.array(Image.open(io.BytesIO(jpeg)))) for jpeg in jpegs] == [10, 30]
    assert {request["model"] for request in chat_server.requests} == {"big"}


def test_nothing_is_paid_for_twice_and_the_key_is_not_kept(chat_server, frames, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    served(chat_server.url, tmp_path).prompted(frames, ["Dogs bark", "Rain at night"])
    served(chat_server.url, tmp_path).prompted(frames, ["Rain at night", "Who is there?"])
    assert served(chat_server.url, tmp_path).ask("Hello") == served(chat_server.url, tmp_path).ask("Hello")
    assert [request["authorization"] for request in chat_server.requests] == [f"Bearer {KEY}"] * 4
    assert [KEY in path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == [False] * 4
    served(chat_server.url, tmp_path, model="bigger").ask("Hello")
    assert len(chat_server.requests) == 5


@pytest.mark.parametrize(("content", "message"), [("{", "Delete it"), ('{"version": 2}', "Upgrade mimicap")])
def test_a_kept_reply_that_cannot_be_read_is_named(chat_server, tmp_path, content, message):
    served(chat_server.url, tmp_path).ask("Hello")
    (path,) = tmp_path.rglob("*.json")
    path.write_text(content)
    with pytest.raises(MimicapError, match=f"{path.name}.*{message}"):
        served(chat_server.url, tmp_path).ask("Hello")


def test_a_busy_server_is_tried_again(chat_server):
    replies = iter([(429, {}), (503, {}), "Hi"])
    chat_server.reply = lambda prompt: next(replies)
    assert served(chat_server.url, retries=2).ask("Hello") == "Hi"


@pytest.mark.parametrize(
    ("status", "tries", "message"),
    [
        (500, 3, "after 3 tries"),
        (401, 1, "valid key in the variable OPENAI_API_KEY"),
        (404, 1, "serves `big`"),
        (200, 1, "not a chat completion"),
    ],
)
def test_a_refusal_is_plain_and_hides_the_key(chat_server, monkeypatch, status, tries, message):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    chat_server.reply = lambda prompt: (status, {"error": {"message": f"no, {KEY}"}})
    with pytest.raises(MimicapError, match=message) as raised:
        served(chat_server.url, retries=2).ask("Hello")
    assert len(chat_server.requests) == tries
    assert KEY not in "".join(traceback.format_exception(raised.value))


def test_a_server_that_is_silent_or_hangs_up(chat_server):
    over = threading.Event()
    chat_server.reply = lambda prompt: over.wait() and None
    with pytest.raises(MimicapError, match=r"no reply in 0\.05 s"):
        served(chat_server.url, timeout=0.05, retries=0).ask("Hello")
    over.set()
    with pytest.raises(MimicapError, match="cannot be reached"):
        served(chat_server.url, retries=0).ask("Hello")


def test_the_environment_alone_sends_nothing(chat_server, frames, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", chat_server.url)
    with pytest.raises(MimicapError, match="cannot be loaded"):
        Drafter(DraftSettings(model=str(tmp_path))).draft(frames)
    assert chat_server.requests == []


@pytest.mark.parametrize("endpoint", ["", "localhost:8000", "http://me:secret@localhost/v1", "http://localhost?key=x"])
def test_an_endpoint_is_a_plain_address(endpoint):
    with pytest.raises(ValidationError, match="write the"):
        DraftSettings(endpoint=endpoint)


@pytest.fixture
def transformers_serve(default_models, tmp_path, monkeypatch):
    for package in "fastapi", "uvicorn":
        pytest.importorskip(package, reason=f"`transformers serve` needs {package}")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    port, log = free_port(), tmp_path / "server.log"
    command = [Path(sys.executable).with_name("transformers"), "serve", DEFAULT_MODEL, "--device", "cpu"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--dtype", "bfloat16"]
    with log.open("w") as stream:
        offline = os.environ | {"HF_HUB_OFFLINE": "1"}
        server = subprocess.Popen(command, stdout=stream, stderr=stream, env=offline, start_new_session=True)
    try:
        while True:
            assert server.poll() is None, log.read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        if server.poll() is None:
            os.killpg(server.pid, signal.SIGKILL)  # its model runs in a child process
        server.wait()


@pytest.mark.slow
def test_a_real_server(transformers_serve, real_data):
    """One request with an image, since this server cuts each into a dozen tiles."""
    clip = Clip(VideoFile.at(real_data / "msvd" / "videos" / "J---aiyznGQ_0_6.avi"))
    (seen,) = read_frames([clip], 1, 512)
    prompts = DraftSettings().prompts[1:]
    drafter = served(transformers_serve, model=DEFAULT_MODEL, prompts=prompts, facts=False, timeout=600)
    assert "cat" in drafter.draft(seen.frames).caption.split()
    assert "Paris" in drafter.ask("What is the capital of France?")
