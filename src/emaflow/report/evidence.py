"""Which scores by phone class rest on too little to be quoted."""

from emaflow.evaluate.rows import Row

AMPLE_FRAMES = 500
UNTRAINED_SHARE = 0.25
MARK = "†"
MARK_MEANS = (
    f"{MARK} Fewer than {AMPLE_FRAMES} frames, or over {UNTRAINED_SHARE:.0%} of them in phones that training "
    "lacked: read little into it."
)


def is_few(row: Row) -> bool:
    return bool(row["frames"] < AMPLE_FRAMES)


def is_untrained(row: Row) -> bool:
    return bool(row["untrained_frames"] > UNTRAINED_SHARE * row["frames"])


def is_weak(row: Row) -> bool:
    return is_few(row) or is_untrained(row)


def marked(row: Row) -> str:
    """The name of the row's class."""
    return f"{row['phone_class']}{f' {MARK}' * is_weak(row)}"


def footnote(rows: list[Row]) -> str:
    return f" {MARK_MEANS}" * any(map(is_weak, rows))
