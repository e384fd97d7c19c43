#!/usr/bin/env python3
"""An input validator that was written from a declared format. It needs only Python 3.

It reads an input on stdin, and exits with 42 if that is valid and with 43 if not. With
`--group NAME`, which may be repeated, it also holds the input to that group's condition.
"""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, Callable

MAX_EMPTY_ROUNDS = 1 << 20
WORD = re.compile(rb"[^ \t\n\f\r]*")
JOINED_INTEGER = re.compile(rb"-?[0-9]*")
JOINED_DECIMAL = re.compile(rb"-?[0-9.]*")
INTEGER = re.compile(rb"0|-?[1-9][0-9]{0,38}")
DECIMAL = re.compile(rb"(-?(?:0|[1-9][0-9]{0,38}))(?:\.([0-9]+))?")
LINE_END = re.compile(rb"[ \t\r]*(?:\n|\Z)")

Edges = Sequence["tuple[Any, Any]"]


class Invalid(Exception):
    """Why the input does not follow its format."""


class EmptyList(Invalid):
    """A condition on the least or greatest of no items holds."""


class Reader:
    """A place in the input."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0
        self.is_line_started = False
        self.empty_rounds = (0, 0)

    def run(self, pattern: re.Pattern[bytes], most: int = sys.maxsize) -> bytes:
        found = pattern.match(self.data, self.at, self.at + max(0, min(most, len(self.data))))
        return found.group() if found else b""

    def space(self, name: str) -> None:
        if self.is_line_started:
            if not self.data.startswith(b" ", self.at):
                raise Invalid(f"expected a space and {name}")
            self.at += 1
        self.is_line_started = True

    def newline(self, last: bytes = b"") -> None:
        if not self.data.startswith(last + b"\n", self.at):
            raise Invalid("expected the end of the line")
        self.at += len(last) + 1
        self.is_line_started = False

    def integer(self, name: str, pattern: re.Pattern[bytes]) -> int:
        word = self.run(pattern)
        if not INTEGER.fullmatch(word):
            raise Invalid(f"{name} is not a plain integer")
        self.at += len(word)
        return int(word)

    def padded(self, name: str, width: int) -> int:
        word = self.data[self.at : self.at + width]
        if len(word) != width or not word.isdigit():
            raise Invalid(f"{name} is not a number of {width} digits")
        self.at += width
        return int(word)

    def decimal(self, name: str, pattern: re.Pattern[bytes], fewest: int, places: int) -> int:
        """Returns the number in units of its last possible place."""
        word = self.run(pattern)
        parts = DECIMAL.fullmatch(word)
        if not parts or not fewest <= len(parts[2] or b"") <= places:
            raise Invalid(f"{name} is not a plain number with {fewest} to {places} decimal places")
        value = int(parts[1] + (parts[2] or b"").ljust(places, b"0"))
        if word == b"-0":
            raise Invalid(f"{name} is zero with a minus sign")
        self.at += len(word)
        return value

    def longest(self, at: int, words: Sequence[bytes], joins_next: bool) -> int:
        """The length of the longest of the words that stands at a place, or else -1."""
        lengths = [len(word) for word in words if self.data.startswith(word, at)]
        return max(
            (n for n in lengths if joins_next or self.data[at + n : at + n + 1] in b" \t\n\f\r"),
            default=-1,
        )

    def word(self, name: str, words: Sequence[bytes], joins_next: bool) -> bytes:
        length = self.longest(self.at, words, joins_next)
        if length < 0:
            raise Invalid(f"expected {name}")
        self.at += length
        return self.data[self.at - length : self.at]

    def piece(
        self, name: str, pattern: re.Pattern[bytes], low: int, high: int, is_last: bool
    ) -> bytes:
        """A run of characters of one class."""
        text = self.run(pattern) if is_last else self.run(pattern, high)
        if not low <= len(text) <= high:
            raise Invalid(f"{name} has a wrong character or length")
        self.at += len(text)
        return text

    def alternative(self, starts: Sequence[tuple[Sequence[bytes], bool]]) -> int:
        """The index of the alternative whose fixed word is next, or else -1."""
        at = self.at + (self.is_line_started and self.data.startswith(b" ", self.at))
        length, index = max(
            ((self.longest(at, *start), index) for index, start in enumerate(starts)),
            default=(-1, -1),
        )
        return index if length >= 0 else -1

    def is_at_line(self, text: bytes) -> bool:
        is_next = self.data.startswith(text, self.at)
        return is_next and LINE_END.match(self.data, self.at + len(text)) is not None

    def is_at_word(self, word: bytes) -> bool:
        return self.alternative([([word], False)]) == 0

    def is_at_end(self) -> bool:
        return self.at == len(self.data)

    def blocks(self, numbers: Iterator[int]) -> Iterator[int]:
        """Passes the numbers of rounds on, unless very many in a row read nothing."""
        for number in numbers:
            start = self.at
            yield number
            if self.at == start:
                last, count = self.empty_rounds
                self.empty_rounds = (start, count + 1 if last == start else 1)
                require(self.empty_rounds[1] <= MAX_EMPTY_ROUNDS, "not all rounds are empty")


def counted(count: int) -> Iterator[int]:
    require(count >= 0, "a count is not negative")
    return iter(range(1, count + 1))


def until(is_at_end: Callable[[], bool], low: int, high: int, text: str) -> Iterator[int]:
    rounds = 0
    while not is_at_end():
        rounds += 1
        require(rounds <= high, f"the number of rounds is in {text}")
        yield rounds
    require(rounds >= low, f"the number of rounds is in {text}")


def require(holds: object, rule: str) -> None:
    if not holds:
        raise Invalid(f"it does not hold that {rule}")


def fit(value: int) -> int:
    if not -(1 << 127) <= value < 1 << 127:
        raise Invalid("a value does not fit in 128 bits")
    return value


def divide(left: int, right: int) -> int:
    require(right != 0, "no divisor is zero")
    return fit(left // right if right > 0 else -(left // -right))


def remainder(left: int, right: int) -> int:
    return left - right * divide(left, right)


def power(base: int, exponent: int) -> int:
    require(0 <= exponent < (128 if abs(base) > 1 else 1 << 32), "a power can be worked out")
    return fit(pow(base, exponent))


def gcd(left: int, right: int) -> int:
    return fit(math.gcd(left, right))


def is_prime(number: int) -> bool:
    """The Miller-Rabin test, with bases that decide every number of 64 bits."""
    require(number < 1 << 64, "a number that should be prime fits in 64 bits")
    bases = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)
    if number < 2 or any(number % base == 0 for base in bases):
        return number in bases
    twos = ((number - 1) & (1 - number)).bit_length() - 1
    odd = (number - 1) >> twos
    return all(
        pow(base, odd, number) == 1
        or any(pow(base, odd << i, number) == number - 1 for i in range(twos))
        for base in bases
    )


def item(items: Sequence[Any], index: int) -> Any:
    require(1 <= index <= len(items), "an item that is asked for is there")
    return items[index - 1]


def key(text: bytes, long_words: dict[bytes, int]) -> Hashable:
    """What a text is compared by. The format's own words stand in it as such numbers."""
    if len(text) > 15:
        return long_words.get(text, text)
    return int.from_bytes(text.ljust(15, b"\0") + bytes([len(text)]), "little")


class Column(list):  # type: ignore[type-arg]
    """A list that works a function of itself out only once."""

    def __init__(self) -> None:
        self.known: dict[Hashable, Any] = {}

    def value(self, function: Callable[..., Any], *arguments: Hashable) -> Any:
        asked = (len(self), function, arguments)
        if asked not in self.known:
            self.known[asked] = function(self, *arguments)
        return self.known[asked]


def total(items: Sequence[int]) -> int:
    return fit(sum(items))


def extreme(items: Sequence[int], choose: Callable[[Sequence[int]], int]) -> int:
    if not items:
        raise EmptyList("an empty list has no least or greatest item")
    return choose(items)


def different(items: Sequence[Hashable]) -> int:
    return len(set(items))


def is_distinct(items: Sequence[Hashable]) -> bool:
    return different(items) == len(items)


def is_subset(items: Sequence[Hashable], others: frozenset[Hashable]) -> bool:
    return others.issuperset(items)


def is_sorted(items: Sequence[int], sign: int, gap: int) -> bool:
    return all(sign * (after - before) >= gap for before, after in zip(items, items[1:]))


def is_permutation(items: Sequence[int], first: int) -> bool:
    return not items or is_distinct(items) and max(items) == first + len(items) - 1


def is_simple(edges: Edges) -> bool:
    return all(u != v for u, v in edges) and is_distinct([frozenset(edge) for edge in edges])


def successors(edges: Edges) -> dict[Any, list[Any]]:
    after: dict[Any, list[Any]] = {end: [] for edge in edges for end in edge}
    for u, v in edges:
        after[u].append(v)
    return after


def reachable(edges: Edges, start: int) -> set[int]:
    after, seen, pending = successors(edges), {start}, [start]
    while pending:
        new = set(after.get(pending.pop(), ())) - seen
        seen |= new
        pending += new
    return seen


def has_path(edges: Edges, start: int, end: int) -> bool:
    return end in reachable(edges, start)


def is_acyclic(edges: Edges) -> bool:
    after = successors(edges)
    entering = dict.fromkeys(after, 0)
    for _, v in edges:
        entering[v] += 1
    sources = [vertex for vertex, count in entering.items() if count == 0]
    while sources:
        for v in after[sources.pop()]:
            entering[v] -= 1
            if entering[v] == 0:
                sources.append(v)
    return not any(entering.values())


def is_connected(edges: Edges, count: int, first: int, is_tree: bool) -> bool:
    needed = max(count, 1) - 1
    if len(edges) < needed or is_tree and len(edges) > needed:
        return False
    if not all(first <= end < first + count for edge in edges for end in edge):
        return False
    return len(reachable([*edges, *((v, u) for u, v in edges)], first)) >= count


Validator = Callable[[Reader], None]


def objection(data: bytes, validate: Validator) -> str | None:
    reader = Reader(data)
    try:
        validate(reader)
        require(reader.is_at_end(), "the input ends here")
    except Invalid as why:
        line = data.count(b"\n", 0, reader.at) + 1
        return f"line {line}: {why}"
    return None


def main(whole: Validator, groups: dict[str, Validator]) -> int:
    named = [name for flag, name in zip(sys.argv[1:], sys.argv[2:]) if flag == "--group"]
    data = sys.stdin.buffer.read()
    for validate in [groups[name] for name in named if name in groups] or [whole]:
        why = objection(data, validate)
        if why is not None:
            print(why, file=sys.stderr)
            return 43
    return 42
