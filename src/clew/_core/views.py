"""Views of arrays that cannot be written through."""

from typing import Any, TypeVar

import numpy as np

Array = TypeVar("Array", bound=np.ndarray[Any, Any])


def read_only(array: Array) -> Array:
    """A view that keeps an array safe from whoever gets it.

    Kernels are specialised by whether each array is writable, so passing input this way also lets
    one compiled form serve every caller.
    """
    view = array.view()
    view.setflags(write=False)
    return view
