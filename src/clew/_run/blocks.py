"""Independent blocks of work, of which each thread takes the next as it comes free."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, TypeVar

from clew._core import cancellation
from clew._run.threads import in_parallel

if TYPE_CHECKING:
    from clew._run.limits import Budget

Result = TypeVar("Result")


def for_each_block(
    work: Callable[[int, int], Result],
    blocks: int,
    threads: int,
    budget: "Budget | None" = None,
    label: str | None = None,
) -> list[Result]:
    """Return `work(block, thread)` for each block, beginning them in order.

    The time limit and Ctrl-C are heard between blocks, and whenever a kernel polls. With a
    `label`, the share of blocks begun is shown as progress.
    """
    results: list[Any] = [None] * blocks
    waiting = iter(range(blocks))

    def serve(thread: int) -> None:
        with cancellation.checking(budget.check_time) if budget else nullcontext():
            for block in waiting:
                cancellation.check()
                if thread == 0 and budget and label is not None:
                    budget.show(lambda: label, block / blocks)
                results[block] = work(block, thread)

    in_parallel(serve, max(1, min(threads, blocks)))
    return results
