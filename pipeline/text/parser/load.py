"""Choose a parser by name or by folder."""

from pathlib import Path

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.text.parser.base import Parser
from mimicap.pipeline.text.parser.folder import BUILT_IN, CHART_CONFIG


def load_parser(source: str | Path | None = None, device: str = "cpu") -> Parser:
    """`source` is `bundled` (the default), `general`, or a folder of stanza models or of a chart parser."""
    source = source or "bundled"
    folder = BUILT_IN.get(str(source), Path(source))
    # Imported here, since stanza takes seconds to import and the chart parser has no need of it.
    if (folder / CHART_CONFIG).is_file():
        from mimicap.pipeline.text.parser.chart_parser import ChartParser

        return ChartParser(folder, device)
    if (folder / "resources.json").is_file():
        from mimicap.pipeline.text.parser.stanza_parser import StanzaParser

        return StanzaParser(folder, device)
    raise MimicapError(
        f"{folder}: there is no resources.json in it, so it is not a folder of stanza models. "
        "Give the folder that `stanza.download` filled, or `bundled` or `general`."
    )
