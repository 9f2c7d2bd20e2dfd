"""Describes a text file, or prints a range of its lines, without holding the file in memory."""

import argparse
import os
from collections import deque
from itertools import islice

ENDS = 5
MOST_LINES = 200
WIDTH = 300


def show(number, line):
    text = line.rstrip(b"\r\n")
    cut = f" [{len(text)} bytes in all]" if len(text) > WIDTH else ""
    print(f"{number}: {text[:WIDTH].decode(errors='replace')}{cut}")


def is_utf8(line):
    try:
        line.decode()
    except UnicodeDecodeError:
        return False
    return b"\0" not in line


def describe(path, lines):
    first, last = [], deque(maxlen=ENDS)
    count = longest = foreign = 0
    for count, line in lines:
        (first if count <= ENDS else last).append((count, line))
        longest = max(longest, len(line))
        foreign += not is_utf8(line)
    print(f"{os.path.getsize(path)} bytes, {count} lines, the longest {longest} bytes")
    if foreign:
        print(f"{foreign} lines are not UTF-8 text")
    for each in [*first, *last]:
        show(*each)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file")
parser.add_argument("first", type=int, nargs="?", help="the first line to print, from 1")
parser.add_argument("last", type=int, nargs="?", help=f"the last; at most {MOST_LINES} lines are printed")
args = parser.parse_args()

with open(args.file, "rb") as file:
    numbered = enumerate(file, 1)
    if args.first is None:
        describe(args.file, numbered)
    else:
        start = max(args.first - 1, 0)
        for numbered_line in islice(numbered, start, min(args.last or start + 20, start + MOST_LINES)):
            show(*numbered_line)
