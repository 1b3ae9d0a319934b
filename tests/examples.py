"""Blocks of an exact size, for examples whose result depends on sizes."""


def join(*blocks):
    return "\n\n".join(blocks)


def paragraph(size, end="."):
    """One sentence, so that the only good cuts are around it."""
    return ("Some" + " more" * size)[: size - 2] + "x" + end


def code(size, language="py"):
    return f"```{language}\n{'x' * (size - len(language) - 8)}\n```"


def table(size):
    return f"| a |\n|---|\n| {'x' * (size - 16)} |"


def formula(size):
    return f"$$\n{'x' * (size - 6)}\n$$"


def bullets(count, size=20):
    return "\n".join([f"- {paragraph(size - 2)}"] * count)
