"""Counting GPUs, sharing them, and saying when they fail. The driver and PyTorch's view of cards are stood in for."""

import logging
import multiprocessing
import tempfile
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import torch

from mimicap import MimicapError
from mimicap.pipeline.cli.checks import machine
from mimicap.pipeline.core import cards as locks
from mimicap.pipeline.core.devices import acquire_device
from mimicap.pipeline.planning.project import Project

THREE_CARDS = """\
GPU 0: NVIDIA A100 (UUID: GPU-a)
  MIG 1g.5gb Device 0: (UUID: MIG-a0)
GPU 1: NVIDIA A100 (UUID: GPU-b)
GPU 2: NVIDIA A100 (UUID: GPU-c)"""
NO_KERNEL = RuntimeError("CUDA error: no kernel image is available for execution on the device\nSearch for...")
FULL = RuntimeError("CUDA error: out of memory")
PATIENCE = 60  # seconds, which only a failing test waits


@pytest.fixture
def driver(tmp_path, monkeypatch):
    """Puts an `nvidia-smi` on an otherwise empty PATH. It lists `output`, and has a value a card for each field."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def install(output=THREE_CARDS, **fields):
        rows = {name: "\n".join(map("GPU-{}, {}".format, "abc", values)) for name, values in fields.items()}
        cases = "".join(f"*{name}) echo '{answer}';;\n" for name, answer in rows.items())
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\ncase $1 in\n-L) echo '{output}';;\n{cases}esac\n")
        (tmp_path / "nvidia-smi").chmod(0o755)

    return install


@pytest.mark.parametrize(
    ("visible", "cards"), [(None, 3), ("2", 1), ("0,2", 2), ("GPU-a,GPU-b", 2), ("0,1,2,3", 3), ("", 0), ("-1", 0)]
)
def test_cards_are_those_that_the_driver_lists_and_the_environment_leaves(driver, monkeypatch, visible, cards):
    driver(THREE_CARDS)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    project = Project({})
    assert (project.cards, project.gpus) == (cards, min(cards, 1))


def test_no_driver_or_a_broken_one_means_no_cards(driver):
    assert Project({}).cards == 0
    driver("NVIDIA-SMI has failed because it could not communicate with the NVIDIA driver.")
    assert Project({}).cards == 0


@pytest.mark.parametrize(("device", "cards"), [("cpu", 0), ("cuda:1", 1)])
@pytest.mark.parametrize("on_a_cluster", [False, True])
def test_jobs_queue_for_a_named_card_and_not_for_the_cpu(driver, device, cards, on_a_cluster):
    driver(THREE_CARDS)
    project = Project({"device": device}, told_of_cards=on_a_cluster)
    assert (project.cards, project.gpus) == (cards, cards)


def test_a_login_node_without_cards_still_asks_for_the_clusters(driver):
    assert Project({}, told_of_cards=True).gpus == 1


@pytest.mark.parametrize(
    ("fields", "settings", "told", "jobs"),
    [
        ({"total": [81559] * 3}, {}, False, 4),
        ({"total": [81559, 24564, 81559]}, {}, False, 3),
        ({"total": [6144] * 3}, {}, False, 1),
        ({"total": ["[N/A]"] * 3}, {}, False, 1),
        ({"total": [81559] * 3, "compute_mode": ["Exclusive_Process"] * 3}, {}, False, 1),
        ({"total": [81559] * 3}, {}, True, 1),
        ({"total": [6144] * 3}, {"jobs_per_card": 6}, False, 6),
    ],
)
def test_how_many_jobs_share_a_card(driver, fields, settings, told, jobs):
    driver(**fields)
    assert Project(settings, told_of_cards=told).machine.jobs_per_card == jobs


@pytest.fixture
def faults(monkeypatch):
    """What a kernel raises on each card, by its number."""
    raised, ones = {}, torch.ones

    def kernel(*shape, device):
        if device.index in raised:
            raise raised[device.index]
        return ones(*shape)

    monkeypatch.setattr(torch, "ones", kernel)
    return raised


@pytest.fixture
def cards(tmp_path, monkeypatch, driver, faults):
    """The ids of the cards that PyTorch sees, for a test to change. The lock files are real."""
    ids = ["a", "b"]
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(ids))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(ids))
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda index: SimpleNamespace(uuid=ids[index]))
    monkeypatch.setattr(torch.cuda, "set_device", lambda index: None)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda index: f"Tesla {ids[index]}")
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda index: (7, 0))
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    return ids


def test_two_jobs_get_a_card_each_and_a_third_waits(cards, monkeypatch):
    waiting, got = threading.Event(), []
    monkeypatch.setattr(locks, "time", SimpleNamespace(sleep=lambda seconds: waiting.set()))

    def third_job():
        with acquire_device() as device:
            got.append(device)

    third = threading.Thread(target=third_job, daemon=True)
    with acquire_device() as first:
        with acquire_device("cuda") as second:
            third.start()
            assert waiting.wait(PATIENCE) and not got
        third.join(PATIENCE)
    assert (first.index, second.index, got) == (0, 1, [second])


def test_a_lock_belongs_to_the_card_and_not_to_its_number(cards):
    with acquire_device():
        cards.reverse()  # as another job's CUDA_VISIBLE_DEVICES may
        with acquire_device() as device:
            assert cards[device.index] == "b"


def test_a_job_that_fails_frees_its_card(cards):
    with pytest.raises(ZeroDivisionError), acquire_device():
        raise ZeroDivisionError
    with acquire_device() as device:
        assert device.index == 0


def test_another_process_holds_its_card_until_it_is_killed(cards):
    processes = multiprocessing.get_context("fork")
    holding = processes.Event()

    def job():
        with acquire_device():
            holding.set()
            threading.Event().wait(PATIENCE)

    other = processes.Process(target=job, daemon=True)
    other.start()
    assert holding.wait(PATIENCE)
    with acquire_device() as meanwhile:
        other.kill()
        other.join()
    with acquire_device() as afterwards:
        assert (meanwhile.index, afterwards.index) == (1, 0)


def test_a_named_card_takes_no_lock(cards):
    with acquire_device("cuda:0") as named, acquire_device() as chosen:
        assert named == chosen


def test_without_cards_auto_is_the_cpu_and_cuda_is_refused(cards):
    cards.clear()
    with acquire_device() as device:
        assert device.type == "cpu"
    with pytest.raises(MimicapError, match="finds no CUDA card"), acquire_device("cuda"):
        pass


class Waited(Exception):
    pass


def places_taken(monkeypatch):
    """The cards that jobs get, one after another, until one has to wait."""

    def wait(seconds):
        raise Waited

    monkeypatch.setattr(locks, "time", SimpleNamespace(sleep=wait))
    taken = []
    with pytest.raises(Waited), ExitStack() as jobs:
        for _ in range(10):
            taken.append(jobs.enter_context(acquire_device()).index)
    return taken


@pytest.mark.parametrize(
    ("free", "places", "taken"),
    [
        ([80000, 80000], 2, [0, 1, 0, 1]),
        ([20000, 70000], 1, [1, 0]),
        ([300, 80000], 3, [1, 1, 1]),
        ([300, 900], 2, [1]),
        (["[N/A]"] * 2, 2, [0, 1, 0, 1]),
    ],
)
def test_jobs_spread_over_the_cards_with_free_memory(cards, driver, monkeypatch, free, places, taken):
    driver(free=free)
    monkeypatch.setenv(locks.JOBS_PER_CARD, str(places))
    assert places_taken(monkeypatch) == taken


def test_a_job_logs_its_device(cards, caplog):
    caplog.set_level(logging.INFO)
    with acquire_device("cuda:1"), acquire_device("cpu"):
        assert [line.partition(", threads")[0] for line in caplog.messages] == [
            "device: cuda:1, Tesla b",
            "device: cpu",
        ]


def test_a_card_that_runs_no_kernel_is_passed_over_and_the_cpu_is_never_silent(cards, driver, faults, caplog):
    driver()
    faults[0] = NO_KERNEL
    with acquire_device() as device:
        assert device.index == 1 and "cuda:0 (Tesla a) cannot run a kernel" in caplog.text
    faults[1] = NO_KERNEL
    with acquire_device() as device:
        assert device.type == "cpu" and "the CPU is used" in caplog.text
    faults.clear()
    with acquire_device() as first, acquire_device() as second:  # no lock was left behind
        assert (first.index, second.index) == (0, 1)


def test_a_job_that_needs_a_card_does_not_fall_back(cards, driver, monkeypatch):
    driver(driver_version=["535.104.05"] * 3)
    cards.clear()
    monkeypatch.setenv(locks.NEEDS_CARD, "1")
    with pytest.raises(MimicapError, match=r"is 535.104.05, .* needs 580.*cu126.*device=cpu"), acquire_device():
        pass


def test_a_named_card_must_exist_unless_slurm_has_granted_one(cards, monkeypatch):
    cards.pop()
    with pytest.raises(MimicapError, match="there is no `cuda:1`"), acquire_device("cuda:1"):
        pass
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    with acquire_device("cuda:1") as device:
        assert device.index == 0


@pytest.mark.parametrize(
    ("raised", "expected", "words"),
    [
        (torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB"), MimicapError, "jobs_per_card"),
        (RuntimeError("cuDNN error: CUDNN_STATUS_EXECUTION_FAILED"), MimicapError, "cuda:0 failed .*nvidia-smi"),
        (RuntimeError("shapes cannot be multiplied"), RuntimeError, "^shapes"),
    ],
)
def test_only_a_cards_own_fault_becomes_a_plain_error(cards, raised, expected, words):
    with pytest.raises(expected, match=words), acquire_device():
        raise raised


@pytest.mark.parametrize(
    ("raised", "preset", "status", "words"),
    [
        ({}, "paper", "ok", "Tesla a, Tesla b"),
        ({0: FULL}, "paper", "ok", "Tesla a, Tesla b"),
        ({0: FULL, 1: FULL}, "paper", "missing", "Stop what else"),
        ({1: NO_KERNEL}, "paper", "missing", "whl/cu126"),
        ({1: NO_KERNEL}, "cpu", "warning", "whl/cu126"),
    ],
)
def test_doctor_runs_a_kernel(cards, driver, faults, raised, preset, status, words):
    driver()
    faults.update(raised)
    finding = machine.gpu(Project({}), preset)
    assert finding.status == status and words in finding.detail
