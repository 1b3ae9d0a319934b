"""Documents made of long runs of one thing. benchmarks/growth.py times them; the tests check what comes out."""

import chunkana

_RUNS = [
    *[
        "[",
        "]",
        "![",
        "[a](",
        "[a][",
        "[[",
        "(",
        "`",
        "` ",
        "``a",
        "`a``b```c",
        "*",
        "*a ",
        "_a ",
        "~~a ",
        "<",
        "<a ",
        "&",
    ],
    *[
        "$",
        "$$ ",
        "$a ",
        "\\",
        "|",
        "| a ",
        "> ",
        ">",
        "- ",
        "1. ",
        "#",
        " ",
        "\t",
        ". ",
        "A. ",
        "。",
        "x",
        "\u0301",
        "{#",
    ],
    *["<table>", "<b>", "<!--", "](data:a/b,", "![a](data:a/b;base64,A) ", "data:,", "🇫", " ^a", '<img alt="', "- - x"],
    *["%%", "%% a ", "<sup>", "<sup>a</sup>", "<code>", "<style>", "&amp;", "\xad", "<Tab a='"],
    *["{% a ", "{{< a ", "{/*", ".", "a.[1]", "<h1>", "**a** ", "1.", "<tr><td rowspan=9>", "+-", "Ann: a. "],
]
_LINES = [
    *[
        "$$",
        "$$ a",
        "\\[",
        "\\begin{a}",
        "<table>",
        "</table>",
        "<!--",
        "<pre>",
        "<?",
        "<div>",
        ":::",
        "::: a",
        "```",
        "~~~a",
    ],
    *[
        "|",
        "|-|",
        "a|b",
        "a|b\n-|-\n",
        "=",
        "-",
        "---",
        "a\n=",
        "#",
        "# a",
        "# a\nb",
        ">",
        "> a",
        "- a",
        "2. a",
        "",
        " ",
    ],
    *[
        "- ```",
        "> ```",
        "  ```",
        "    ```",
        "    a",
        "  # a",
        "- <!--",
        "> $$",
        "<div>\n# a",
        "[a]: b",
        "::: a\n# b\n:::",
        "%%",
        "a %%",
        "[a]: /b",
        "!!! a",
        *[
            "\f",
            "\f# a",
            "\fa b 1",
            "a\n\n-----\n",
            "<!-- PageBreak -->",
            "|a|1|\n\f",
            "+-+\n|a|",
            "<h1>a</h1>",
            "<h1>",
            "```{note}",
        ],
        *[
            "import {",
            "import a from 'b'",
            "(name)=",
            "{/*",
            "**a**\n",
            "Ann: a",
            "| |a|",
            "\f1.1 A\n1.2 B\nText.",
            "\fA . . . . 1",
        ],
    ],
]


def documents(size):
    """(name, text), each about `size` characters long."""
    for run in _RUNS:
        text = run * (size // len(run))
        yield f"run of {run!r}", f"a\n\n{text}a\n"
        yield f"heading of {run!r}", f"# a {text} a\n\nText.\n"
    for line in _LINES:
        text = f"{line}\n" * (size // (len(line) + 1))
        yield f"lines of {line!r}", f"a\n\n{text}a"
        yield f"list with lines of {line!r}", "- a\n" + text.replace("\n", "\n  ")[:size]
    depth = int((2 * size) ** 0.5)
    yield "a staircase of lists", "".join(f"{' ' * level}- a\n" for level in range(0, depth, 2))
    yield "a staircase of quotes", "".join(f"{'>' * level} ```\n" for level in range(depth))
    yield "environments that all differ", "".join(f"\\begin{{a{number}}}\n" for number in range(size // 14))
    yield (
        "numbered pages",
        "".join(f"Header\n\n{n % 90}.{n % 7} Title\n\n{'a b ' * 20}\n\n{n}\n\f" for n in range(size // 115)),
    )
    yield "nested boxes", "::: a\n" * (size // 12) + ":::\n" * (size // 12)
    yield "nested tables", "<table>\n" * (size // 18) + "</table>\n" * (size // 18)
    yield "a huge heading over many chunks", f"# {'a ' * (size // 4)}\n\n{'Text. ' * (size // 12)}"
    yield "a huge table header", f"|{'a|' * (size // 8)}\n|{'-|' * (size // 8)}\n" + "|1|\n" * (size // 8)
    yield "a huge fence", f"{'`' * (size // 2)}py\n" + "x\n" * (size // 4)
    yield "a one-line HTML table", f"<table>{'<tr><td>a</td></tr>' * (size // 19)}</table>"
    yield "a base64 image", f"![a](data:image/png;base64,{'QUJD' * (size // 4)})"


def exercise(text, config):
    """Chunk, build the tree, analyse, and run every renderer. Return the chunks."""
    chunks = chunkana.chunk_hierarchical(text, config).get_flat_chunks()
    chunkana.analyze_markdown(text, config)
    for name in chunkana.__all__:
        if name.startswith("render_"):
            getattr(chunkana, name)(chunks)
    return chunks
