import pytest
from planning import PaloError, Plan


@pytest.fixture
def plan(palomino):
    return Plan(palomino.url, "admin", palomino.password)


def test_a_total_is_split_in_proportion(plan):
    plan.set("Europe", 100)
    assert (plan.get("France"), plan.get("Spain")) == (75, 25)


def test_an_expired_session_is_renewed(palomino, plan):
    palomino.control("POST", "sessions/expire")
    assert plan.get("Europe") == 40


def test_a_locked_cell_is_reported(palomino, plan):
    palomino.control("POST", "faults", path="/cell/replace", error=5014)
    with pytest.raises(PaloError, match="5014"):
        plan.set("Spain", 1)


def test_a_lost_reply_does_not_add_twice(palomino, plan):
    palomino.control("POST", "faults", path="/cell/replace", drop="after")
    with pytest.raises(ConnectionError):
        plan.add("Spain", 5)
    assert plan.get("Spain") == 15


def test_a_snapshot_takes_a_change_back(palomino, plan):
    plan.set("Spain", 20)
    palomino.control("POST", "snapshots/before")
    plan.set("Europe", 0)
    palomino.control("POST", "snapshots/before/restore")
    assert plan.get("Europe") == 50


def test_a_read_takes_one_call(palomino, plan):
    palomino.control("DELETE", "log")
    plan.get("Europe")
    assert [call["path"] for call in palomino.control("GET", "log")["entries"]] == ["/cell/value"]


def test_strict_mode_catches_what_would_wipe_a_total_in_production(plan):
    with pytest.raises(PaloError, match="add-zero-to-total"):
        plan.add("Europe", 0)
