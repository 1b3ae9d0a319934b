"""Where the scanner puts what it finds: the open containers, and the block that more lines may join."""

from chunkana._native import i64, mypyc_attr
from chunkana._scan import kinds
from chunkana._scan.blocks import Block, Container
from chunkana._scan.document import Document
from chunkana._scan.kinds import ContainerKind, Kind
from chunkana._scan.lines import Line
from chunkana._scan.pieces import divide
from chunkana.limits import REACH


@mypyc_attr(acyclic=True, free_list_len=1)
class Nesting:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.containers: list[Container] = []  # outermost first
        self.kept: i64 = 0  # how many of them the current line goes on in
        self.open_block: Block | None = None  # a paragraph, HTML or indented code

    def keeps_all(self) -> bool:
        return self.kept == len(self.containers)

    def depth(self) -> i64:
        """How many containers a block on this line would stand in. Only an item goes on in a list."""
        if self.kept and self.containers[self.kept - 1].kind is kinds.LIST:
            return self.kept - 1
        return self.kept

    def is_open(self, kind: Kind) -> bool:
        return self.open_block is not None and self.open_block.kind is kind

    def innermost(self) -> Container | None:
        """The container in which a block on this line would stand."""
        depth = self.depth()
        return self.containers[depth - 1] if depth else None

    def add_block(self, kind: Kind, line: Line) -> Block:
        container = self._leave_list() if self.containers or self.open_block is not None else None
        block = Block(kind, line.start, line.position, line.text_end, line.number, container)
        self.document.blocks.append(block)
        return block

    def add_container(self, kind: ContainerKind, start: i64, indent: i64) -> None:
        self._push(Container(kind, start, self._leave_list(), indent))

    def admonition(self) -> Container | None:
        """The innermost one that this line goes on in."""
        container = self.innermost()
        while container is not None and container.kind is not kinds.ADMONITION:
            container = container.parent
        return container

    def add_closer(self, admonition: Container | None, line: Line) -> None:
        self.add_block(kinds.CLOSER, line)
        if admonition is not None:
            admonition.has_closer = True
            self.close(self.containers.index(admonition))

    def add_item(self, start: i64, indent: i64, is_numbered: bool) -> None:
        """Neighbouring items are one list, whatever their marks."""
        self.close(self.kept)
        if not self.kept or self.containers[-1].kind is not kinds.LIST:
            self.add_container(kinds.LIST, start, 0)
        item = Container(kinds.ITEM, start, self.containers[-1], indent)
        item.is_numbered = is_numbered
        self._push(item)

    def pass_empty_line(self) -> None:
        """It ends any quote, and any block but indented code."""
        depth: i64 = 0
        for container in self.containers:
            if container.kind is kinds.QUOTE:
                break
            depth += 1
        self.kept = depth
        if self.open_block is None or self.open_block.kind is not kinds.INDENTED_CODE or not self.keeps_all():
            self.close(depth)

    def close(self, depth: i64) -> None:
        """End the open block, and all containers but the outermost `depth`."""
        block = self.open_block
        if block is not None:
            self.open_block = None
            if block.end - block.start > REACH:
                divide(self.document, block)
        while len(self.containers) > depth:
            self.containers.pop().end = self.document.blocks[-1].end
        self.kept = depth

    def reopen_around(self, block: Block) -> None:
        """Go back to the state in which the block's first line was read."""
        container = block.container
        while container is not None:
            if container.start < block.start:
                container.has_closer = False
                self.containers.append(container)
            container = container.parent
        self.containers.reverse()

    def _leave_list(self) -> Container | None:
        """Close what the line doesn't go on in."""
        containers, depth = self.containers, self.depth()
        if self.open_block is not None or depth < len(containers):
            self.close(depth)
        return containers[-1] if depth else None

    def _push(self, container: Container) -> None:
        self.containers.append(container)
        self.kept += 1
