"""The `chunkana` command: its arguments, and the files that they name."""

import argparse
import codecs
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path

from chunkana import __version__
from chunkana._read.files import markdown_files
from chunkana._scan import scanner
from chunkana.chunker import MarkdownChunker
from chunkana.cli.jobs import Failure, Job, Source, run_all
from chunkana.cli.terminal import display_name, printable, run_command
from chunkana.config import STRATEGY_NAMES, ChunkConfig
from chunkana.errors import ChunkanaError


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(lambda: _run(argv))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="chunkana", description="Cut Markdown into chunks for retrieval.")
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files or folders; standard input if there are none, or for -")
    add("--format", choices=("text", "jsonl", "html"), default="text", help="a listing, a record a line, or a page")
    add("--render", choices=("context", "embedding"), help="with jsonl: add each chunk's rendered `text`")
    add("--tree", action="store_true", help="give the section tree, not only its leaves")
    add("--encoding", default="utf-8", help="of the input (default: utf-8)")
    add("-j", "--jobs", type=int, default=1, metavar="N", help="processes to use; 0 for one on each core")
    add("--version", action="version", version=f"chunkana {__version__} ({_build_kind()})")

    add = parser.add_argument_group("chunking", argument_default=argparse.SUPPRESS).add_argument
    add("--config", type=Path, metavar="FILE", help="a JSON file of ChunkConfig options; flags win over it")
    add("--max-chunk-size", "--size", type=int, metavar="N", help="the limit (default: 4096)")
    add("--min-chunk-size", type=int, metavar="N", help="smaller sections join a neighbour")
    add("--overlap-size", "--overlap", type=int, metavar="N", help="overlap, which is metadata only")
    add("--tokenizer", metavar="NAME", help="count tokens: a tiktoken encoding or a Hugging Face model")
    add(
        "--hard-limit",
        dest="preserve_atomic_blocks",
        action="store_false",
        help="fit code, tables and --render text too",
    )
    add("--size-includes-context", action="store_true", help="leave room for the heading trail and table header")
    add("--split-level", type=int, metavar="1-6", help="every heading down to this level starts a chunk")
    add("--strategy", dest="strategy_override", choices=STRATEGY_NAMES, help="instead of choosing one by content")
    add("--no-preamble", dest="extract_preamble", action="store_false", help="let it join the first section")
    add("--group-tables", dest="group_related_tables", action="store_true", help="keep neighbouring tables together")
    add("--adaptive", dest="use_adaptive_sizing", action="store_true", help="set the limit by each text's complexity")
    add("--strip-block-ids", dest="strip_obsidian_block_ids", action="store_true", help="drop Obsidian's ^ids")
    return parser


def _build_kind() -> str:
    return "pure Python" if str(scanner.__file__).endswith(".py") else "compiled"


def _run(argv: Sequence[str] | None) -> int:
    parser = _parser()
    args = parser.parse_args(argv)
    if not args.paths and sys.stdin.isatty():
        parser.error("name a file or folder, or pipe Markdown in")
    if args.render and args.format != "jsonl":
        parser.error("--render needs --format jsonl")
    if args.tree and args.format == "html":
        parser.error("--tree needs --format text or jsonl")
    if args.jobs < 0:
        parser.error("--jobs must be 0 or more")
    try:
        "".encode(codecs.lookup(args.encoding).name)
        job = Job(MarkdownChunker(_config(args)), args.format, args.render, args.tree, args.encoding)
    except (ChunkanaError, LookupError, OSError, ValueError) as error:
        parser.error(printable(str(error)))

    status = 0
    with ExitStack() as cleanup:
        sources = list(_sources(args.paths or ["-"], cleanup))
        for output in run_all(job, sources, args.jobs or os.cpu_count() or 1):
            if isinstance(output, Failure):
                print(f"chunkana: {printable(output.message)}", file=sys.stderr)
                status = 1
            else:
                sys.stdout.buffer.write(output)
    return status


def _config(args: argparse.Namespace) -> ChunkConfig:
    stored = json.loads(args.config.read_bytes()) if "config" in args else {}
    if not isinstance(stored, dict):
        raise ValueError(f"{args.config} must hold a JSON object")
    flags = {field.name: getattr(args, field.name) for field in fields(ChunkConfig) if field.name in args}
    if args.render and "preserve_atomic_blocks" in flags:  # a hard limit is meant for the text that a model gets
        stored.setdefault("size_includes_context", True)
    return ChunkConfig.from_dict(stored | flags)


def _sources(paths: Sequence[str], cleanup: ExitStack) -> Iterator[Source | Failure]:
    for path in paths:
        if os.path.isdir(path):
            errors: list[OSError] = []
            found = [Source(display_name(file), file) for file in markdown_files(path, errors.append) if _is_file(file)]
            yield from found
            yield from (Failure(f"{display_name(error.filename)}: {error.strerror}") for error in errors)
            if not found and not errors:
                yield Failure(f"{display_name(path)}: no Markdown files in this folder")
        elif path == "-" or not _is_file(path):
            yield _spooled(path, cleanup)
        else:
            yield Source(display_name(path), path)


def _is_file(path: str) -> bool:
    """A missing path counts, so that it gets its error; a pipe or a device doesn't."""
    return os.path.isfile(path) or not os.path.exists(path)


def _spooled(path: str, cleanup: ExitStack) -> Source:
    """A pipe is copied to disk, so that it can be read twice and gives the same chunks as a file."""
    import shutil
    import tempfile

    copy = os.path.join(cleanup.enter_context(tempfile.TemporaryDirectory()), "input")
    with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as pipe, open(copy, "wb") as file:
        shutil.copyfileobj(pipe, file)
    return Source(display_name(path), copy)
