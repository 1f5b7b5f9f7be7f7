"""What follows from the order of one app's events: anchors, labels, and the live lineage."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from refine_replay.model.records import Kind, Status

Label: TypeAlias = Literal["continued", "restored", "other"]


@dataclass(slots=True, eq=False)
class Node:
    """An event without its content. `trace` fills in everything from `seq` on. `at` must sort by time."""

    key: int
    id: str
    at: str
    kind: Kind
    status: Status
    parent: str | None
    restores: str | None
    has_fields: bool

    seq: int = -1
    anchor: "Node | None" = None
    anchor_unknown: bool = False
    restored: "Node | None" = None
    label: Label | None = None
    undone: bool = False
    live: bool = False
    problems: list[str] = field(default_factory=list)
    # The version in effect after this event, and whether the history hides it.
    _tip: "Node | None" = None
    _tip_unknown: bool = False

    @property
    def is_action(self) -> bool:
        return self.kind != "chat" and self.status == "published"

    @property
    def has_code(self) -> bool:
        return self._tip is self


def trace(nodes: Sequence[Node], head: str | None = None) -> list[Node]:
    """Put an app's events in order, and work out each one's place. Ties keep the order given.

    `head` is the id of the live version, if the source names one. Otherwise the last action is live.
    """
    by_id = {node.id: node for node in nodes}
    ordered = _in_order(nodes, by_id)
    previous = None
    for seq, node in enumerate(ordered):
        _find_anchor(node, previous, by_id)
        _find_tip(node, by_id)
        node.seq, previous = seq, node
    actions = [node for node in ordered if node.is_action]
    _label(actions)
    if head in by_id:  # What happened on another branch neither continues nor undoes anything on this one.
        actions = [node for node in _line_to(by_id[head], ordered, by_id) if node.is_action]
        _label(actions)
    _follow_live_lineage(actions)
    return ordered


def _line_to(head: Node, ordered: list[Node], by_id: dict[str, Node]) -> list[Node]:
    """The head and its parents, oldest first. Where a parent is not in the history, the event before stands in."""
    line = [head]
    while (node := line[-1]).seq and (node.parent or node.kind != "generate"):
        parent = by_id.get(node.parent or "")
        line.append(parent if parent and parent.seq < node.seq else ordered[node.seq - 1])
    return line[::-1]


def _in_order(nodes: Sequence[Node], by_id: dict[str, Node], cut: Sequence[Node] = ()) -> list[Node]:
    """By time, but never before an event that it names: clocks run backwards, parents do not."""
    by_time = sorted(nodes, key=lambda node: node.at)
    needs = {node: {by_id[name] for name in (node.parent, node.restores) if name in by_id} for node in nodes}
    needs |= {node: set() for node in cut}
    rank = {node: position for position, node in enumerate(by_time)}
    if all(rank[needed] < rank[node] for node in nodes for needed in needs[node]):
        return by_time

    needed_by = defaultdict(list)
    for node in nodes:
        for needed in needs[node]:
            needed_by[needed].append(node)
    ready = sorted(rank[node] for node in nodes if not needs[node])
    ordered: list[Node] = []
    earliest, cycle_breakers = 0, []
    while len(ordered) < len(nodes):
        if not ready:
            while not needs[by_time[earliest]]:
                earliest += 1
            stuck = _a_member_of_its_cycle(by_time[earliest], needs, rank)
            needs[stuck].clear()
            cycle_breakers.append(stuck)
            ready.append(rank[stuck])
        node = by_time[heapq.heappop(ready)]
        ordered.append(node)
        for waiting in needed_by[node]:
            if node in needs[waiting]:
                needs[waiting].remove(node)
                if not needs[waiting]:
                    heapq.heappush(ready, rank[waiting])
    # A cycle shows only once all else is placed; with it cut, its members stand at their own times.
    return _in_order(nodes, by_id, cycle_breakers) if cycle_breakers else ordered


def _a_member_of_its_cycle(node: Node, needs: dict[Node, set[Node]], rank: dict[Node, int]) -> Node:
    seen = set()
    while node not in seen:
        seen.add(node)
        node = min(needs[node], key=rank.__getitem__)
    return node


def _find_anchor(node: Node, previous: Node | None, by_id: dict[str, Node]) -> None:
    parent = previous if node.parent is None else by_id.get(node.parent)
    if node.parent is not None and (parent is None or parent.seq < 0):
        node.anchor_unknown = True
        fault = "is not in the history" if parent is None else "descends from it, in a cycle"
        node.problems.append(f"its parent {node.parent} {fault}")
    elif parent is None:
        if node.kind in ("refine", "save"):
            node.problems.append("the history starts here, so there is nothing to compare it with")
    else:
        node.anchor, node.anchor_unknown = parent._tip, parent._tip_unknown
        if node.anchor_unknown and node.kind in ("refine", "save"):
            node.problems.append(f"the code that it was built on, after {parent.id}, is not in the history")
        if node.parent is None and node.at == parent.at and node.is_action and parent.is_action:
            node.problems.append(
                f"it has the same time as {parent.id} and no parent, so the source's order holds"
            )


def _find_tip(node: Node, by_id: dict[str, Node]) -> None:
    if not node.is_action:
        node._tip, node._tip_unknown = node.anchor, node.anchor_unknown
    elif node.kind != "clear":
        if node.kind == "restore" and node.restores is not None:
            target = by_id.get(node.restores)
            node.restored = target._tip if target else None
            if node.restored is None:
                node.problems.append(f"it restores {node.restores}, whose code is not in the history")
        node._tip_unknown = not (node.has_fields or node.restored)
        node._tip = None if node._tip_unknown else node


def _label(actions: list[Node]) -> None:
    for node, following in zip(actions, [*actions[1:], None], strict=False):
        if node.kind != "refine":
            continue
        node.label = "other"
        if following and following.kind == "refine" and following.anchor is node:
            node.label = "continued"
        elif following and following.kind == "restore" and following.restored is not node:
            node.label = "restored"


def _follow_live_lineage(actions: list[Node]) -> None:
    """Walk forward with the lineage as a stack. What a restore takes off it is undone until it comes back."""
    lineage: list[Node] = []
    ancestors: dict[Node, Node | None] = {}
    for node in actions:
        newest = lineage[-1] if lineage else None
        if node.kind == "clear":
            ancestors[node] = None
        else:  # A gap in the history undoes nothing.
            ancestors[node] = node.restored or (newest if node.anchor_unknown else node.anchor)
        joining, joint = [node], ancestors[node]
        while joint is not None and not joint.live:
            joining.append(joint)
            joint = ancestors[joint]
        while lineage and lineage[-1] is not joint:
            leaving = lineage.pop()
            leaving.live, leaving.undone = False, node.kind == "restore"
        for member in reversed(joining):
            member.live, member.undone = True, False
            lineage.append(member)
