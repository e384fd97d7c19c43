"""A Kattis output validator for the comparisons that the default validator cannot make.

    compare.py INPUT ANSWER FEEDBACK_DIR [MODE [any_spacing] [ignore_case] [tolerance ERROR]]

MODE is `lines`, `tokens`, `exact` or `contains`. A tolerance never applies between two integers.
A folder's arguments follow those of the whole problem, so the last MODE and its settings count.
Other words are ignored.
"""

from __future__ import annotations

import math
import re
import sys
from pathlib import Path

# For a tool that gives no arguments.
USUAL = "lines"

ACCEPT = 42
REJECT = 43
MODES = ("lines", "tokens", "exact", "contains")
BOM = b"\xef\xbb\xbf"
INTEGER = re.compile(rb"([+-]?)(\d+)")
DECIMAL = re.compile(rb"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


class Rules:
    def __init__(self, words: list[str]) -> None:
        words = words[max(i for i, word in enumerate(words) if word in MODES) :]
        self.mode = words[0]
        self.ignore_case = "ignore_case" in words
        has_tolerance = "tolerance" in words
        self.tolerance = float(words[words.index("tolerance") + 1]) if has_tolerance else None
        self.any_spacing = "any_spacing" in words or has_tolerance

    def rows(self, text: bytes) -> list[list[bytes]]:
        """The lines of a text, each as the pieces that are compared one by one."""
        text = text.lower() if self.ignore_case else text
        if self.mode == "exact":
            return [re.split(rb"(\s+)", line) for line in text.split(b"\n")]
        text = text[len(BOM) :] if text.startswith(BOM) else text
        if self.mode == "tokens":
            return [text.split()]
        lines = text.rstrip().split(b"\n") if text.strip() else []
        return [line.split() if self.any_spacing else [line.rstrip()] for line in lines]

    def same_piece(self, answer: bytes, output: bytes) -> bool:
        if answer == output or self.tolerance is None:
            return answer == output
        integers = [integer(answer), integer(output)]
        if None not in integers:
            return integers[0] == integers[1]
        if not (DECIMAL.fullmatch(answer) and DECIMAL.fullmatch(output)):
            return False
        wanted = float(answer)
        error, bound = abs(wanted - float(output)), self.tolerance * max(1.0, abs(wanted))
        if bound > 0:
            bound += 2 * sys.float_info.epsilon * (abs(wanted) + bound)
        return math.isfinite(error) and error <= bound

    def same_row(self, answer: list[bytes], output: list[bytes]) -> bool:
        return len(answer) == len(output) and all(map(self.same_piece, answer, output))

    def fault(self, answer: bytes, output: bytes) -> str | None:
        wanted, found = self.rows(answer), iter(self.rows(output))
        for number, row in enumerate(wanted, 1):
            if self.mode == "contains":
                if not any(self.same_row(row, other) for other in found):
                    return f"line {number} of the answer is not in the output"
                continue
            other = next(found, None)
            if other is None or not self.same_row(row, other):
                return "the tokens differ" if self.mode == "tokens" else f"line {number} differs"
        if self.mode != "contains" and next(found, None) is not None:
            return "the output goes on after the answer"
        return None


def integer(token: bytes) -> bytes | None:
    """An integer of any length in its shortest spelling."""
    match = INTEGER.fullmatch(token)
    if not match:
        return None
    digits = match.group(2).lstrip(b"0")
    return b"-" + digits if digits and match.group(1) == b"-" else digits


def main() -> int:
    rules = Rules(USUAL.split() + sys.argv[4:])
    fault = rules.fault(Path(sys.argv[2]).read_bytes(), sys.stdin.buffer.read())
    if fault is None:
        return ACCEPT
    Path(sys.argv[3], "judgemessage.txt").write_text(fault + "\n", encoding="utf-8")
    return REJECT


if __name__ == "__main__":
    sys.exit(main())
