from hypothesis import given
from hypothesis import strategies as st

from refine_replay.model.lineage import Node, trace


def traced(*events):
    """Each event is "id", "id kind" or "id kind target"; a refine's target is its parent."""
    nodes = []
    for number, event in enumerate(events):
        name, kind, target = [*event.split(), None, None][:3]
        status, kind = ("failed", "refine") if kind == "failed" else ("published", kind or "refine")
        has_fields = status == "published" and kind in ("generate", "refine", "save")
        parent, restores = (None, target) if kind == "restore" else (target, None)
        nodes.append(Node(number, name, f"{number:04}", kind, status, parent, restores, has_fields))
    return {node.id: node for node in trace(nodes)}


def ids(nodes, attribute):
    return "".join(name for name, node in nodes.items() if getattr(node, attribute))


def test_the_anchor_passes_over_chats_and_failures_and_stops_at_a_clear():
    nodes = traced("a generate", "b chat", "c failed", "d", "e restore a", "f", "g clear", "h")
    assert [nodes[name].anchor and nodes[name].anchor.id for name in "cdfh"] == ["a", "a", "e", None]
    assert not nodes["h"].anchor_unknown


def test_labels_follow_the_next_action():
    nodes = traced("a generate", "b", "c chat", "d failed", "e", "f chat", "g restore b", "h", "i save", "j")
    assert [nodes[name].label for name in "abdehj"] == [None, "continued", None, "restored", "other", "other"]


def test_a_sibling_and_a_restore_of_itself_are_other():
    assert traced("a generate", "b", "c refine a")["b"].label == "other"
    assert traced("a generate", "b", "c restore b")["b"].label == "other"


def test_continued_can_be_undone_and_come_back():
    nodes = traced("a generate", "b", "c", "d restore a")
    assert (nodes["b"].label, ids(nodes, "undone"), ids(nodes, "live")) == ("continued", "bc", "ad")
    nodes = traced("a generate", "b", "c", "d restore a", "e restore b")
    assert (ids(nodes, "undone"), ids(nodes, "live")) == ("cd", "abe")


def test_a_branch_or_a_clear_undoes_nothing():
    nodes = traced("a generate", "b", "c refine a", "d clear", "e generate")
    assert (ids(nodes, "undone"), ids(nodes, "live")) == ("", "e")


def test_a_parent_comes_before_its_child_whatever_the_clock_says():
    assert "".join(traced("c refine b", "a generate", "b refine a")) == "abc"


def test_gaps_and_cycles_are_named():
    nodes = traced("a generate", "b refine gone", "c refine d", "d refine c", "e restore lost", "f")
    assert ids(nodes, "anchor_unknown") == "bcf"
    assert "gone" in nodes["b"].problems[0]
    assert "cycle" in nodes["c"].problems[0]
    assert "lost" in nodes["e"].problems[0]


@given(
    st.lists(
        st.tuples(st.sampled_from(["refine", "restore", "chat", "clear", "save"]), st.integers(0, 14)),
        max_size=12,
    )
)
def test_any_graph_is_placed_whole_with_anchors_before_their_events(events):
    nodes = traced(*(f"{number} {kind} {target}" for number, (kind, target) in enumerate(events)))
    assert [node.seq for node in nodes.values()] == list(range(len(events)))
    for node in nodes.values():
        assert all(
            earlier.seq < node.seq and earlier.has_code for earlier in (node.anchor, node.restored) if earlier
        )
        assert not (node.live and node.undone)
