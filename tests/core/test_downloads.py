import http.server
import threading
import zipfile

import pytest

from mimicap import MimicapError
from mimicap.pipeline.core.downloads import from_url
from mimicap.pipeline.text import nltk_tagger


def test_a_download_that_ends_early_leaves_no_file(tmp_path):
    class HangsUp(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", "100")
            self.end_headers()
            self.wfile.write(b"ten bytes.")

    with http.server.HTTPServer(("127.0.0.1", 0), HangsUp) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(MimicapError, match=r"w\.pth: the download failed .*10 bytes"):
            from_url(f"http://127.0.0.1:{server.server_port}/w.pth", tmp_path / "w.pth")
    assert list(tmp_path.iterdir()) == []


def test_the_taggers_archive_is_unpacked(served, tmp_path):
    with zipfile.ZipFile(served[0] / "tagger.zip", "w") as archive:
        for name in nltk_tagger.FILES:
            archive.writestr(f"{nltk_tagger.NAME}/{name}", name)
    nltk_tagger.fetch(tmp_path / "tagger", f"{served[1]}/tagger.zip")
    assert sorted(file.read_text() for file in (tmp_path / "tagger").iterdir()) == sorted(nltk_tagger.FILES)


@pytest.mark.parametrize(("name", "cause"), [("gone.zip", "404"), ("page.zip", "not a zip")])
def test_a_failed_download_of_the_tagger_says_where_to_unzip_it(served, tmp_path, name, cause):
    (served[0] / "page.zip").write_text("<html>Please log in</html>")
    with pytest.raises(MimicapError, match=f"{cause}.*unzip it so that"):
        nltk_tagger.fetch(tmp_path / "tagger", f"{served[1]}/{name}")
    assert not (tmp_path / "tagger").exists()
