"""Independent blocks of work, shared among threads under one budget."""

from collections.abc import Callable
from itertools import count

from clew._core import cancellation
from clew._run.limits import Budget
from clew._run.threads import in_parallel


def for_each_block(
    work: Callable[[int, int], object],
    blocks: int,
    threads: int,
    budget: Budget,
    label: str | None = None,
) -> None:
    """Call `work(block, thread)` for each block, beginning them in order.

    The time limit and Ctrl-C are heard between blocks, and whenever a kernel polls. With a
    `label`, the share of blocks begun is shown as progress.
    """
    numbers = count()

    def serve(thread: int) -> None:
        with cancellation.checking(budget.check_time):
            while (block := next(numbers)) < blocks:
                cancellation.check()
                if thread == 0 and label is not None:
                    budget.show(lambda: label, block / blocks)
                work(block, thread)

    in_parallel(serve, max(1, min(threads, blocks)))
