"""What the drawing calls return: things to save, or to show in a notebook."""

import html
import io
import os
import shutil
import subprocess
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from clew._core.errors import InputError
from clew._core.files import write_whole

_MOST_LINES_LAID_OUT = 600  # Graphviz takes minutes over a few thousand edges
_LAYOUT_SECONDS = 10


class Document(ABC):
    """A finished drawing. `bytes(document)` is what `save` writes."""

    suffixes: ClassVar[tuple[str, ...]]

    @abstractmethod
    def __bytes__(self) -> bytes: ...

    @classmethod
    def check_name(cls, file: str | os.PathLike[str]) -> None:
        """Raise `InputError` if the name promises another format."""
        if not isinstance(file, str | os.PathLike):
            raise InputError(f"file must be a path, not {type(file).__name__}")
        if not os.fspath(file).lower().endswith(cls.suffixes):
            raise InputError(f"{file}: the name must end in {' or '.join(cls.suffixes)}")

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write the file whole, or not at all."""
        self.check_name(file)
        with write_whole(file) as out:
            out.write(bytes(self))


class Picture(Document):
    """A still picture, saved as PNG. `image` is its Pillow image."""

    suffixes = (".png",)

    def __init__(self, image: Any) -> None:
        self.image = image

    def __bytes__(self) -> bytes:
        out = io.BytesIO()
        is_large = self.image.width * self.image.height > 2**21
        self.image.save(out, "PNG", compress_level=2 if is_large else 6)
        return out.getvalue()

    def __repr__(self) -> str:
        return f"<Picture: {self.image.width} × {self.image.height} pixels>"

    def _repr_png_(self) -> bytes:
        return bytes(self)


class Replay(Document):
    """A web page that needs no other file and no network. `html` is its text."""

    suffixes = (".html", ".htm")

    def __init__(self, html: str) -> None:
        self.html = html

    def __bytes__(self) -> bytes:
        return self.html.encode()

    def __repr__(self) -> str:
        return f"<Replay: a page of {len(bytes(self)) / 1e3:,.0f} kB>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and keys apart from the notebook's.
        return (
            f'<div><iframe srcdoc="{html.escape(self.html)}" sandbox="allow-scripts"'
            ' title="Replay" style="width: 100%; height: 720px; border: 0"></iframe></div>'
        )


class Dot(Document):
    """A graph in Graphviz's language. `text` is its source, as is `str(dot)`."""

    suffixes = (".dot", ".gv")

    def __init__(self, text: str) -> None:
        self.text = text

    def __bytes__(self) -> bytes:
        return self.text.encode()

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Dot: {len(self.text.splitlines()):,} lines>"

    def _repr_svg_(self) -> str | None:
        """The graph laid out, if it is small and Graphviz is installed."""
        program = shutil.which("dot")
        if program is None or self.text.count("\n") > _MOST_LINES_LAID_OUT:
            return None
        try:
            done = subprocess.run(
                [program, "-Tsvg"],
                input=bytes(self),
                capture_output=True,
                timeout=_LAYOUT_SECONDS,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            return None
        return done.stdout.decode()
