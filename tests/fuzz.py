"""Coverage-guided fuzzing, with the guarantees as the oracle. Add each find to fuzz_finds.json.

pip install atheris
python -m tests.fuzz CORPUS_FOLDER -max_total_time=1200 -max_len=600 -len_control=0
"""

import io
import json
import sys
from dataclasses import replace

OPTION_BYTES = 3
# Bytes that would mostly be invalid UTF-8 stand for pieces of syntax, which the fuzzer would be slow to spell.
PIECES = [
    *[
        "\n\n",
        "\n# ",
        "\n## ",
        "\n```",
        "\n~~~",
        "\n- ",
        "\n1. ",
        "\n> ",
        "\n    ",
        "\n  ",
        "\r\n",
        "\n---\n",
        "\n===\n",
    ],
    *["\n$$", "\n\\[", "\\]", "\n\\begin{a}", "\\end{a}", "\n<table>", "</table>", "<tr>", "</tr>", "\n<!--", "-->"],
    *[
        "\n:::",
        "\n::: a",
        "\n|a|b|\n|-|-|",
        "\n|1|2|",
        "![a](data:a/b;base64,",
        "](",
        ". A",
        "word ",
        "\n<div>",
        " ^id",
    ],
    *["\ufeff", "\u0301", "\u200d", "。", "渡", "я", "🇫", "\u3000", "\x85", "\u2028", "a: 1\n", "\n<pre>", "Output:"],
    *[
        "%%",
        "\n%%\n",
        "<sup>",
        "</sup>",
        "<code>",
        "</code>",
        "</pre>",
        "&amp;",
        "\n[a]: /b",
        "[a][a]",
        "[[a|b]]",
        "\xad",
    ],
    *["\n!!! a", "\n(a)=", "<style>", "</style>", "<td>", "」"],
    *[
        "\n-----\n",
        "\n<!-- PageBreak -->\n",
        "\f",
        "\n1.1 A\n",
        "\n**",
        "\n+-+\n|",
        "\n<h2>",
        "</h2>",
        "```{note}\n",
        "{% a %}",
    ],
    *["```markdown\n", "import a from 'b'\n", "{/*", "*/}", "\nAnn: ", "\nFigure 1:", "<td rowspan=3>", "......"],
]


def text_from(data):
    return "".join(chr(byte) if byte < 128 else PIECES[byte % len(PIECES)] for byte in data)


def config_from(options):
    from chunkana import ChunkConfig

    size, flags, policy = options
    return ChunkConfig(
        max_chunk_size=4 + size // 2,
        preserve_atomic_blocks=bool(flags & 1),
        size_includes_context=bool(flags & 2),
        latex_display_only=bool(flags & 4),
        extract_preamble=bool(flags & 8),
        group_related_tables=bool(flags & 16),
        strip_obsidian_block_ids=bool(flags & 32),
        length_function=(lambda text: len(text.encode()) // 3) if flags >= 192 else None,
        split_level=policy // 8 % 4 or None,
        strategy_override=(None, "code_aware", "list_aware", "structural", "fallback")[policy % 5],
    )


def check(text, config):
    import chunkana
    from tests.hostile import exercise

    chunks = exercise(text, config)
    assert chunkana.validate_chunks(chunks, text, config).errors == []
    assert all(chunk.content == chunk.content.rstrip() for chunk in chunks)
    if config.size_includes_context and not config.preserve_atomic_blocks:
        measure = config.length_function or len
        assert all(measure(shown) <= config.max_chunk_size for shown in chunkana.render_with_context(chunks))
        if measure is len:
            assert all(len(shown) <= config.max_chunk_size for shown in chunkana.render_for_embedding(chunks))
    config = replace(config, strategy_override=config.strategy_override or "code_aware", extract_preamble=False)
    config = replace(config, recover_structure=False)
    buffer = chunkana.StreamingConfig(1 + len(text) % 23)
    streamed = list(chunkana.chunk_stream(io.StringIO(text, newline=""), config, buffer))
    for chunk in streamed:
        del chunk.metadata["stream_window_index"]
    whole = chunkana.chunk_markdown(text, config)
    # One pass knows only the link definitions and the pages that it has read.
    if "]:" not in text and not any("start_page" in chunk.metadata for chunk in whole):
        assert streamed == whole
        assert chunkana.render_for_embedding(streamed) == chunkana.render_for_embedding(whole)


def _run_one(data):
    options, text = data[:OPTION_BYTES].ljust(OPTION_BYTES), text_from(data[OPTION_BYTES:])
    try:
        check(text, config_from(options))
    except Exception:
        print("FIND", json.dumps({"options": list(options), "text": text}))
        raise


if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["chunkana"]):
        import chunkana  # noqa: F401
    atheris.Setup(sys.argv, _run_one)
    atheris.Fuzz()
