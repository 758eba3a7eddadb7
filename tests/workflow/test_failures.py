"""Faults of the machine and of the network. Each ends in one plain line, with the cause and the fix."""

import hashlib
import http.server
import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import mimicap

MIMICAP = [sys.executable, "-m", "mimicap"]
CLIPS, MODEL = "results/mine/clips.parquet", "resources/downloads/hub/some/model"
CONFIG = b'{"model_type": "bert"}'
GATE = "Access to model some/model is restricted and you are not in the authorized list."
CLEAR_SCREEN = "\x1b[2J"


@pytest.fixture
def project(folder):
    (folder / "captions.csv").write_text("video,caption,split\na,a dog runs,train\nb,a cat,val\nc,a cow,test\n")
    folder.configure(preset="cpu", device="cpu", datasets={"mine": {"annotations": "captions.csv"}})
    return folder


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A hub with one model of one file. With `gated` its file is refused, and until `open` is set it is held back."""
    state = SimpleNamespace(gated=False, asked=threading.Event(), open=threading.Event(), tokens={})
    state.open.set()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            state.tokens[self.command, self.path] = self.headers["Authorization"]
            state.asked.set()
            state.open.wait()
            digest = hashlib.sha1(CONFIG).hexdigest()
            status, headers, body = 200, {"X-Repo-Commit": digest, "ETag": f'"{digest}"'}, CONFIG
            if "/tree/" in self.path:
                body = json.dumps(
                    [{"type": "file", "path": "config.json", "size": len(CONFIG), "oid": digest}]
                ).encode()
            elif self.path.startswith("/api/"):
                listing = {"id": "some/model", "sha": digest, "siblings": [{"rfilename": "config.json"}]}
                body = json.dumps(listing).encode()
            elif state.gated:
                status, headers, body = 403, {"X-Error-Code": "GatedRepo", "X-Error-Message": GATE}, b""
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in (headers | {"Content-Length": len(body), "X-Request-Id": "0" * 400}).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(b"" if self.command == "HEAD" else body)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name in "HF_HOME", "HF_HUB_CACHE", "HF_TOKEN", "HF_TOKEN_PATH", "XDG_CACHE_HOME":
            monkeypatch.delenv(name, raising=False)
        (tmp_path / "home").mkdir()
        monkeypatch.setenv("HOME", str(tmp_path / "home"))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield state
        state.open.set()
        server.shutdown()


def last_line(output):
    assert "Traceback" not in output, output
    return output.splitlines()[-1]


def start(folder, *arguments):
    """In a process group of its own, with Ctrl-C's usual meaning, as a shell starts a command."""
    return subprocess.Popen(
        [*MIMICAP, *arguments],
        cwd=folder.path,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def with_own_mounts(folder, script):
    """Run a shell script, in which `mimicap` is ours, where what it mounts is seen by no one else."""
    unshare = ["unshare", "--map-root-user", "--mount", "bash", "-ec"]
    probe = [*unshare, "mount -t tmpfs none ."]
    if not shutil.which("unshare") or subprocess.run(probe, cwd=folder.path, capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    script = f'mimicap() {{ "$0" -m mimicap "$@"; }}; exec 2>&1; {script}'
    return subprocess.run([*unshare, script, sys.executable], cwd=folder.path, capture_output=True, text=True)


@pytest.mark.long
def test_ctrl_c_ends_in_one_line_and_the_same_command_goes_on(project, hub):
    hub.open.clear()
    with start(project, "run", MODEL) as run:
        assert hub.asked.wait(120)
        os.killpg(run.pid, signal.SIGINT)
        output, _ = run.communicate()
    assert run.returncode and re.match("error: stopped by Ctrl-C.*run the same command", last_line(output))
    hub.open.set()
    project.run(MODEL)
    assert (project / MODEL / "config.json").read_bytes() == CONFIG


@pytest.mark.parametrize("arguments", [["run", "--configfile", "pipe"], ["parse", "pipe"]])
def test_ctrl_c_before_any_work_ends_in_one_line(project, arguments):
    os.mkfifo(project / "pipe")
    with start(project, *arguments) as command, (project / "pipe").open("w"):  # it opens once the command reads it
        os.killpg(command.pid, signal.SIGINT)
        output, _ = command.communicate()
    assert command.returncode and last_line(output).startswith("error: stopped by Ctrl-C")


@pytest.mark.long
def test_a_job_that_the_kernel_kills_is_put_down_to_memory(project, hub):
    hub.open.clear()
    with start(project, "run", MODEL) as run:
        assert hub.asked.wait(120)
        below = psutil.Process(run.pid).children(recursive=True)
        [job] = [process for process in below if "mimicap.pipeline.job" in process.cmdline()]
        job.kill()  # the signal that the kernel sends
        output, _ = run.communicate()
    assert run.returncode and re.match("error: the job was killed.*memory.*`--cores`", last_line(output))
    assert "results/logs/downloads/hub/some--model.log" in output.splitlines()[-2]


@pytest.mark.long
def test_a_gated_model_keeps_the_hubs_reason_and_says_how_to_get_in(project, hub):
    hub.gated = True
    in_a_run = last_line(project.attempt(MODEL).stdout)
    in_a_command = last_line(project.command("caption", "captions.csv", "--model", "some/model").stderr)
    for line in in_a_run, in_a_command:
        assert line.startswith("error: some/model: the model is gated") and GATE in line and "hf auth login" in line


@pytest.mark.long
def test_a_read_only_home_just_works_and_its_token_is_still_used(project, hub, monkeypatch):
    (project / "home/.cache/huggingface").mkdir(parents=True)
    (project / "home/.cache/huggingface/token").write_text("made-up")
    (project / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(project / "tmp"))
    fetch = "from mimicap.pipeline.core import hub; print(hub.cached('other/model'))"
    result = with_own_mounts(project, f'mount --bind -o ro home home; mimicap run {MODEL}; "$0" -c "{fetch}"')
    assert result.returncode == 0, result.stdout
    for folder in project / MODEL, Path(last_line(result.stdout)):
        assert (folder / "config.json").read_bytes() == CONFIG
    assert {token for (_, path), token in hub.tokens.items() if "/model/" in path} == {"Bearer made-up"}, hub.tokens


@pytest.mark.parametrize("free_kilobytes", [0, 100])
@pytest.mark.long
def test_a_project_on_a_full_disk_says_so_and_goes_on_once_there_is_room(project, free_kilobytes):
    """With none, Snakemake cannot write its own files. With a little, the job cannot write its table."""
    rows = (f"v{n},a {hashlib.sha256(str(n).encode()).hexdigest()},train\n" for n in range(5000))
    (project / "captions.csv").open("a").writelines(rows)
    (project / "disk").mkdir()
    result = with_own_mounts(
        project,
        f"""mount -t tmpfs -o size=8m none disk; cp captions.csv mimicap.yaml disk; cd disk
        cat /dev/zero >filler 2>/dev/null || truncate --size=-{free_kilobytes}K filler
        mimicap run {CLIPS} && exit 1
        echo FREED; rm filler; mimicap run {CLIPS}; test -s {CLIPS}""",
    )
    assert result.returncode == 0, result.stdout
    assert re.match("error: .*no room.*Free some disk space", last_line(result.stdout.partition("FREED")[0]))


def to_a_full_disk(folder, *arguments):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with Path("/dev/full").open("w") as full:
        options = {"cwd": folder.path, "env": environment, "stdout": full, "stderr": subprocess.PIPE, "text": True}
        result = subprocess.run([*MIMICAP, *arguments], **options)
    assert result.returncode == 1
    return last_line(result.stderr)


@pytest.mark.parametrize("rows", [1, 100_000])
def test_a_commands_standard_output_on_a_full_disk(folder, rows):
    said = to_a_full_disk(folder, "sql", f"FROM range({rows})", "--csv")
    assert said.startswith("error: standard output: there is no room")


@pytest.mark.xdist_group("toy")
@pytest.mark.long
def test_a_runs_standard_output_on_a_full_disk_leaves_no_lock(toy):
    said = to_a_full_disk(toy, "run", "results/tables/toy.csv", "--force")
    assert said.startswith("error: standard output: there is no room")
    assert "Nothing to be done" in toy.run("results/tables/toy.csv")


@pytest.mark.xdist_group("toy")
@pytest.mark.long
def test_a_pack_whose_array_was_deleted_is_named_and_the_advice_works(toy):
    pack, predictions = "results/toy/packs/tiny", "results/toy/cpu/tiny/smcg-all-rec/seed0/test/predictions.parquet"
    vectors = (toy / pack / "vectors.f16").read_bytes()
    (toy / pack / "vectors.f16").unlink()
    said = last_line(toy.attempt(predictions, "--force").stdout)
    assert said.startswith(f"error: {pack}: its vectors.f16 is gone. Delete the whole folder")
    shutil.rmtree(toy / pack)
    toy.run(pack)
    assert (toy / pack / "vectors.f16").read_bytes() == vectors


@pytest.mark.parametrize("name", ["{final}.csv", "{dataset}.csv"])
def test_braces_in_an_inputs_path_are_named(project, name):
    (project / "captions.csv").rename(project / name)
    project.configure(datasets={"mine": {"annotations": name}})
    assert re.match(f"error: {re.escape(name)}: .*Rename it", last_line(project.attempt(CLIPS).stdout))


@pytest.mark.long
def test_escape_codes_in_a_file_name_and_an_id_stay_text_on_the_terminal_and_in_logs(project):
    name = f"{CLEAR_SCREEN}.csv"
    (project / name).write_text(f"video,caption,split\n{CLEAR_SCREEN}a,a dog,train\n{CLEAR_SCREEN}a,a cat,test\n")
    project.configure(datasets={"mine": {"annotations": name, "videos": f"{CLEAR_SCREEN}videos"}})
    outputs = [project.attempt(CLIPS, *flags).stdout for flags in (["--dry-run"], ["--printshellcmds"])]
    outputs += [project.command("doctor", "mine").stdout, project.command("score", name, name).stderr]
    logs = [*project.path.glob("results/logs/mine/*.log"), *project.path.glob(".snakemake/log/*")]
    assert len(logs) == 2
    for text in *outputs, *map(Path.read_text, logs):
        assert "\x1b" not in text and r"\x1b[2J" in text


@pytest.mark.xdist_group("toy")
def test_escape_codes_in_a_label_stay_text_in_markdown_and_latex(toy):
    toy.configure(datasets={"toy": toy.settings["datasets"]["toy"] | {"label": f"{CLEAR_SCREEN}toy"}})
    assert "\x1b" not in toy.run("results/tables/toy.csv")
    for suffix, shown in ("md", r"\\x1b[2Jtoy"), ("tex", r"\textbackslash{}x1b{[}2Jtoy"):
        text = (toy / f"results/tables/toy.{suffix}").read_text()
        assert "\x1b" not in text and shown in text


def test_a_run_prints_its_stages_and_keeps_snakemakes_account_in_its_log(project):
    lines = project.run(CLIPS).splitlines()
    assert len(lines) <= 6 and re.fullmatch(r"1/1 0:0\d:\d\d  done: annotations", lines[-1]), lines
    assert "rule annotations:" in next(project.path.glob(".snakemake/log/*")).read_text()
    assert "rule annotations:" in project.run(CLIPS, "--force", "--printshellcmds")


@pytest.mark.long
def test_on_a_terminal_a_live_line_shows_the_running_stage_and_is_wiped(project, hub):
    hub.open.clear()
    ours, theirs = pty.openpty()
    command, shown = [*MIMICAP, "run", MODEL, CLIPS, "--cores", "1"], b""
    with subprocess.Popen(command, cwd=project.path, env=os.environ | {"TERM": "xterm"}, stderr=theirs) as run:
        os.close(theirs)
        with suppress(OSError):  # as the other end closes
            while piece := os.read(ours, 4096):
                shown += piece
                if re.search(rb"\x1b\[K\d/2 [\d:]+  fetch_hub_model", shown):
                    hub.open.set()
    os.close(ours)
    left = [line.rpartition("\r\x1b[K")[2] for line in shown.decode().split("\r\n")]
    assert run.returncode == 0 and left[-1] == ""
    stages = [line.split("  ")[1] for line in left if re.match(r"\d/2 ", line)]
    assert sorted(stages) == ["done: annotations", "done: fetch_hub_model"], left


def test_version(folder):
    assert folder.command("--version").stdout == f"mimicap {mimicap.__version__}\n"


@pytest.mark.long
def test_the_help_of_run_gives_targets_and_keys_that_exist(project):
    from mimicap.pipeline.config import load_config

    text = project.command("run", "--help").stdout
    keys = dict(re.findall(r"^  ([a-z_]+)=(\S+)", text, re.MULTILINE))
    assert len(keys) > 5 and load_config(keys).preset == "cpu"
    targets = re.findall(r"^  (results/\S*DATASET\S*)", text, re.MULTILINE)
    targets = [target.replace("DATASET", "demo").replace("BACKBONE", "resnet18") for target in targets]
    assert len(targets) > 4 and project.planned(*targets, "--config", "study={methods: [concat]}")["table"] == 2
    everything = project.command("run", "--help-all").stdout
    assert everything.startswith(text) and "--rerun-triggers" in everything
