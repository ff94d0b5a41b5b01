"""Writes arrays in the formats that the program reads, and reads them back through it."""

import io
import struct
import zlib

import numpy as np
import scipy.io
import scipy.sparse as sp
from cli_support import run


def saved(save, *arguments, **options):
    file = io.BytesIO()
    save(file, *arguments, **options)
    return file.getvalue()


def npy(array):
    return saved(np.save, array)


def npz(**arrays):
    return saved(np.savez_compressed, **arrays)


def sparse_npz(matrix):
    return saved(sp.save_npz, matrix)


def mtx(matrix, **options):
    return saved(scipy.io.mmwrite, matrix, **options)


def mat(compress=False, **arrays):
    return saved(scipy.io.savemat, arrays, do_compression=compress)


def libsvm(X, y, first=1):
    lines = [
        " ".join([str(label), *(f"{j + first}:{v}" for j, v in enumerate(row) if v != 0)])
        for row, label in zip(X.tolist(), y.tolist(), strict=True)
    ]
    return "\n".join(lines).encode() + b"\n"


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(pixels, claimed_shape=None):
    """pixels are uint8 or uint16, with 1 to 4 channels on a third axis."""
    pixels = np.atleast_3d(pixels)
    rows, columns = claimed_shape or pixels.shape[:2]
    colour = [0, 4, 2, 6][pixels.shape[2] - 1]
    header = struct.pack(">IIBBBBB", columns, rows, 8 * pixels.itemsize, colour, 0, 0, 0)
    lines = b"".join(b"\0" + row.astype(f">u{pixels.itemsize}").tobytes() for row in pixels)
    chunks = [(b"IHDR", header), (b"IDAT", zlib.compress(lines)), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(png_chunk(*chunk) for chunk in chunks)


class Folder:
    """Runs the program among files."""

    def __init__(self, path):
        self.path = path

    def write(self, **files):
        """A keyword's last underscore stands for the dot of its file's name."""
        for key, content in files.items():
            name = ".".join(key.rsplit("_", 1))
            (self.path / name).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        return self

    def run(self, command, **options):
        return run(*command.split(), cwd=self.path, **options)

    def read(self, operand, *options, **more):
        done = run("convert", operand, "read.npy", *options, cwd=self.path, **more)
        assert done.returncode == 0, done.stderr
        return np.load(self.path / "read.npy")
