"""What a judge of requirements answered, by the hash of the judge's name and the question."""

from refine_replay.store.snapshot import Snapshot


def kept_judge_answer(snapshot: Snapshot, app: str, question: str) -> str | None:
    rows = snapshot.rows("SELECT answer FROM judge_answers WHERE app = ? AND question = ?", (app, question))
    return rows[0][0] if rows else None


def keep_judge_answer(snapshot: Snapshot, app: str, question: str, answer: str) -> None:
    """The first answer stands."""
    with snapshot.writing(derived=snapshot.read_only) as connection:
        connection.execute("INSERT OR IGNORE INTO judge_answers VALUES (?, ?, ?)", (app, question, answer))
