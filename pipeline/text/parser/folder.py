"""A parser is a folder: in stanza's own layout, or holding a chart parser's three files."""

import hashlib
import json
import shutil
from pathlib import Path

import mimicap
from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.core.downloads import sha256_of, unavailable

BUNDLED = Path(mimicap.__file__).parent / "bundled" / "parser"
GENERAL = BUNDLED.with_name("general")
BUILT_IN = {"bundled": BUNDLED, "general": GENERAL}
CHART_CONFIG, CHART_VOCABULARY, CHART_WEIGHTS = "parser.json", "vocab.txt", "weights.safetensors"
PROCESSORS = "tokenize,pos,constituency"
PACKAGE = "captions"


def parser_name(folder: Path) -> str:
    """What signatures call a parser: where it is from, and a hash of its models."""
    models = [*sorted(folder.rglob("*.pt")), *folder.glob(CHART_WEIGHTS)]
    digest = hashlib.sha256("".join(map(sha256_of, models)).encode())
    return f"{'bundled' if folder == BUNDLED else folder.name}-{digest.hexdigest()[:8]}"


def assemble(vectors: Path, tagger: Path, parser: Path, folder: Path) -> None:
    """Lay out models that we trained, with the `resources.json` without which stanza will not start."""
    needs = {PACKAGE: {"dependencies": [{"model": "pretrain", "package": PACKAGE}]}}
    english = {
        "lang_name": "English",
        "tokenize": {PACKAGE: {}},  # never loaded: stanza is given words that are already split
        "pretrain": {PACKAGE: {}},
        "pos": needs,
        "constituency": needs,
        "packages": {"default": dict.fromkeys(PROCESSORS.split(","), PACKAGE)},
    }
    with atomic(folder) as draft:
        for processor, model in {"pretrain": vectors, "pos": tagger, "constituency": parser}.items():
            (draft / "en" / processor).mkdir(parents=True)
            shutil.copyfile(model, draft / "en" / processor / f"{PACKAGE}.pt")
        (draft / "resources.json").write_text(json.dumps({"en": english}, indent=2) + "\n")


def fetch_stanza(folder: Path) -> None:
    """Download stanza's English models, which it checks against the sums in its `resources.json`."""
    import stanza

    with atomic(folder) as draft:
        try:
            stanza.download("en", model_dir=str(draft), processors=PROCESSORS)
        except Exception as error:  # stanza passes on the errors of requests and of the hub client
            source = f'the folder that `stanza.download("en", "stanza", processors="{PROCESSORS}")` makes'
            cause = str(error).partition("\n")[0]
            raise unavailable(source, folder, cause, "Or set `parser: bundled`.") from error
