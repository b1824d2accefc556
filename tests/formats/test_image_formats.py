"""Pictures against their formats' own rules, above all where Pillow alone would misread them."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, TiffImagePlugin

from clew import InputError
from clew.formats import read_grid


def png(width, height, bits, kind, rows, clear=None, palette=None):
    header = struct.pack(">2I5B", width, height, bits, kind, 0, 0, 0)
    chunks = [b"IHDR" + header, palette and b"PLTE" + palette, clear and b"tRNS" + clear]
    chunks += [b"IDAT" + zlib.compress(rows), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in filter(None, chunks)
    )


def tiff(*pages, **options):
    first, *others = map(Image.fromarray, pages)
    first.save(stream := io.BytesIO(), "TIFF", save_all=True, append_images=others, **options)
    return stream.getvalue()


def plain_tiff(pixels, order="<", packed=False, **changed):
    """One strip, with tags by their numbers, as in `t262=1`."""
    height, width, bands = np.atleast_3d(pixels).shape
    data = pixels.astype(pixels.dtype.newbyteorder(order)).tobytes()
    data = zlib.compress(data) if packed else data
    header = b"II*\0\x08\0\0\0" if order == "<" else b"MM\0*\0\0\0\x08"
    tags = TiffImagePlugin.ImageFileDirectory_v2(header)
    tags.update({256: width, 257: height, 258: (8 * pixels.itemsize,) * bands, 277: bands})
    tags.update({259: 8 if packed else 1, 262: 1 + (bands > 1), 273: 0, 279: len(data)})
    tags.update({int(name[1:]): value for name, value in changed.items()})
    return header + tags.tobytes(8) + data


def deep(*samples):
    return struct.pack(f">{len(samples)}H", *samples)


def read(tmp_path, content):
    (tmp_path / "picture").write_bytes(content)
    return read_grid(tmp_path / "picture").values.tolist()


@pytest.mark.parametrize(
    ("content", "values"),
    [
        (png(4, 1, 2, 0, b"\0\x1b", clear=b"\0\1"), [[0, 255, 170, 255]]),
        (png(2, 1, 16, 2, b"\0" + b"\1\2" * 3 + b"\2\1" * 3, clear=b"\1\2" * 3), [[65535, 513]]),
        (png(2, 1, 1, 0, b"\0\x40", clear=b"\xff\xfe"), [[255, 255]]),
        (png(2, 1, 8, 2, b"\0\1\2\3\1\2\4", clear=deep(257, 2, 3)), [[0xFFFFFF, 0x010204]]),
        (png(2, 1, 16, 0, b"\0" + deep(258, 259), clear=deep(258)), [[65535, 259]]),
        (png(2, 1, 16, 2, b"\0" + deep(1, 1, 1, 2, 2, 2), clear=deep(1, 1, 1)), [[65535, 2]]),
        (png(3, 1, 16, 4, b"\0" + deep(1, 65535, 2, 0, 0, 65534)), [[1, 65535, 1]]),
        (png(1, 1, 16, 6, b"\0" + deep(1, 2, 3, 65534)), [[0x0002_0003_0004]]),
        # A short list leaves the other entries opaque, and an index past the palette is black.
        (png(3, 1, 8, 3, b"\0\0\1\7", b"\0", b"\1\2\3\4\5\6"), [[0xFFFFFF, 0x040506, 0]]),
        (png(2, 1, 8, 3, b"\0\0\7", palette=b"\5\5\5"), [[5, 0]]),
        (plain_tiff(np.int8([[1, -2]]), t339=2), [[1, -2]]),
        (plain_tiff(np.int16([[1, -2]]), ">", packed=True, t339=2), [[1, -2]]),
        (plain_tiff(np.int32([[1, -2]]), ">", packed=True, t339=2), [[1, -2]]),
        (plain_tiff(np.float32([[1, -2]]), ">", packed=True, t339=3), [[1, -2]]),
        (plain_tiff(np.uint8([[1, 2]]), t262=3, t320=(*range(256),) * 3), [[1, 2]]),
        (plain_tiff(np.uint32([[1, 2**32 - 1]])), [[1, 2**32 - 1]]),
        (tiff(np.uint8([[1, 2]]), np.uint8([[3]]), tiffinfo={254: 1}), [[1, 2]]),
        (b"P5 1 1 255 \1P5 1 1 255 \2", [[[1]], [[2]]]),
        (b"P5 1 1 255# a remark\n\7", [[7]]),
        (b"P2 1 1 255 " + b"0" * 30 + b"7", [[7]]),
        (b"P4 3 2\n\xbf\x5f", [[0, 255, 0], [255, 0, 255]]),
        (png(2, 2, 1, 0, b"\0\x80\0\0"), [[255, 0], [0, 0]]),
        (tiff(np.uint16([[0, 60_000]]), tiffinfo={262: 0}), [[65_535, 5535]]),
        (tiff(np.uint8([[[9] * 3]]), np.uint8([[[0, 0, 255]]])), [[[0x090909]], [[0xFF]]]),
        (plain_tiff(np.uint8([[[1, 2, 3, 254]]]), t338=1), [[0x020304]]),
        (b"P5\r\n2 1\r\n255\r\n\1\2", [[1, 2]]),
        (b"P5\n2 1\n255\n\n\2\n", [[10, 2]]),
        (b"P5\r2 1\r255\r\n\2", [[10, 2]]),
        (b"\xef\xbb\xbfP2# by hand\n2 1 15\n0 15 # the end\n", [[0, 255]]),
        (b"P1 2 2 01\n10", [[255, 0], [0, 255]]),
    ],
    ids=lambda value: "",
)
def test_pictures_read_as_they_look(tmp_path, content, values):
    assert read(tmp_path, content) == values


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (png(2, 3, 8, 0, b"\0\xff\xff"), "Not enough image data"),
        (png(100_000, 100_000, 8, 0, b""), "over the limit"),
        (b"P2 2 1 255 0 1 2 3", "more than the 2 × 1 pixels"),
        (b"P5 2 1 255\n\0\1\2\3", "more than the 2 × 1 pixels"),
        (b"P5 2 2 255\n\0", "fewer than the 2 × 2 pixels"),
        (b"P5 1 1 100\n\x65", "above the maximum of 100"),
        (b"P2 1 1 100 " + b"9" * 30, "above the maximum of 100"),
        (b"P2 2 1 100 1 -1", "not a whole number"),
        (b"P1 2 1 0 2", "above the maximum of 1"),
        (b"P5 1 1 65536\n\0\0", "over 65,535"),
        (b"P5 1 1 0\n\0", "maximum must be"),
        (plain_tiff(np.ones((1, 1, 4), np.uint16), t262=5), "not RGB"),
        (tiff(np.float32([[np.nan]])), "NaN"),
        (tiff(np.uint8([[1]]), np.uint16([[1]])), "in their number of bits"),
    ],
    ids=lambda value: "",
)
def test_a_header_that_does_not_fit_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize("most", [1, 7, 255, 256, 1023, 65535])
@pytest.mark.parametrize("kind", [2, 3, 5, 6])
def test_netpbm_levels_stay_apart_at_any_maximum(tmp_path, kind, most):
    bands, white = 3 if kind in (3, 6) else 1, 255 if most < 256 else 65535
    samples = [0, 1, most, most - 1, most // 3, 0]
    raster = deep(*samples) if most > 255 else bytes(samples)
    raster = " ".join(map(str, samples)).encode() if kind < 4 else raster
    levels = np.reshape([round(sample * white / most) for sample in samples], (2, -1, bands))
    values = levels @ (white + 1) ** np.arange(bands)[::-1]
    assert read(tmp_path, b"P%d %d 2 %d\n%s" % (kind, 3 // bands, most, raster)) == values.tolist()


COLOURS = np.random.default_rng(0).integers(0, 65536, (2, 3, 3), np.uint16)


@pytest.mark.parametrize(
    "content",
    [
        png(3, 2, 16, 2, b"".join(b"\0" + deep(*row.ravel()) for row in COLOURS)),
        *(plain_tiff(COLOURS, order, packed) for order in "<>" for packed in (False, True)),
        plain_tiff(COLOURS[::-1, ::-1], t274=3),
    ],
    ids=range(6),
)
def test_colour_keeps_its_sixteen_bits(tmp_path, content):
    assert read(tmp_path, content) == (COLOURS @ np.array([2**32, 2**16, 1])).tolist()


def test_white_is_4095_in_twelve_bits(tmp_path):
    (tmp_path / "a").write_bytes(plain_tiff(np.uint8([[0x7F, 0xF8, 0]]), t256=2, t258=12))
    assert read_grid(tmp_path / "a").passable.tolist() == [[False, True]]


# Where the EXIF standard says that the stored first row and first column are seen.
SIDES = ["top left", "top right", "bottom right", "bottom left"]
SIDES += ["left top", "right top", "right bottom", "left bottom"]


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("kind", "pages"), [("PNG", 1), ("WEBP", 1), ("TIFF", 1), ("TIFF", 2)])
def test_every_orientation(tmp_path, kind, pages, orientation):
    seen = np.uint8([[1, 2, 3], [4, 5, 6]])
    sides = SIDES[orientation - 1].split()
    stored = seen[:: -1 if "bottom" in sides else 1, :: -1 if "right" in sides else 1]
    image = Image.fromarray(stored.T if sides[0] in ("left", "right") else stored)
    (exif := Image.Exif())[274] = orientation
    more = {"save_all": True, "append_images": [image.copy()]} if pages > 1 else {}
    image.save(stream := io.BytesIO(), kind, exif=exif, lossless=True, **more)
    assert read(tmp_path, stream.getvalue()) == np.squeeze([seen] * pages).tolist()


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_a_page_saved_out_of_a_stack_is_read(compression, tmp_path):
    page = np.eye(32, dtype=np.uint8)
    content = tiff(page, description="ImageJ=1.11a\nimages=5\nslices=5\n", compression=compression)
    (file := tmp_path / "page.tif").write_bytes(content)
    assert np.array_equal(read_grid(file).values, page)
