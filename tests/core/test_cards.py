"""Counting GPUs, and keeping two jobs off one. The driver and PyTorch's view of the cards are stood in for."""

import multiprocessing
import tempfile
import threading
from types import SimpleNamespace

import pytest
import torch

from mimicap import MimicapError
from mimicap.pipeline.core import devices
from mimicap.pipeline.core.devices import acquire_device
from mimicap.pipeline.planning.project import Project

THREE_CARDS = """\
GPU 0: NVIDIA A100 (UUID: GPU-a)
  MIG 1g.5gb Device 0: (UUID: MIG-a0)
GPU 1: NVIDIA A100 (UUID: GPU-b)
GPU 2: NVIDIA A100 (UUID: GPU-c)"""
PATIENCE = 60  # seconds, which only a failing test waits


@pytest.fixture
def driver(tmp_path, monkeypatch):
    """Puts an `nvidia-smi` that prints the given text on an otherwise empty PATH."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def install(output):
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{output}'\n")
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


@pytest.fixture
def cards(tmp_path, monkeypatch):
    """The ids of the cards that PyTorch sees, for a test to change. The lock files are real."""
    ids = ["a", "b"]
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(ids))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(ids))
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda index: SimpleNamespace(uuid=ids[index]))
    monkeypatch.setattr(torch.cuda, "set_device", lambda index: None)
    return ids


def test_two_jobs_get_a_card_each_and_a_third_waits(cards, monkeypatch):
    waiting, got = threading.Event(), []
    monkeypatch.setattr(devices, "time", SimpleNamespace(sleep=lambda seconds: waiting.set()))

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
