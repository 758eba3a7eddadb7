"""Review Snakemake's plan, which goes by dates, against the content of what each job was made from.

Snakemake has no hook between finding the jobs and choosing which must run, so `attach` wraps the method that chooses.
"""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from snakemake.dag import DAG
from snakemake.io import IOFile, ancient
from snakemake.settings.enums import RerunTrigger

from mimicap.pipeline.core import paths, tables
from mimicap.pipeline.core.content import UNREADABLE, Hashes
from mimicap.pipeline.core.kept import note_forced
from mimicap.pipeline.core.receipts import Receipt, is_source
from mimicap.pipeline.planning.adoption import EXTRACTION, adopt_earlier_work
from mimicap.pipeline.planning.calls import plain_errors, receipt_for
from mimicap.pipeline.planning.first_checks import check_first
from mimicap.pipeline.planning.video import VideoPlan
from mimicap.pipeline.video.scan import shard_of

Job = Any


class Review:
    def __init__(self, workflow: Any, video: VideoPlan) -> None:
        self.workflow, self.video = workflow, video

    def attach(self) -> None:
        choose = DAG.update_needrun

        async def reviewed(dag: Any, create_inventory: bool = False) -> None:
            # Only the first choice makes an inventory. A cluster's job plans again, for itself alone.
            if create_inventory and dag.workflow is self.workflow and self.workflow.is_main_process:
                with plain_errors():
                    await self._review(dag, lambda: choose(dag, create_inventory))
            else:
                await choose(dag, create_inventory)

        DAG.update_needrun = reviewed

    async def _review(self, dag: Any, choose: Callable[[], Awaitable[None]]) -> None:
        jobs = [job for level in dag.toposorted() for job in level if job.output]
        own = [job for job in jobs if job.output[0].startswith("results/")]
        incomplete = set(await dag.incomplete_files())
        asked = dag.forcefiles - incomplete
        forced = [
            str(file) for job in own if job.rule in dag.forcerules or asked & {*job.output} for file in job.output
        ]
        with Hashes() as hashes:
            if RerunTrigger.PARAMS in self.workflow.rerun_triggers:
                dag.forcefiles.update(file for job in own if self._is_stale(job, hashes) for file in job.output)
        await choose()

        if self.workflow.executor_plugin is None:  # such as --summary, --dag and --unlock
            return
        running = [job for job in jobs if dag.needrun(job)]
        if not self.workflow.touch:
            check_first(running, self.video, dry_run=self.workflow.dryrun)
        if self.workflow.dryrun:
            return
        standing = [job for job in own if self.workflow.touch or not dag.needrun(job)]
        adopt_earlier_work(own, standing, lambda output: self.workflow.persistence.shellcmd(IOFile(output)), incomplete)
        with Hashes() as hashes:
            for job in standing:
                if Path(job.output[0]).exists() and (self.workflow.touch or not Receipt.read(job.output[0])):
                    _receipt_now(job, hashes).write(job.output[0])
        self._remove_surplus_shards(own)
        if running:
            note_forced(Path(paths.KEPT), forced)

    def _is_stale(self, job: Job, hashes: Hashes) -> bool:
        """Where it is not, the dates of its sources are made to count for nothing."""
        receipt = Receipt.read(job.output[0])
        if (receipt or job.wildcards.get("shard")) and any(map(_leaves_a_gap, job.output)):
            return True
        if not receipt:
            return job.rule.name in EXTRACTION and self._has_other_videos(job)
        now = _receipt_now(job, hashes)
        # A download that was deleted is fetched again only if a job needs it.
        sources = [old if new == UNREADABLE else new for old, new in zip(receipt.sources, now.sources, strict=False)]
        if len(now.sources) != len(receipt.sources) or (now.recipe, sources) != receipt:
            return True
        for file in job.input:
            if is_source(file):
                file._file = ancient(str(file))
        return False

    def _has_other_videos(self, job: Job) -> bool:
        """For a shard of which neither we nor Snakemake have a record, the names of its videos are all there is."""
        folder = self.video.folder(job.wildcards.dataset)
        if self.workflow.persistence.has_metadata(job) or not (Path(job.output.status).exists() and folder.exists()):
            return False
        shard, shards = int(job.wildcards.shard), self.video.project.dataset(job.wildcards.dataset).shards
        present = {video.name for video in self.video.videos_in(folder) if shard_of(video.video_id, shards) == shard}
        return present != set(tables.VIDEOS.read(Path(job.output.status))["file"].to_pylist())

    def _remove_surplus_shards(self, jobs: list[Job]) -> None:
        """Those past a lowered `shards`, which SQL would count twice. Their features are kept."""
        sharded = [job for job in jobs if job.wildcards.get("shard")]
        for folder, dataset in {(Path(file).parent, job.wildcards.dataset) for job in sharded for file in job.output}:
            for file in folder.glob("[0-9][0-9][0-9].parquet"):
                if int(file.stem) >= self.video.project.dataset(dataset).shards:
                    file.unlink()


def _receipt_now(job: Job, hashes: Hashes) -> Receipt:
    asked = receipt_for(job)
    return Receipt.of(asked["params"], asked["inputs"], hashes)


def _leaves_a_gap(output: str) -> bool:
    """A table that is gone from its folder. Snakemake would not miss it, and a view would silently lack its rows."""
    path = Path(output)
    return path.suffix == ".parquet" and not path.exists() and path.parent.is_dir()
