import pytest

from mimicap.pipeline.recasting.recaster import Recaster, Request
from mimicap.pipeline.text.parser.load import load_parser


@pytest.fixture(scope="session")
def general_parser():
    return load_parser("general")


@pytest.fixture(scope="session")
def recast_one(general_parser):
    def recast_one(draft, exemplar, facts=(), **options):
        return Recaster(general_parser, **options).recast([Request(draft, exemplar, facts)])[0]

    return recast_one
