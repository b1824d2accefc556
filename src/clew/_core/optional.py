"""Optional dependencies, imported on use."""

from importlib import import_module
from typing import Any

from clew._core.errors import MissingExtra


def require(module: str, *, extra: str) -> Any:
    """Import `module`, or say which of clew's extras provides it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"this needs {module.partition('.')[0]}, which is not installed; "
            f'in clew\'s source folder, run: pip install ".[{extra}]"'
        ) from error
