"""The study file and the database."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import epicore as ec
from epistudio.analysis import analyse
from epistudio.examples import example
from epistudio.store import Store, StoreError
from epistudio.study import Study
from tests.studies import nasty_study, two_experts

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize(
    "study", [example("fans"), example("beam"), two_experts(), nasty_study()], ids=lambda each: each.table.source
)
def test_a_study_round_trips(study, tmp_path):
    assert Study.from_json(study.to_json()) == study
    assert Store(tmp_path).load(*Store(tmp_path).create("me", study, "made")) == study


def test_version_1_files_still_open(tmp_path):
    shutil.copy(FIXTURES / "studies-v1.sqlite", tmp_path / "studies.sqlite")
    store, text = Store(tmp_path), (FIXTURES / "study-v1.json").read_text("utf-8")
    (listed,) = store.recent("analyst@example.com")
    study = store.load(listed.id, store.head(listed.id).revision)
    assert study == Study.from_json(text)
    assert json.loads(study.to_json()) == json.loads(text)
    assert [each.snapshot for each in store.history(listed.id)] == [None, "Data alone"]
    assert 50 < analyse(study).results[0].estimate.median() < 120


def changed(**fields):
    return json.dumps(json.loads(example("air").to_json()) | fields)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (example("air").to_json()[:200], "not complete JSON"),
        ("[1, 2]", "not a study file"),
        (changed(format=2), "newer than this version"),
        (changed(settings={"smoothing": "lots"}), "settings.smoothing"),
        (changed(table={"columns": {"a": [1]}}), "table"),
        (changed(entries=[{"kind": "prophecy"}]), "prophecy"),
        (changed(entries=[{"kind": "quantile", "values": {"percent": "half"}}]), "quantile"),
    ],
    ids=lambda each: each[:24],
)
def test_a_damaged_or_newer_file_is_refused_with_the_reason(text, cause):
    with pytest.raises(ec.InputError, match=cause):
        Study.from_json(text)


def test_a_stale_save_is_refused_and_undo_keeps_everything(tmp_path):
    store, study = Store(tmp_path), example("air")
    study_id, first = store.create("me", study, "made")
    second = store.save(study_id, first, study.but(title="second"), "renamed")
    assert store.save(study_id, first, study.but(title="stale"), "renamed") is None
    store.move(study_id, second, first)
    assert store.head(study_id)[:3] == (first, None, second)
    store.save(study_id, first, study.but(title="third"), "renamed")
    assert [store.load(study_id, each.id).title for each in store.history(study_id)] == ["third", "second", study.title]


def test_only_the_owner_lists_shares_and_deletes(tmp_path):
    store = Store(tmp_path)
    study_id, _ = store.create("owner", example("air").but(title="a secret title"), "made")
    store.share(study_id, "other", ["other"])
    store.delete(study_id, "other")
    assert (store.recent("other"), store.head(study_id, "other")) == ([], None)
    store.share(study_id, "owner", ["other"])
    assert store.head(study_id, "other").owner == "owner"
    store.delete(study_id, "owner")
    assert store.head(study_id) is None
    assert b"a secret title" not in store.path.read_bytes()


def test_a_newer_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "studies.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(StoreError, match="newer"):
        Store(tmp_path).recent("me")
