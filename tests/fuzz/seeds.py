"""Writes a few valid inputs for a fuzzing target: python seeds.py TARGET FOLDER."""

import struct
import sys
import zlib
from pathlib import Path

MODELS = Path(__file__).parents[1] / "cli" / "models"
TABLES = [
    "a,b,y\n1.5,2,3\n4,NA,7\n8,6,9.5\n3,1,2\n",
    'Title\n\n"";"a";"y"\r\n"r1";"x ""1""";1,5\r\n"r2";"z";2,5\r\n"r3";"z";1.234\r\nTotal;;3\r\n',
    "# a b y\n1e3 -2 yes\n+4 5 no\n7 8 no\n",
    "id\ts1\ts2\ts3\na\tu\tv\tu\ny\t1\t\t3\n",
    "FID IID PAT y a\n1 7 0 -9 1\n1 8 0 2 0\n2 9 0 1 2\n",
    "a,patient_id,y\n1,70,2\n2,81,3\n4,93,5\n",
    "\ufeff0\n0.5\n\n12%\n$1,200\n\uff11\n",
]
NEW_DATA = b"id,dose,site,age\n7,1.5,north,NA\n9,2,east,30\n"
MATRICES = [
    "coordinate real general\n% c\n3 3 3\n1 1 2.5\n2 3 nan\n1 1 1\n",
    "coordinate pattern symmetric\n3 3 2\n2 1\n3 3\n",
    "array integer skew-symmetric\r\n3 3\r\n1\r\n2\r\n3\r\n",
    "array real general\n2 3\n1\n2\n3\n4\nNaN\n6\n",
]
SAMPLES = ["+1 1:0.5 3:2 # c\n-1\n1 2:nan 4:1e3\n", "# c\n0.5 qid:1 0:1 2:3\n2 qid:2 1:1\n"]


def npy(descr, order, shape, length):
    header = f"{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}".ljust(118)
    return b"\1\0v\0" + header.encode() + (b"A\0\0\0" * length)[:length]


def matlab(compressed):
    def element(kind, data):
        return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8 * (kind != 15))

    parts = [(6, b"\6" + bytes(7)), (5, struct.pack("<ii", 2, 1)), (1, b"X"), (9, bytes(16))]
    matrix = element(14, b"".join(element(*part) for part in parts))
    body = element(15, zlib.compress(matrix)) if compressed else matrix
    return b"MATLAB".ljust(124) + b"\0\1IM" + body


def with_options(contents):
    options = [b"\0\x09", b"\1\x09", b"\x0a\x0b", b"\x16\x2d", b"\x31\x52", b"\x98\x09"]
    return [choice + content for content in contents for choice in options]


SEEDS = {
    "table": with_options(text.encode() for text in TABLES),
    "matrix_market": with_options(text.encode() for text in MATRICES),
    "libsvm": with_options(text.encode() for text in SAMPLES),
    "npy": with_options(
        [
            npy("<f8", False, (3, 3), 72),
            npy("<f4", True, (2, 4), 32),
            npy(">f2", True, "(2L, 3L)", 12),
            npy("|i1", False, (2, 2, 3), 12),
            npy("<U2", False, (3,), 24),
        ]
    ),
    "model": [path.read_bytes() + b"\0" + NEW_DATA for path in MODELS.glob("*.json")],
    "stored": [
        matlab(False),
        matlab(True),
        bytes([0, 1, 4, 4, 6, 2, 5, 5, 6, 2, 0, 1, 6, 3, 0, 1, 2]),
    ],
}

if __name__ == "__main__":
    for number, seed in enumerate(SEEDS[sys.argv[1]]):
        Path(sys.argv[2], f"seed{number}").write_bytes(seed)
