"""Documents get safe names, and their folder loses nothing."""

import io
import re
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepwell import FileError
from deepwell.fetching.messages import Response
from deepwell.sites.downloads.file_types import right_extension
from deepwell.sites.downloads.folder import INDEX_NAME, DocumentFolder
from deepwell.sites.downloads.names import file_name, suggested_name


@pytest.mark.parametrize(
    ("disposition", "path", "media_type", "start", "name"),
    [
        ('attachment; filename="../plan.pdf"', "/x", "", b"", "plan-0.pdf"),
        (r'attachment; filename="C:\\a\\CON.PDF"', "/x", "", b"", "CON-0.pdf"),
        (
            "inline; filename=a.doc; filename*=UTF-8''%C3%9Cber%20sicht.doc",
            "/x",
            "",
            b"",
            "Über-sicht-0.doc",
        ),
        ('attachment; filename="B\udcfcro.odt"', "/x", "", b"", "Büro-0.odt"),
        ('attachment; filename=".profile"', "/x", "text/plain", b"", "profile-0.txt"),
        ('attachment; filename="a\u202efdp.exe"', "/x", "", b"%PDF-", "a-fdp-0.pdf"),
        ("attachment; filename*=nonsense''a%FF.zip", "/x", "", b"", "aÿ-0.zip"),
        ("", "/f/Site%20plan.dwg", "", b"", "Site-plan-0.dwg"),
        ("", "/getfile.aspx?id=1", "application/msword", b"", "The-label-0.doc"),
        ("", "/12", "application/octet-stream", b"", "The-label-0.bin"),
    ],
)
def test_names(disposition, path, media_type, start, name):
    response = Response(f"http://site.test{path}", 200, (("content-disposition", disposition),))
    stem, extension = suggested_name(response, response.url, "The label")
    assert file_name(stem, right_extension(extension, media_type, start), "0") == name


@given(st.text(), st.text(max_size=400))
def test_any_name_is_safe(disposition, label):
    response = Response(
        "http://site.test/", 200, (("content-disposition", f"a; filename{disposition}"),)
    )
    stem, extension = suggested_name(response, response.url, label * 50)
    name = file_name(stem, right_extension(extension, "", b""), "0" * 64)
    assert re.fullmatch(r'[^./\\:*?"<>|\s\x00-\x1f]+-0{8}\.[a-z0-9]+', name)
    assert len(name.encode()) < 128


def keep(folder, content, stem="plan"):
    return folder.keep(io.BytesIO(content), stem, "pdf")


def shown(path):
    return {file.name: file.read_bytes() for file in path.iterdir() if file.name != INDEX_NAME}


def test_a_file_or_a_link_of_the_users_is_left_alone(tmp_path):
    name = keep(DocumentFolder(tmp_path / "first"), b"ours").path
    folder = DocumentFolder(tmp_path / "second")
    (folder.path / name).write_bytes(b"theirs")
    (folder.path / name.replace(".", "-2.")).symlink_to(tmp_path / "outside")
    assert keep(folder, b"ours").path == name.replace(".", "-3.")
    assert (folder.path / name).read_bytes() == b"theirs"
    assert not (tmp_path / "outside").exists()


def test_a_changed_file_is_not_found_and_is_set_aside(tmp_path):
    folder = DocumentFolder(tmp_path)
    kept = keep(folder, b"ours")
    folder.remember(["key"], kept)
    assert folder.find(["other", "key"]) == kept
    (tmp_path / kept.path).write_bytes(b"note")
    assert folder.find(["key"]) is None
    assert keep(folder, b"ours") == kept
    assert shown(tmp_path) == {kept.path: b"ours", kept.path.replace(".", "-changed."): b"note"}


def test_runs_share_a_folder(tmp_path):
    contents = [str(number).encode() for number in range(8)]

    def run(_):
        folder = DocumentFolder(tmp_path)
        return [keep(folder, content) for content in contents]

    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(run, range(3))
    assert others == [first, first]
    assert sorted(shown(tmp_path).values()) == contents


KILLED = """
import io, os, signal, sys
from deepwell.sites.downloads.folder import DocumentFolder
os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
folder = DocumentFolder(sys.argv[1])
with folder.scratch_file() as file:
    file.write(b"ours")
    folder.keep(file, "plan", "pdf")
"""


def test_a_killed_run_leaves_no_part_of_a_document(tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path]).returncode == -signal.SIGKILL
    assert all(name.startswith(".") for name in shown(tmp_path))
    kept = keep(DocumentFolder(tmp_path), b"ours")
    assert shown(tmp_path) == {kept.path: b"ours"}


def test_a_folder_that_cannot_be_used_is_told(tmp_path):
    with closing(sqlite3.connect(tmp_path / INDEX_NAME)) as index:
        index.execute("PRAGMA user_version = 2")
    with pytest.raises(FileError, match="newer deepwell"):
        DocumentFolder(tmp_path)
    (tmp_path / INDEX_NAME).write_text("no database" * 100)
    with pytest.raises(FileError, match="is damaged"):
        DocumentFolder(tmp_path)
    with pytest.raises(FileError, match="is a file"):
        DocumentFolder(tmp_path / INDEX_NAME)
