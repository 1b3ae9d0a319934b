"""Files as people save them, through `chunk_file`, streaming and the command."""

import json
import os
import pty
import subprocess
import sys
from concurrent import futures
from itertools import cycle
from pathlib import Path

import pytest

from chunkana import Chunk, ChunkConfig, MarkdownChunker, ParseError, chunk_file, chunk_file_streaming, cli
from chunkana.cli import jobs

SAMPLE = Path(__file__).parents[1] / "examples" / "manual.md"
TEXT = SAMPLE.read_text(encoding="utf-8")
CONFIG = ChunkConfig(500)
COMMAND = [sys.executable, "-m", "chunkana"]
VARIANTS = {
    "bom": "\ufeff" + TEXT,
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "mixed": "".join(map("".join, zip(TEXT.splitlines(), cycle(["\n", "\r\n", "\r", "\r\n"])))),
    "trailing spaces": TEXT.replace("\n", "  \n"),
    "trailing tabs": TEXT.replace("\n", "\t\r\n"),
    "no final newline": TEXT.rstrip(),
}


def shape(chunks):
    keys = ("header_path", "content_type", "strategy", "code_language")
    return [(chunk.start_line, chunk.content.split(), *map(chunk.metadata.get, keys)) for chunk in chunks]


@pytest.fixture
def run(capfd):
    def run(*arguments):
        status = cli.main(list(map(str, arguments)))
        return status, *capfd.readouterr()

    return run


def records(output):
    return [json.loads(line) for line in output.splitlines()]


@pytest.mark.parametrize("variant", VARIANTS)
def test_everyday_files_give_the_same_cuts(tmp_path, run, variant):
    path = tmp_path / "Заметка 笔记.MD"
    path.write_bytes(VARIANTS[variant].encode())
    chunks = chunk_file(path, CONFIG)
    assert shape(chunks) == shape(chunk_file(SAMPLE, CONFIG)) == shape(chunk_file_streaming(path, CONFIG))
    assert all(c.content == VARIANTS[variant][c.metadata["start_index"] : c.metadata["end_index"]] for c in chunks)
    assert list(map(Chunk.from_dict, records(run(tmp_path, "--size=500", "--format=jsonl")[1]))) == chunks


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("read", [chunk_file, lambda *args, **options: list(chunk_file_streaming(*args, **options))])
def test_other_encodings_must_be_named(tmp_path, encoding, read):
    path = tmp_path / "old.md"
    path.write_text("# Маяк\n\nText.", encoding=encoding)
    with pytest.raises(ParseError, match=r"old\.md.*encoding"):
        read(path)
    assert read(path, encoding=encoding)[0].metadata["header_path"] == "/Маяк"


def test_the_listing(run):
    status, output, _ = run(SAMPLE, "--size", "500")
    assert status == 0 and output.splitlines()[0] == str(SAMPLE)
    assert "16-29   271 chars  /Tidewatch/Installing/From a package  │ ### From a package Install" in output


@pytest.mark.parametrize("processes", [1, 2])
def test_a_bad_file_gets_one_line_and_the_rest_go_on(tmp_path, run, processes):
    (tmp_path / "latin.md").write_bytes(b"caf\xe9")
    paths = tmp_path / "missing.md", tmp_path / "latin.md", SAMPLE
    status, output, errors = run(*paths, "--format=jsonl", "--jobs", processes)
    missing, latin = errors.splitlines()
    assert status == 1 and {record["source"] for record in records(output)} == {str(SAMPLE)}
    assert "missing.md: No such file" in missing and "latin.md: not utf-8" in latin and "--encoding" in latin


@pytest.mark.parametrize(
    "arguments", [["--size=0"], ["--encoding=nope"], ["--encoding=hex"], ["--config=no.json"], ["--render=context"]]
)
def test_bad_flags_are_usage_errors(run, arguments):
    with pytest.raises(SystemExit, match="2"):
        run(SAMPLE, *arguments)


def test_flags_config_tree_and_page(tmp_path, run):
    (tmp_path / "config.json").write_text('{"max_chunk_size": 9, "split_level": 6}')
    flags = "--config", tmp_path / "config.json", "--size=300", "--hard-limit"
    found = records(run(SAMPLE, *flags, "--format=jsonl", "--render=context")[1])
    assert 200 < max(len(record["text"]) for record in found) <= 300
    with_flag = records(run(SAMPLE, *flags, "--size-includes-context", "--format=jsonl")[1])
    assert [record["content"] for record in with_flag] == [record["content"] for record in found]
    assert records(run(SAMPLE, "--tree", "--format=jsonl")[1])[0]["metadata"]["is_root"]
    page = run(SAMPLE, SAMPLE, "--format=html")[1]
    assert (page.count("<!doctype"), page.count("<article>")) == (1, 2)


def test_windows_gets_no_more_processes_than_it_allows(monkeypatch):
    sizes = []

    def pool(processes, **options):
        sizes.append(processes)
        return futures.ThreadPoolExecutor(1)

    monkeypatch.setattr(futures, "ProcessPoolExecutor", pool)
    monkeypatch.setattr(sys, "platform", "win32")
    job = jobs.Job(MarkdownChunker(), "text", None, False, "utf-8")
    assert b"/Tidewatch" in b"".join(jobs.run_all(job, [jobs.Source("manual", str(SAMPLE))], 128))
    assert sizes == [61]


def test_jobs_and_streaming_change_nothing(tmp_path, run, monkeypatch):
    for number in range(40):
        (tmp_path / f"{number}.md").write_text(TEXT * (1 + number % 7 * 5))
    (tmp_path / ".hidden").mkdir()
    (tmp_path / ".hidden" / "a.md").write_text("Hidden.")
    expected = run(tmp_path, "--format=jsonl")
    monkeypatch.setattr(jobs, "STREAM_ABOVE", 70_000)
    monkeypatch.setattr(jobs, "_BATCH_BYTES", 30_000)
    assert run(tmp_path, "--format=jsonl", "--jobs=2") == expected == run(tmp_path, "--format=jsonl")
    assert "Hidden" not in expected[1]


@pytest.mark.parametrize("output_format", ["text", "jsonl", "html"])
def test_control_characters_do_not_reach_the_terminal(tmp_path, run, output_format):
    (tmp_path / "a\x1b[2J.md").write_text("# A\x1b]0;x\x07\n\nB\x9b31m\x7f", encoding="utf-8")
    assert not set(run(tmp_path, "--format", output_format)[1]) & set("\x1b\x07\x9b\x7f")


def test_standard_input_and_an_ascii_locale(tmp_path):
    (tmp_path / "маяк.md").write_text("# Маяк", encoding="utf-8")
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [*COMMAND, "-", "маяк.md", "--format=jsonl"]
    done = subprocess.run(command, input="# 渡\r\nA".encode(), capture_output=True, cwd=tmp_path, env=environment)
    found = [(record["source"], record["content"]) for record in records(done.stdout)]
    assert found == [("-", "# 渡\r\nA"), ("маяк.md", "# Маяк")]


@pytest.mark.parametrize("processes", ["1", "2"])
def test_a_closed_pipe_ends_quietly(processes):
    command = [*COMMAND, *[SAMPLE] * 2000, "--format=jsonl", "--jobs", processes]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_terminal_gets_a_progress_bar():
    import termios

    reader, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    subprocess.run([*COMMAND, SAMPLE, SAMPLE], stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    assert b"0/2" in os.read(reader, 4096)
