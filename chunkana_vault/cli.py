"""The `chunkana-vault` command."""

import argparse
import sys
from collections.abc import Sequence

from chunkana import ChunkanaError
from chunkana.chunk import preview
from chunkana.cli.terminal import display_name, printable, run_command, to_json
from chunkana_vault.embedding import OnnxEmbedder
from chunkana_vault.errors import VaultError
from chunkana_vault.folder import prefix
from chunkana_vault.models import DEFAULT_MODEL, POOLINGS
from chunkana_vault.server import serve
from chunkana_vault.vault import Vault


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(lambda: _run(_parser().parse_args(argv)))


def _parser() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("folder", metavar="DIR", help="the folder of notes")
    shared.add_argument("--index-dir", metavar="DIR", help="where the index is (default: in your cache folder)")
    shared.add_argument("--model", default=DEFAULT_MODEL, help="an ONNX model's name or folder (default: %(default)s)")
    shared.add_argument("--pooling", choices=POOLINGS, help="if the model's files don't say; likewise the next three")
    shared.add_argument("--max-tokens", type=int, metavar="N")
    shared.add_argument("--query-prefix", metavar="TEXT")
    shared.add_argument("--passage-prefix", metavar="TEXT")
    shared.add_argument("--ignore", action="append", metavar="PATTERN", help="keep these paths out, from now on")
    parser = argparse.ArgumentParser(prog="chunkana-vault", description="Index and search a folder of Markdown notes.")
    commands = parser.add_subparsers(dest="command", required=True)
    index = commands.add_parser("index", parents=[shared], help="bring the index up to date")
    index.add_argument("--full", action="store_true", help="start from nothing")
    search = commands.add_parser("search", parents=[shared], help="find the passages that best match a query")
    search.add_argument("query", metavar="QUERY", help="plain text; put -- before one that starts with a dash")
    search.add_argument("--mode", choices=("hybrid", "semantic", "keyword"), default="hybrid")
    search.add_argument("-n", "--n-results", type=int, default=5, metavar="N")
    search.add_argument("--json", action="store_true", help="print the hits as a JSON list")
    search.add_argument("--folder", dest="within", metavar="FOLDER", help="only below this folder of the vault")
    search.add_argument("--tag", action="append", help="only in notes with this tag")
    search.add_argument("--no-update", action="store_true", help="don't bring the index up to date first")
    commands.add_parser("mcp", parents=[shared], help="serve the notes to an assistant, over standard input and output")
    return parser


def _run(args: argparse.Namespace) -> int:
    try:
        prefixes = {"query_prefix": args.query_prefix, "passage_prefix": args.passage_prefix}
        embedder = OnnxEmbedder(args.model, args.max_tokens, pooling=args.pooling, **prefixes)
        vault = Vault(args.folder, args.index_dir, embedder, ignore=args.ignore)
        if args.command == "mcp":
            serve(vault)
            return 0
        return _index(vault, args) if args.command == "index" else _search(vault, args)
    except BrokenPipeError:
        raise
    except (ChunkanaError, OSError, ValueError) as error:
        print(f"chunkana-vault: {printable(str(error))}", file=sys.stderr)
        return 1


def _index(vault: Vault, args: argparse.Namespace) -> int:
    report = vault.index(args.full, show_progress=True)
    print(f"{report.notes} notes, {report.chunks} chunks ({report.embedded} embedded, {report.removed} notes removed)")
    return 1 if report.errors else 0


def _search(vault: Vault, args: argparse.Namespace) -> int:
    if not vault.is_indexed:
        raise VaultError("this folder has no index yet; run `chunkana-vault index DIR` first")
    if args.within and not (vault.path / prefix(vault.path, args.within)).is_dir():
        raise VaultError(f"the vault has no folder {display_name(args.within)}")
    if not args.no_update:
        vault.index()
    hits = vault.search(display_name(args.query), args.n_results, mode=args.mode, folder=args.within, tags=args.tag)
    if args.json:
        print(to_json(hits))
        return 0
    for hit in hits:
        print(printable(f"{hit['source']}:{hit['start_line']}  {hit['heading']}"))
        print(f"    {printable(preview(hit['content'].removeprefix(hit['heading']), 200))}")
        print(f"    {hit['link']}")
    if not hits:
        print("Nothing found.", file=sys.stderr)
    return 0
