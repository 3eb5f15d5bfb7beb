"""The state file, the command's exit status, and runs that are stopped."""

import json
import random
import subprocess
import time

import pytest

from deepwell import FileError, watch
from tests.conftest import DEEPWELL
from tests.support.docket import Docket, case
from tests.support.watching import news, select


def test_files_are_told_apart_and_followed_when_they_move(saved, run, tmp_path):
    saved(Docket(3), "a/court.json")
    saved(docket := Docket(4), "b/court.json")
    first = run("a/court.json", "b/court.json", "b/../b/court.json")
    assert [(site.name, site.count) for site in first.sites] == [("a/court", 3), ("b/court", 4)]
    (tmp_path / "b/court.json").replace(tmp_path / "a/court.json")
    assert not run("a/court.json").changes
    (tmp_path / "a/court.json").rename(tmp_path / "appeals.json")
    docket.rows.pop()
    assert news(run("appeals.json"), "_site") == [("removed", "appeals", None)]


def test_a_copy_of_a_file_does_not_take_its_history(saved, run, tmp_path):
    saved(docket := Docket(3))
    run()
    (tmp_path / "copy.json").write_bytes((tmp_path / "court.json").read_bytes())
    docket.rows.pop()
    assert len(run("copy.json").changes) == 2
    assert news(run()) == [("removed", "C-003", None)]


def test_changes_come_again_until_they_are_written(saved, run, tmp_path):
    saved(docket := Docket(3))
    with pytest.raises(OSError), watch(tmp_path / "court.json", state=tmp_path / "state.sqlite"):
        raise OSError
    docket.failing = {1}
    assert len(run().changes) == 3
    assert not run().changes


def newer(path):
    select(path, "pragma user_version = 2")


def foreign(path):
    path.unlink()
    select(path, "create table notes (text)")


def cut_short(path):
    path.write_bytes(path.read_bytes()[:9000])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (newer, "newer version"),
        (foreign, "not the state of a watch"),
        (lambda path: path.write_text("ref,party\n" * 50), "not the state of a watch"),
        (cut_short, "is damaged"),
        (lambda path: select(path, "drop table queries"), "is damaged"),
        (lambda path: select(path, "update versions set record = '{'"), "is damaged"),
    ],
)
def test_a_file_that_is_no_sound_state_is_refused(spoil, message, saved, run, tmp_path):
    saved(Docket(3))
    run()
    spoil(state := tmp_path / "state.sqlite")
    content = state.read_bytes()
    with pytest.raises(FileError, match=message):
        run()
    assert state.read_bytes() == content


def test_the_command_says_which_sites_failed(saved, cli, tmp_path):
    saved(north := Docket(3), "north.json")
    saved(south := Docket(3), "south.json")
    command = ["watch", "north.json", "south.json", "lost.json", "--state", "state.sqlite"]
    south.failing = {1}
    done = cli(*command, "--report", "week.html")
    assert (done.returncode, len(done.stdout.splitlines())) == (3, 3)
    assert "south: failed." in done.stderr
    assert "Cannot read lost.json" in done.stderr
    assert "<strong>south</strong> failed" in (tmp_path / "week.html").read_text()
    north.failing = {1}
    (tmp_path / "changes.jsonl").write_text(done.stdout)
    assert cli(*command, "-o", "changes.jsonl").returncode == 1
    assert (tmp_path / "changes.jsonl").read_text() == done.stdout
    assert "overwrite" in cli(*command, "-o", "state.sqlite").stderr


def test_an_unexpected_error_in_one_site_does_not_stop_the_others(saved, run):
    saved(Docket(3), "north.json")
    saved(Docket(3), "south.json")
    found = run("north.json", "south.json", progress=lambda count: 1 / (count - 1))
    assert sorted(site.status for site in found.sites) == ["complete", "failed"]
    assert len(found.changes) == 3


def test_a_second_watch_on_a_state_is_refused(saved, cli, tmp_path):
    saved(Docket(3))
    with watch(tmp_path / "court.json", state=tmp_path / "state.sqlite"):
        done = cli("watch", "court.json", "--state", "state.sqlite")
    assert (done.returncode, done.stdout) == (1, "")
    assert "Another run" in done.stderr


def test_a_watch_that_is_killed_loses_no_change(saved, run, tmp_path):
    docket, pick, printed, expected = Docket(300), random.Random(4), [], set()
    docket.size = 1000
    server = saved(docket)
    run()
    command = [DEEPWELL, "watch", "court.json", "--state", "state.sqlite", "--report", "week.html"]
    for day in range(6):
        for row in docket.rows:
            row["status"] = f"Day {day}"
        docket.rows[day] = case(900 + day, status=f"Day {day}")
        expected |= {(row["ref"], row["status"]) for row in docket.rows}
        server.log.clear()
        with (tmp_path / "out").open("w+") as output:
            process = subprocess.Popen(command, cwd=tmp_path, stdout=output, stderr=output)
            # The moments that matter are few, so each kill comes soon after one of them.
            signs = [lambda: server.log, (tmp_path / "state.sqlite-journal").exists, output.tell]
            while not (server.log and signs[day % 3]()) and process.poll() is None:
                time.sleep(0.0005)
            time.sleep(pick.random() * 0.01)
            process.kill()
            process.wait()
            output.seek(0)
            printed += [json.loads(line) for line in output if line.endswith("}\n")]
        printed += run().changes
    assert expected <= {(change["ref"], change["status"]) for change in printed}
    state = tmp_path / "state.sqlite"
    assert select(state, "pragma integrity_check") == [("ok",)]
    assert select(state, "select count(*) from versions") == [(300 * 7,)]


def test_another_sites_ids_in_the_same_file_are_other_records(saved, run):
    saved(Docket(4))
    run()
    saved(other := Docket(4))
    other.rows = [row | {"party": f"The {row['party']}"} for row in other.rows]
    assert [kind for kind, _, _ in news(run())] == ["added"] * 4
