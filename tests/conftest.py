import functools
import http.server
import json
import os
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from mimicap import MimicapError
from mimicap.pipeline.core import hub

ROOT = Path(__file__).resolve().parents[1]
# Each worker has a core. With threads for all of them, small models spend their time waiting for one another.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_runtest_setup(item):
    if item.get_closest_marker("java") and not shutil.which("java"):
        pytest.skip("needs Java")
    if item.get_closest_marker("cuda"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("needs a CUDA card")


@pytest.fixture(scope="session")
def real_data():
    """The real datasets are other people's, so they are not in the checkout."""
    folder = Path(os.environ.get("MIMICAP_DATA") or ROOT.parent / "shared" / "data").resolve()
    if not folder.is_dir():
        pytest.skip(f"needs the real datasets in {folder}, or where MIMICAP_DATA says")
    return folder


@pytest.fixture(scope="session")
def hub_model():
    """The folder of a model that the hub may refuse."""

    def folder(name):
        try:
            return hub.cached(name)
        except MimicapError as error:
            pytest.skip(f"needs the hub: {error}")

    return folder


@pytest.fixture(scope="session")
def tiny_image_text_model():
    """Write a SigLIP or a CLIP of the true architecture, with seeded weights and a tokenizer of letters."""

    def write(folder, kind="siglip"):
        import tokenizers
        import torch
        import transformers

        tower = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
        text = tower | {"vocab_size": 28, "bos_token_id": 0, "eos_token_id": 0, "pad_token_id": 0}
        vision = tower | {"image_size": 32, "patch_size": 16}
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(kind, text_config=text, vision_config=vision)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        if kind == "siglip":
            transformers.SiglipImageProcessor(size={"height": 32, "width": 32}).save_pretrained(folder)
        else:
            transformers.CLIPImageProcessor(size={"shortest_edge": 36}, crop_size=32).save_pretrained(folder)
        letters = {letter: number for number, letter in enumerate("_ abcdefghijklmnopqrstuvwxyz")}
        backend = tokenizers.Tokenizer(tokenizers.models.BPE(letters, []))
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="_", model_max_length=64)
        tokenizer.save_pretrained(folder)
        return folder

    return write


@contextmanager
def serve_chat():
    """Set `reply` to a function of the prompt that gives text, or a status and a body. `requests` logs each one."""
    state = SimpleNamespace(requests=[], reply=lambda prompt: "A dog is running.")

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.requests.append(request | {"authorization": self.headers["Authorization"]})
            content = request["messages"][0]["content"]
            reply = state.reply(content if isinstance(content, str) else content[-1]["text"])
            if reply is None:
                return
            status, body = (200, {"choices": [{"message": {"content": reply}}]}) if isinstance(reply, str) else reply
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}/v1"
        yield state
        server.shutdown()


@pytest.fixture(name="serve_chat", scope="session")
def serve_chat_fixture():
    return serve_chat


@pytest.fixture
def chat_server(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with serve_chat() as server:
        yield server


@pytest.fixture
def served(tmp_path):
    """A folder, and the loopback address that serves it."""
    folder = tmp_path / "served"
    folder.mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="session")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_page(browser):
    """Open a file as a new visitor would. The page must raise no error, and ask for nothing else."""
    contexts, faults = [], []

    def open_page(path, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(("data:", path.as_uri())) or faults.append(request))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
