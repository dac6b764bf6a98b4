"""Saying how far a long step has come."""

import logging
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

EVERY_S = 10.0

logger = logging.getLogger(__name__)


def progress(items: Iterable[Item], total: int, task: str) -> Iterator[Item]:
    """Pass the items on, and log the share done and the time left every `EVERY_S`."""
    start = said = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if (now := time.monotonic()) - said > EVERY_S and done < total:
            said, left_s = now, (now - start) * (total - done) / done
            left = f"{left_s:.0f} s" if left_s < 120 else f"{left_s / 60:.0f} min"
            logger.info("%s: %d%%, about %s left", task, 100 * done // total, left)
