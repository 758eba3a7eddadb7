"""Fill a page's template. A page is one file that asks the network for nothing, and users' text stays text in it."""

import base64
from pathlib import Path
from typing import Any

import jinja2

from mimicap import __version__
from mimicap.pipeline.core.atomic import write_text

ASSETS = Path(__file__).with_name("assets")


def write_page(template: str, path: Path, **values: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    write_text(path, environment.get_template(template).render(version=__version__, **values))


def data_url(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
