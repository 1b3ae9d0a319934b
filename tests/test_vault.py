import json
import os
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

chromadb = pytest.importorskip("chromadb")

from chunkana_vault import IndexMismatchError, OnnxEmbedder, Vault, VaultError, chunk_note, cli  # noqa: E402
from tests.embedders import CountingEmbedder, bag_of_words  # noqa: E402
from tests.generators import prose  # noqa: E402
from tests.test_files import TEXT, VARIANTS  # noqa: E402

MODES = ("semantic_search", "keyword_search", "hybrid_search")

# Indexes in another process, and kills itself at the given call of any function of the vault.
INDEXER = """
import os, signal, sys
from chunkana_vault import Vault, indexing
from tests.embedders import CountingEmbedder

folder, index_dir, function, calls = *sys.argv[1:4], int(sys.argv[4])
indexing._BATCH_CHUNKS = 20

def watch(frame, event, _):
    global calls
    if event == "return" and frame.f_code.co_name == function and "chunkana_vault" in frame.f_code.co_filename:
        calls -= 1
        if not calls:
            os.kill(os.getpid(), signal.SIGKILL)

import chromadb
sys.setprofile(watch if calls else None)
Vault(folder, index_dir, CountingEmbedder()).index(full=function == "reset")
"""


def write(folder, notes):
    for name, text in notes.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def indexer(vault, function="", calls=0):
    command = [sys.executable, "-c", INDEXER, vault.path, vault.index_dir, function, str(calls)]
    return subprocess.Popen(command, cwd=Path(__file__).parents[1])


def many_notes(version, count=30):
    return {f"n{n}.md": "".join(f"## S{s}\n\nw{n} x{s} y{n * s} {version}\n\n" for s in range(3)) for n in range(count)}


def contents(vault):
    """All that the index holds: Chroma's records, and what both searches can reach."""
    with vault._store.locked() as catalog:
        stored = vault._store.vectors(catalog)._collection.get(include=["embeddings"])
        rows = list(catalog.all_rows())
    vectors = [[round(value, 4) for value in vector] for vector in stored["embeddings"]]
    # Chroma's search is approximate, so a vector counts as lost only if the widest one misses it too.
    reached = [
        any(vault.semantic_search(row.embedded, count)[0]["score"] > 0.999 for count in (1, len(rows))) for row in rows
    ]
    assert all(reached) and len(stored["ids"]) == len(rows)
    return (
        rows,
        sorted(zip(stored["ids"], vectors, strict=True)),
        vault.keyword_search("x1 w3", 99),
    )


def clean_contents(vault):
    clean = Vault(vault.path, vault.index_dir.with_name("clean"), CountingEmbedder())
    clean.index(full=True)
    return contents(clean)


def test_chunk_note():
    text = f"---\na: 1\n---\nIntro.\n\n## Tasks\n\n{prose(90)}\n\n{prose(150)}\n\n### Deep\n\n{'x' * 150}"
    found = [(chunk["heading"], chunk["chunk_type"]) for chunk in chunk_note(text, 100)]
    assert found == [
        ("top-level", "section"),
        ("## Tasks", "paragraph"),
        *[("## Tasks", "sentence")] * 2,
        *[("### Deep", "fragment")] * 2,
    ]
    assert chunk_note("# A\n\nText.") == [{"text": "# A\n\nText.", "heading": "# A", "chunk_type": "section"}]
    assert chunk_note(" \n") == chunk_note("---\na: 1\n---\n") == []


@pytest.mark.parametrize("mode", MODES)
def test_a_hit_names_its_heading(vault, mode):
    assert getattr(vault, mode)("kiln") == []
    before = sorted(vault.path.rglob("*"))
    assert vault.index().notes == 2 and sorted(vault.path.rglob("*")) == before
    (hit,) = getattr(vault, mode)("fire kiln", n_results=1)
    assert hit.pop("score") > 0
    assert hit == {
        "source": "sub/Pottery.MD",
        "content": "## Tasks\n\nFire the kiln.",
        "heading": "## Tasks",
        "header_path": "/Tasks",
        "start_line": 3,
        "end_line": 5,
        "link": "obsidian://open?vault=My%20Vault&file=sub%2FPottery.MD%23Tasks",
    }
    assert "Pottery\n\n## Tasks\n\nFire the kiln." in vault.embedder.texts


def test_any_query_is_just_text(vault):
    notes = {"cpp.md": "Some C++ here", "c.md": "Some C here", "not.md": "Do NOT enter", "q.md": "What's foo-bar?"}
    notes |= {"ru.md": "Смотритель зажёг маяки.", "ja.md": "明日は東京の図書館へ行きます。", "ko.md": "서울에서 만나요"}
    write(vault.path, notes)
    vault.index()
    expected = {
        "C++": "cpp.md",
        "NOT": "not.md",
        "what's": "q.md",
        '"foo-bar': "q.md",
        "МАЯКОМ": "ru.md",
        "зажег": "ru.md",
    }
    expected |= {"図書館": "ja.md", "京": "ja.md", "서울": "ko.md"}
    assert {query: vault.keyword_search(query)[0]["source"] for query in expected} == expected
    for query in ("", " ", '"', "*", "a OR (b", "words:x", "NEAR(a b)", "\0", "\ud800", "—", "x " * 50_000):
        assert all(isinstance(getattr(vault, mode)(query), list) for mode in MODES)
    assert len(vault.hybrid_search("kiln", 10**6)) == vault.index().chunks
    with pytest.raises(ValueError, match="n_results"):
        vault.keyword_search("a", 0)


def test_reindexing_does_only_what_changed(vault):
    first = vault.index()
    assert (first.embedded, vault.index().embedded) == (first.chunks, 0)
    write(
        vault.path, {"manual.md": TEXT.replace("## Gauges", "## New\n\nAdded.\n\n## Gauges").replace("red", "blue", 1)}
    )
    assert vault.index().embedded == 2
    (vault.path / "sub").rename(vault.path / "moved")
    report = vault.index()
    assert (report.embedded, report.removed, report.notes) == (0, 1, 2)
    write(vault.path, {"manual.md": "Short."})
    assert vault.index_file("manual.md").chunks == 3
    assert contents(vault) == clean_contents(vault)
    (vault.path / "manual.md").unlink()
    assert vault.index_file(vault.path / "manual.md").notes == 1
    assert vault.index(full=True).embedded == 2


def test_an_edit_that_keeps_size_and_date_is_seen(vault):
    for text in ("Old word.", "New word."):
        write(vault.path, {"a.md": text})
        os.utime(vault.path / "a.md", (0, 0))
        vault.index()
    assert vault.keyword_search("word")[0]["content"] == "New word."


def test_everyday_files_give_the_same_chunks(vault):
    write(vault.path, {f"{name}/manual.md": text for name, text in VARIANTS.items()})
    vault.index()
    shapes = {}
    for row in contents(vault)[0]:
        shapes.setdefault(row.source, []).append((row.heading, row.start_line, row.content.split()))
    assert all(shapes[f"{name}/manual.md"] == shapes["manual.md"] for name in VARIANTS)


def test_what_is_skipped_and_what_is_named(vault, tmp_path, caplog):
    write(tmp_path / "outside", {"secret.md": "xyzzy"})
    write(
        vault.path,
        {".trash/old.md": "xyzzy", "a.txt": "xyzzy", "latin.md": b"caf\xe9", "wide.md": "a".encode("utf-16")},
    )
    (vault.path / "link.md").symlink_to(tmp_path / "outside" / "secret.md")
    (vault.path / "hidden.md").symlink_to(vault.path / ".trash" / "old.md")
    (vault.path / "linked").symlink_to(tmp_path / "outside")
    os.mkfifo(vault.path / "pipe.md")
    report = vault.index()
    assert (report.notes, set(report.errors)) == (2, {"latin.md", "wide.md"}) and "latin.md: not UTF-8" in caplog.text
    for path in ("../outside/secret.md", "linked/secret.md", ".trash/old.md", "a.txt"):
        with pytest.raises(VaultError, match="not a Markdown note in the vault"):
            vault.index_file(path)
    vault.index_file("link.md")
    assert vault.keyword_search("xyzzy") == []


def test_a_missing_folder_keeps_the_index(vault):
    vault.index()
    vault.path.rename(vault.path.with_name("away"))
    for attempt in (vault.index, lambda: vault.index(full=True), lambda: Vault(vault.path)):
        with pytest.raises(VaultError, match="no such folder"):
            attempt()
    assert vault.keyword_search("kiln")


@pytest.mark.parametrize(
    ("name", "size", "suffix"), [("other", 128, ""), ("bag-of-words", 64, ""), ("bag-of-words", 128, " z")]
)
def test_another_model_is_never_searched_silently(vault, name, size, suffix):
    def embedder(texts):
        return [bag_of_words(text + suffix * 9, size) for text in texts]

    embedder.name = name
    vault.index()
    other = Vault(vault.path, vault.index_dir, embedder)
    with pytest.raises(IndexMismatchError, match="full=True"):
        other.semantic_search("kiln")
    other.index(full=True)
    assert other.semantic_search("kiln")


def test_another_format_is_never_searched_silently(vault):
    vault.index()
    with sqlite3.connect(vault.index_dir / "catalog.sqlite3") as connection:
        connection.execute("UPDATE state SET value = 99 WHERE name = 'format'")
    for attempt in (vault.index, lambda: vault.keyword_search("kiln")):
        with pytest.raises(IndexMismatchError, match="format 99"):
            attempt()


@pytest.mark.parametrize(
    ("function", "calls"),
    [("reset", 1), ("_embed", 2), ("replace_note", 9), ("_record", 2), ("delete", 1), ("upsert", 3)],
)
def test_a_killed_run_ends_like_a_clean_one(vault, function, calls):
    write(vault.path, many_notes("old"))
    vault.index()
    write(vault.path, many_notes("new", 25))
    (vault.path / "n29.md").unlink()
    assert indexer(vault, function, calls).wait() == -9
    assert vault.hybrid_search("w3") or function == "reset"
    vault.index()
    assert contents(vault) == clean_contents(vault)


def test_two_indexers_and_a_long_lived_reader(vault):
    vault.index()
    assert vault.semantic_search("fire kiln", 1)[0]["source"] == "sub/Pottery.MD"
    (vault.path / "sub" / "Pottery.MD").unlink()
    write(vault.path, many_notes("new", 150))
    processes = [indexer(vault), indexer(vault)]
    while any(process.poll() is None for process in processes):
        assert vault.hybrid_search("gauge")
        time.sleep(0.05)
    assert [process.returncode for process in processes] == [0, 0]
    assert vault.semantic_search("fire kiln", 1)[0]["source"] != "sub/Pottery.MD"
    assert contents(vault) == clean_contents(vault)


def test_the_command_with_the_real_model(vault, capfd, tmp_path, monkeypatch):
    def run(command, *arguments):
        return cli.main([command, str(vault.path), *arguments]), *capfd.readouterr()

    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache" / name)
    write(vault.path, {"long " * 40 + ".md": f"# \x1b[31mRed\n\n{'Маяк 渡口 xq7. ' * 300}"})
    assert "no index yet" in run("search", "x")[2]
    status, output, progress = run("index")
    assert status == 0 and output.startswith("3 notes, ") and "Indexing" in progress
    assert run("search", "algae growing on the probe", "--mode=semantic")[1].startswith(
        "manual.md:80  ## Troubleshooting\n"
    )
    assert json.loads(run("search", "kiln", "--json")[1])[0]["heading"] == "## Tasks"
    assert "\x1b" not in run("search", "маяк", "--mode=keyword")[1]
    (catalog,) = (tmp_path / "cache").rglob("catalog.sqlite3")
    embedded = [text for (text,) in sqlite3.connect(catalog).execute("SELECT embedded FROM chunks")]
    assert 200 < max(map(OnnxEmbedder().count_tokens, embedded)) <= 256
    assert "--full" in run("search", "x", "--pooling=cls")[2]
    write(vault.path, {"sub/new.md": "Zebras. #wild"})
    assert run("search", "zebras", "--mode=keyword", "--no-update")[1] == ""
    assert run("search", "kiln", "--folder=sub", "--tag=wild")[1].startswith("sub/new.md:1")
