"""`Queue`, `LifoQueue` and `PriorityQueue`, without their locks.

No other thread can reach a queue that compiled code has made, since what stands for its locks
cannot be handed out. Any other queue is refused. Waiting and raising are left to Python.
"""

from queue import Queue
from typing import Any

from clew._compile.lowering.library import implements
from clew._compile.lowering.primitives import is_plain, refuse, struct
from clew._compile.types.values import Internal


class Lock(Internal):
    """The family of what stands for a queue's locks."""


@implements(Queue.__init__)
def start(self: Any, maxsize: int = 0) -> None:
    self.maxsize, self.unfinished_tasks = maxsize, 0
    self.mutex = self.not_empty = self.not_full = self.all_tasks_done = struct(Lock)
    self._init(maxsize)


@implements(Queue.qsize)
def size(self: Any) -> Any:
    if not is_plain(self.mutex, Lock):
        refuse("it uses a queue that other threads may share", "make the queue within the function")
    return self._qsize()


@implements(Queue.empty)
def is_empty(self: Any) -> bool:
    return not size(self)


@implements(Queue.full)
def is_full(self: Any) -> Any:
    return size(self) >= self.maxsize > 0


@implements(Queue.put)
def put(self: Any, item: Any, block: bool = True, timeout: None = None) -> None:
    if is_full(self) or timeout is not None:
        raise RuntimeError
    self._put(item)
    self.unfinished_tasks += 1


@implements(Queue.get)
def get(self: Any, block: bool = True, timeout: None = None) -> Any:
    if is_empty(self) or timeout is not None:
        raise RuntimeError
    return self._get()
