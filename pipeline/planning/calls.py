"""How a rule calls its stage, and which of the arguments make Snakemake rerun it."""

import functools
import inspect
import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from pydantic import BaseModel

from mimicap.pipeline.core.content import digest_of
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.planning.project import Wildcards

Arguments = Mapping[str, Any] | Callable[[Wildcards], Mapping[str, Any]]
# Every rule's shell command. Snakemake reruns a rule whose command text changes, so this must never change.
# Settings go through a pipe, since a shard's time ranges can be longer than one argument may be.
CALL = "printf %s {params.settings:q} | {params.call} --threads {threads} --log {log:q}"
WILDCARD = re.compile(r"\{\s*[.\w]+\s*(,[^{}]*)?\}")


def stage(
    function: str,
    *,
    version: int,
    settings: Arguments | None = None,
    unwatched: Arguments | None = None,
    fingerprint: Callable[[Wildcards], Any] | None = None,
) -> dict[str, Any]:
    """A rule's params. The function under mimicap.pipeline gets the inputs and outputs by name.

    An input that is empty is not passed, and nor is one called `after`, which only sets the order of jobs.
    The rule reruns when its `version`, `settings` or `fingerprint` change. Raise the version when the stage's
    output changes. `unwatched` arguments (a device, a folder's place) are passed, and rerun nothing.
    """

    def watched(wildcards: Wildcards) -> str:
        return _json(_evaluate(settings, wildcards))

    # Snakemake does not watch a param whose function takes `input` or `output`.
    def call(wildcards: Wildcards, input: Any, output: Any) -> str:
        files = {name: file for name, file in (*input.items(), *output.items()) if file and name != "after"}
        arguments = _json({**files, **_evaluate(unwatched, wildcards)})
        made_by = digest_of(version, watched(wildcards), fingerprint and fingerprint(wildcards))
        receipt = _json({"output": output[0], "params": made_by, "inputs": list(input)})
        job = [sys.executable, "-P", "-m", "mimicap.pipeline.job", function]
        return shlex.join([*job, "--files", arguments, "--receipt", receipt])

    params = {"version": version, "settings": watched, "call": call}
    return params | ({"fingerprint": fingerprint} if fingerprint else {})


class Call(NamedTuple):
    """A job's shell command, read back."""

    stage: str
    arguments: dict[str, Any]

    @classmethod
    def of(cls, command: str) -> "Call":
        words = shlex.split(command)
        at = words.index("--files")
        return cls(words[at - 1], json.loads(words[at + 1]) | json.loads(words[2]))

    @classmethod
    def planned_for(cls, job: Any) -> "Call":
        """While planning, Snakemake cannot yet give a job's command."""
        return cls.of(f"printf %s {shlex.quote(job.params.settings)} | {job.params.call}")


def receipt_for(job: Any) -> dict[str, Any]:
    """What the job would be told to put in its receipt."""
    return json.loads(shlex.split(job.params.call)[-1])


class WithPlainErrors:
    """A planner as rules see it: what its methods refuse is printed without a traceback."""

    def __init__(self, planner: object) -> None:
        self._planner = planner

    def __getattr__(self, name: str) -> Any:
        return _guarded(getattr(self._planner, name))


def _guarded(value: Any) -> Any:
    if not inspect.isroutine(value):
        return value

    @functools.wraps(value)
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        with plain_errors():
            result = value(*arguments, **keywords)
            _refuse_braces(result)
            return _guarded(result)

    return guarded


def _refuse_braces(inputs: Any) -> None:
    """Snakemake reads `{word}` in an input's path as a wildcard, and has no way to escape it."""
    for path in inputs if isinstance(inputs, list) else [inputs]:
        if isinstance(path, str) and (wildcard := WILDCARD.search(path)) and os.path.lexists(path):
            raise MimicapError(
                f"{path}: Snakemake would take the {wildcard[0]} in this path for a wildcard. "
                "Rename it without the braces, or give the path of a link to it."
            )


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except MimicapError as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        # Snakemake wraps every exception from a Snakefile, even SystemExit, in a traceback. It calls these
        # functions while it plans, before it has locked the folder or started a job.
        os._exit(1)


def _evaluate(arguments: Arguments | None, wildcards: Wildcards) -> Mapping[str, Any]:
    return arguments(wildcards) if callable(arguments) else arguments or {}


def _json(arguments: Mapping[str, Any]) -> str:
    def plain(value: Any) -> Any:
        # Defaults are left out, so that a setting added by a later release reruns nothing.
        return value.model_dump(mode="json", exclude_defaults=True) if isinstance(value, BaseModel) else str(value)

    return json.dumps(arguments, default=plain, sort_keys=True, separators=(",", ":"))
