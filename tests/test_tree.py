import re
from itertools import pairwise

from hypothesis import given

from chunkana import ChunkConfig, chunk_hierarchical, chunk_markdown
from tests.generators import configs, documents, prose


def ids(chunks):
    return [chunk.metadata["chunk_id"] for chunk in chunks]


def leaves_under(tree, chunk):
    children = tree.get_children(chunk.metadata["chunk_id"])
    return [leaf for child in children for leaf in leaves_under(tree, child)] if children else [chunk]


@given(documents(), configs)
def test_relatives_agree(text, config):
    tree = chunk_hierarchical(text, config)
    assert len(set(ids(tree.chunks))) == len(tree.chunks)
    for chunk in tree.chunks:
        metadata, own_id = chunk.metadata, chunk.metadata["chunk_id"]
        children, ancestors = tree.get_children(own_id), tree.get_ancestors(own_id)
        assert re.fullmatch("[0-9a-f]{8}", own_id) and tree.get_chunk(own_id) is chunk
        assert (metadata["is_leaf"], metadata["is_root"]) == (not children, own_id == tree.root_id)
        assert len(ancestors) == metadata["hierarchy_level"] and chunk in tree.get_by_level(len(ancestors))
        assert ancestors[:1] == ([tree.get_parent(own_id)] if ancestors else []) and chunk in tree.get_siblings(own_id)
        assert all(tree.get_parent(child) is chunk and tree.get_siblings(child) == children for child in ids(children))
        for left, right in pairwise([None, *ids(children), None]):
            assert not left or tree.get_chunk(left).metadata["next_sibling_id"] == right
            assert not right or tree.get_chunk(right).metadata["prev_sibling_id"] == left

    def walk(node):
        return [node["id"], *(name for child in node["children"] for name in walk(child))]

    assert not tree.chunks or walk(tree.to_tree_dict()) == ids(tree.chunks)


@given(documents(), configs)
def test_leaves_are_the_flat_chunks_and_sections_span_them(text, config):
    tree = chunk_hierarchical(text, config)
    for leaf, chunk in zip(tree.get_flat_chunks(), chunk_markdown(text, config), strict=True):
        assert leaf.content == chunk.content and chunk.metadata.items() <= leaf.metadata.items()
        path = tree.get_parent(leaf.metadata["chunk_id"]).metadata["header_path_list"]
        assert leaf.metadata["header_path_list"][: len(path)] == path
    for node in (chunk for chunk in tree.chunks if not chunk.metadata["is_leaf"]):
        leaves = leaves_under(tree, node)
        assert len(leaves) >= 2 or node.metadata["is_root"]
        if node.metadata["is_root"] and config.include_document_summary:
            assert "start_index" not in node.metadata
        else:
            assert node.content == text[leaves[0].metadata["start_index"] : leaves[-1].metadata["end_index"]]


def test_ids_are_unique_among_identical_sections():
    tree = chunk_hierarchical("## Same\n\nText.\n\n" * 200_000)
    assert len(set(ids(tree.chunks))) == len(tree.chunks) == 200_001


def test_ids_survive_an_edit_elsewhere():
    parts = [f"## Part {number}\n\n{prose(300)}\n\n{prose(300)}" for number in range(9)]
    before = chunk_hierarchical("\n\n".join(parts), ChunkConfig(400))
    after = chunk_hierarchical("\n\n".join(["## New\n\nText.", parts[0] + " Edited.", *parts[1:]]), ChunkConfig(400))
    assert len(set(ids(before.chunks)) - set(ids(after.chunks))) == 1


def test_the_root_is_a_summary():
    tree = chunk_hierarchical(f"# Book\n\nThe opening.\n\n## One\n\n{prose(600)}\n\n## Two\n\n{prose(600)}")
    assert tree.chunks[0].content == "# Book\n\nThe opening.\n\n- Book\n  - One\n  - Two"


def test_unknown_ids_and_blank_input():
    tree = chunk_hierarchical(" ")
    assert (tree.chunks, tree.to_tree_dict(), tree.get_chunk("x"), tree.get_parent("x")) == ([], {}, None, None)
    assert tree.get_children("x") == tree.get_ancestors("x") == tree.get_siblings("x") == tree.get_by_level(0) == []
