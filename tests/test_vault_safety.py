"""What must not lose or leak notes."""

import json
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("chromadb")

from chunkana_vault import IndexMismatchError, Vault, VaultError, notes
from chunkana_vault.vectors import Vectors
from tests.embedders import CountingEmbedder
from tests.test_vault import MODES, clean_contents, contents, many_notes, write

STORED = Path(__file__).parent / "stored" / "vault"


def reopened(old, path=None, **options):
    return Vault(path or old.path, old.index_dir, CountingEmbedder(), **options)


def test_an_empty_folder_keeps_the_index(vault):
    vault.index()
    shutil.rmtree(vault.path)
    vault.path.mkdir()
    with pytest.raises(IndexMismatchError, match=r"no notes.*full=True"):
        vault.index()
    assert vault.keyword_search("kiln") and vault.index(full=True).notes == 0


def test_another_vault_cannot_take_the_index_but_a_moved_one_keeps_it(vault, tmp_path):
    vault.index()
    write(tmp_path / "other", {"other.md": "Text."})
    other = reopened(vault, tmp_path / "other")
    for attempt in (other.index, lambda: other.keyword_search("kiln"), lambda: other.index_file("other.md")):
        with pytest.raises(IndexMismatchError, match="another vault"):
            attempt()
    moved = reopened(vault, vault.path.rename(tmp_path / "moved"))
    with pytest.raises(IndexMismatchError, match="another vault"):
        other.index()
    assert moved.index().embedded == 0 and other.index(full=True).notes == 1


def test_a_note_that_becomes_unreadable_keeps_its_chunks(vault):
    vault.index()
    write(vault.path, {"sub/Pottery.MD": b"caf\xe9"})
    assert list(vault.index().errors) == ["sub/Pottery.MD"] and vault.keyword_search("kiln")


@pytest.mark.parametrize(
    "damage",
    [
        lambda chroma: (chroma / "chroma.sqlite3").unlink(),
        lambda chroma: (chroma / "chroma.sqlite3").write_bytes(b""),
        lambda chroma: (chroma / "chroma.sqlite3").write_bytes((chroma / "chroma.sqlite3").read_bytes()[:50_000]),
        lambda chroma: [shutil.rmtree(path) for path in chroma.iterdir() if path.is_dir()],
        lambda chroma: [path.write_bytes(b"") for path in chroma.glob("*/*")],
    ],
    ids=["lost", "emptied", "truncated", "graph lost", "graph emptied"],
)
def test_damage_to_chroma_is_repaired_from_the_catalog(vault, damage):
    write(vault.path, many_notes("new", 400))  # enough for Chroma to write its graph
    code = "import sys, chunkana_vault as v, tests.embedders as e; v.Vault(*sys.argv[1:], e.CountingEmbedder()).index()"
    subprocess.run([sys.executable, "-c", code, vault.path, vault.index_dir], cwd=STORED.parents[2], check=True)
    damage(vault.index_dir / "chroma")
    assert vault.semantic_search("Pottery tasks fire the kiln")[0]["source"] == "sub/Pottery.MD"
    assert vault.index().embedded == 0


def test_a_full_disk_does_not_advise_deleting_the_index(vault):
    vault.index()
    write(vault.path, many_notes("new", 300))
    with vault._store.locked() as catalog:
        catalog.connection.execute("PRAGMA max_page_count = 1")
    with pytest.raises(VaultError, match=r"full.*nothing is lost") as raised:
        vault.index()
    catalog.connection.execute("PRAGMA max_page_count = 1000000")
    assert "delete" not in str(raised.value) and vault.index().notes == 302


def test_a_new_chunker_reaches_unchanged_notes_and_reuses_their_vectors(vault, monkeypatch):
    before = vault.index()
    monkeypatch.setattr(notes, "DEFAULT_SIZE", 400)
    after = reopened(vault).index()
    assert after.chunks > before.chunks and 0 < after.embedded < after.chunks - 3


def test_a_section_added_at_the_top_touches_one_vector(vault, monkeypatch):
    text = "".join(f"## S{number}\n\nText {number}.\n\n" for number in range(300))
    write(vault.path, {"long.md": text})
    vault.index()
    written, upsert = [], Vectors.upsert
    monkeypatch.setattr(Vectors, "upsert", lambda self, rows, *more: written.extend(rows) or upsert(self, rows, *more))
    write(vault.path, {"long.md": "## New\n\nAdded.\n\n" + text})
    vault.index()
    assert len(written) == 1 and 1201 in [hit["start_line"] for hit in vault.semantic_search("long S299 Text 299")]


@pytest.mark.parametrize("mode", MODES)
def test_a_deleted_note_is_never_returned(vault, mode):
    vault.index()
    (vault.path / "sub" / "Pottery.MD").unlink()
    assert [hit["source"] for hit in getattr(vault, mode)("Pottery fire kiln gauge", 2)] == ["manual.md"] * 2


def test_ignored_notes_stay_out(vault):
    names = ["Private/a.md", "x/Templates/b.md", "c.excalidraw.md", "Archive/d.md", "e 2020.md"]
    write(vault.path, dict.fromkeys(names, "xyzzy"))
    assert vault.index().notes == 7
    write(vault.path, {".obsidian/app.json": json.dumps({"userIgnoreFilters": ["Archive/", "/\\d{4}/"]})})
    assert reopened(vault, ignore=["Private/", "Templates", "*.excalidraw.md"]).index().notes == 2
    assert vault.index(full=True).notes == vault.index_file(names[0]).notes == 2 and not vault.keyword_search("xyzzy")
    with pytest.raises(VaultError, match="not a note"):
        vault.read_note(names[0])
    assert reopened(vault, ignore=[]).index().notes == 5


def test_a_link_does_not_give_an_ignored_note_away(vault):
    write(vault.path, {"Private/a.md": "xyzzy"})
    (vault.path / "shortcut.md").symlink_to("Private/a.md")
    assert vault.index().notes == 4
    assert reopened(vault, ignore=["Private"]).index().notes == vault.index_file("shortcut.md").notes == 2
    assert not vault.keyword_search("xyzzy")
    with pytest.raises(VaultError, match="not a note"):
        vault.read_note("shortcut.md")


def test_an_index_of_version_0_1_opens_whole(tmp_path):
    shutil.unpack_archive(STORED / "index.zip", tmp_path / "index")
    with sqlite3.connect(tmp_path / "index" / "catalog.sqlite3") as connection:
        assert connection.execute("SELECT value FROM state WHERE name = 'format'").fetchone() == (1,)
    old = Vault(shutil.copytree(STORED / "notes", tmp_path / "notes"), tmp_path / "index", CountingEmbedder())
    assert old.keyword_search("timetable")[0]["heading"] == "# Ferries" and old.embedder.texts == []
    assert [getattr(old, mode)("fire the kiln")[0]["heading"] for mode in MODES] == ["## Tasks"] * 3
    assert "nine crowns" in old.passages("day pass", 100)[0].text
    assert old.index().embedded == 0 and old.keyword_search("ceramics", tags=["craft"])
    assert contents(old) == clean_contents(old)
