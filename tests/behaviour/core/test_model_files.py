"""Getting the small models that memory runs on, and doing without them."""

import os
import shutil

import pytest

from core.base import paths
from learners.encoders import encoder
from learners.reading.bases import JUDGE, RANKER, TAGGER


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """Returns a folder that holds the four repositories."""
    for name, wanted in (("encoder", encoder), (TAGGER.name, TAGGER), (JUDGE.name, JUDGE), (RANKER.name, RANKER)):
        repository, files = (
            (encoder.REPOSITORY, encoder.FILES) if wanted is encoder else (wanted.repository, wanted.checksums)
        )
        for file in files:
            (link := tmp_path / "models" / repository.partition("/")[2] / file).parent.mkdir(
                parents=True, exist_ok=True
            )
            link.symlink_to(paths.model_folder(name) / file)
    monkeypatch.setitem(os.environ, "HEEDFUL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setitem(os.environ, "HF_HUB_OFFLINE", "1")
    yield tmp_path / "models"
    shutil.rmtree(tmp_path / "cache", ignore_errors=True)


def test_without_them_it_remembers_on_request_and_reads_the_rest_once_they_come_from_a_folder(empty_cache, cli):
    turn = cli.tell("about 12k", "--after", "What's your budget for the kitchen?")
    assert (turn["notes"], [offer["type"] for offer in turn["offers"]]) == ([], ["waiting"])
    cli.tell("Remember that my dog is called Miso")
    assert cli.texts() == ["my dog is called Miso"] and cli("recall", "puppy")["memories"] == []
    assert "not downloaded" in next(check["detail"] for check in cli("doctor")["checks"] if check["name"] == "encoder")
    assert "HF_HUB_OFFLINE" in cli.error("setup", "--encoder-only")
    cli("setup", "--encoder-only", "--from", empty_cache)
    assert cli("recall", "puppy")["memories"][0]["text"] == "my dog is called Miso"
    assert cli.texts()[0] == "Budget for the kitchen: about 12k"


def test_a_file_with_the_wrong_checksum_is_not_kept(empty_cache, cli):
    (file := empty_cache / "all-MiniLM-L6-v2" / "tokenizer.json").unlink()
    file.write_text("{}")
    assert "wrong checksum" in cli.error("setup", "--encoder-only", "--from", empty_cache)
    assert not (paths.model_folder("encoder") / "tokenizer.json").exists()
