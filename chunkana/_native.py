"""Two hints for the compiler. Neither changes what the code does, or needs an import when it runs.

`i64` is an int that is compiled to a machine word. Loops over characters count with it.

`@mypyc_attr(acyclic=True, free_list_len=1)` marks a class whose objects are made by the thousand and are in no cycle.
The garbage collector then leaves them alone, and the memory of one that is freed goes to the next.
"""

from typing import TYPE_CHECKING

__all__ = ["i64", "mypyc_attr"]

if TYPE_CHECKING:
    from mypy_extensions import i64, mypyc_attr
else:
    i64 = int

    def mypyc_attr(**hints: object) -> object:
        return lambda cls: cls
