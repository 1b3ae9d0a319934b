"""Print every published figure as Markdown tables: python -m benchmarks FOLDER --questions SET ..."""

import argparse
from pathlib import Path

from benchmarks.common import load

PARTS = ("structure", "converted", "speed", "streams", "retrieval", "vault", "growth")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("folder", type=Path, help="of Markdown files, or of JSON Lines with a `text` in each record")
    parser.add_argument("--questions", type=Path, nargs="+", default=[], help="question sets")
    parser.add_argument("--converted", type=Path, help="a folder of PDF converters' output, with the true outlines")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--no-dense", action="store_true", help="skip the slow retrieval run with an embedding model")
    args = parser.parse_args()

    # Imported here, since the stream benchmark's processes import this module and measure their memory.
    from benchmarks import converted, growth, retrieval, speed, streams, structure, vault

    texts = load(args.folder)
    parts = {
        "structure": lambda: structure.main(texts),
        "converted": lambda: args.converted and converted.main(args.converted),
        "speed": lambda: speed.main(
            texts, list(map(converted.text_of, converted.load(args.converted))) if args.converted else []
        ),
        "streams": lambda: streams.main(texts),
        "retrieval": lambda: args.questions and retrieval.main(args.questions, not args.no_dense),
        "vault": lambda: vault.main(texts, args.questions[0] if args.questions else None),
        "growth": growth.main,
    }
    for name in args.only:
        parts[name]()


if __name__ == "__main__":
    main()
