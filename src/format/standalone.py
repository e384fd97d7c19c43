#!/usr/bin/env python3
"""An input validator that was written from a declared format. It needs only Python 3.

It reads an input on stdin, and exits with 42 if that is valid and with 43 if not. With
`--group NAME`, which may be repeated, it also holds the input to that group's condition.
"""

from __future__ import annotations

import json
import math
import re
import sys
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, Callable

MAX_EMPTY_ROUNDS = 1 << 20
WORD_END = rb"(?![^ \t\n\f\r])"
LINE_END = rb"[ \t\r]*(?:\n|\Z)"

# Each part of an expression in Python, given its operands. Field 3 has the value or length `v[3]`
# and the text `t[3]`. List 3 is `c[3]`, and scope 3 is in round `r[3]`.
PYTHON = {
    "Const": "{}",
    "Field": "v[{}]",
    "Text": "key(t[{}], long_words)",
    "Occurrences": "t[{}].count({})",
    "Character": "key(bytes([item(t[{}], {})]), long_words)",
    "Round": "r[{}]",
    "Item": "item(c[{}], {})",
    "Cell": "cell(c[{}], {}, {}, {})",
    "Previous": "previous(c[{}], r[{}])",
    "Running": "c[{}].running_sum()",
    "Balanced": "is_balanced(t[{}], {}, {})",
    "Add": "fit({} + {})",
    "Subtract": "fit({} - {})",
    "Multiply": "fit({} * {})",
    "Divide": "divide({}, {})",
    "Remainder": "remainder({}, {})",
    "Power": "power({}, {})",
    "Min": "min({}, {})",
    "Max": "max({}, {})",
    "Gcd": "gcd({}, {})",
    "Distance": "fit(abs({} - {}))",
    "Prime": "is_prime({})",
    "Less": "({} < {})",
    "AtMost": "({} <= {})",
    "Equal": "({} == {})",
    "Unequal": "({} != {})",
    "AtLeast": "({} >= {})",
    "Greater": "({} > {})",
    "And": "({} and {})",
    "Or": "({} or {})",
}
# Each function of a list, and its further arguments.
OF_LISTS = {
    "Sum": "total",
    "Min": "extreme, min",
    "Max": "extreme, max",
    "Different": "different",
    "Distinct": "is_distinct",
    "Sorted": "is_sorted, {sign}, {gap}",
    "Permutation": "is_permutation, {first}",
    "Subset": "is_subset, c[{of}].value(frozenset)",
    "Simple": "is_simple",
    "Acyclic": "is_acyclic",
    "Connected": "is_connected, {vertices}, {first}, {is_tree}",
    "Path": "has_path, {from}, {to}",
}

Action = Callable[[], Any]
Edges = Sequence["tuple[Any, Any]"]


class Invalid(Exception):
    """Why the input does not follow its format."""


class EmptyList(Invalid):
    """A condition on the least or greatest of no items holds."""


class NoPrevious(EmptyList):
    """So does one on the item before the first. A list of such values starts with the second."""


def variant(value: Any) -> tuple[str, Any]:
    """Which of its kinds a part of the format is, and what it holds."""
    return (value, {}) if isinstance(value, str) else next(iter(value.items()))


def one_of(words: Iterable[Sequence[int]], joins_next: bool) -> re.Pattern[bytes]:
    """Matches the longest of the words that is next."""
    options = (re.escape(bytes(word)) for word in sorted(words, key=len, reverse=True))
    return re.compile(b"(?:%s)%s" % (b"|".join(options), b"" if joins_next else WORD_END))


class Reader:
    """A place in the input. Most methods turn a part of the format into an action that reads it."""

    def __init__(self, data: bytes, model: Any) -> None:
        self.data, self.model = data, model
        self.at = 0
        self.is_line_started = False
        self.empty_rounds = (0, 0)
        long_words = dict(zip(map(bytes, model["long_words"]), model["long_keys"]))
        self.names: dict[str, Any] = dict(globals(), v={}, t={}, r={}, c={}, long_words=long_words)

    def source(self, expr: Any) -> str:
        if isinstance(expr, int):
            return str(expr)
        kind, operands = variant(expr)
        if kind == "List":
            function, arguments = variant(self.model["lists"][operands]["function"])
            arguments = {name: self.source(value) for name, value in arguments.items()}
            return f"c[{operands}].value({OF_LISTS[function].format(**arguments)})"
        if kind == "Binary":
            kind, *operands = operands
        operands = operands if isinstance(operands, list) else [operands]
        return PYTHON[kind].format(*map(self.source, operands))

    def evaluator(self, *exprs: Any) -> Action:
        """Gives the value of one expression, or a tuple for several. They hold only numbers."""
        action: Action = eval(f"lambda: ({', '.join(map(self.source, exprs))})", self.names)
        return action

    def check(self, check: Any) -> Action:
        holds = self.evaluator(check["condition"])
        rule = check["text"] + (f" ({check['origin']})" if check["origin"] else "")

        def run() -> None:
            try:
                require(holds(), rule)
            except EmptyList:
                pass

        return run

    def step(self, step: Any) -> Action:
        kind, number = variant(step)
        if kind == "Newline":
            return self.newline
        return self.value(number) if kind == "Value" else self.scope(number)

    def scope(self, number: int) -> Action:
        scope = self.model["scopes"][number]
        kind, rule = variant(scope["rounds"])
        rounds = self.rounds(kind, rule)
        body = [self.choice(scope)] if kind == "Choice" else map(self.step, scope["body"])
        actions = [*map(self.check, scope["round_checks"]), *body]
        end_checks = [*map(self.check, scope["end_checks"])]
        resets, columns, present = scope["resets"], self.names["c"], self.names["r"]

        def run() -> None:
            for present[number] in rounds():
                start = self.at
                for column in resets:
                    columns[column] = Column()
                for action in actions:
                    action()
                if self.at == start:
                    last, count = self.empty_rounds
                    self.empty_rounds = (start, count + 1 if last == start else 1)
                    require(
                        self.empty_rounds[1] <= MAX_EMPTY_ROUNDS,
                        "not all rounds are empty",
                    )
            for check in end_checks:
                check()

        return run

    def rounds(self, kind: str, rule: Any) -> Callable[[], Iterable[int]]:
        if kind != "Until":
            count = self.evaluator(rule.get("count", 1))
            return lambda: counted(count())
        limits = self.evaluator(rule["range"]["low"], rule["range"]["high"])
        text = f"the number of rounds is in {rule['range']['text']}"
        ending, last = variant(rule["end"])
        word = re.escape(bytes(last))
        ends = {"File": rb"\Z", "Word": b" ?" + word + WORD_END}
        end = re.compile(ends.get(ending, word + LINE_END))

        def until() -> Iterator[int]:
            (low, high), done = limits(), 0
            while not end.match(self.data, self.at):
                done += 1
                require(done <= high, text)
                yield done
            require(done >= low, text)
            if ending == "Line":
                self.newline(bytes(last))

        return until

    def choice(self, scope: Any) -> Action:
        """Only the last alternative may lack a fixed word, so it is also the one to fail on."""
        actions = [*map(self.step, scope["body"])]
        starts = []
        for index, step in enumerate(scope["body"]):
            kind, first = variant(self.model["scopes"][step["Scope"]]["body"][0])
            field = self.model["fields"][first] if kind == "Value" else {"form": {}}
            if "Words" in field["form"]:
                starts.append((index, one_of(field["form"]["Words"], field["joins_next"])))

        def run() -> None:
            at = self.at + (self.is_line_started and self.data.startswith(b" ", self.at))
            matches = ((start.match(self.data, at), index) for index, start in starts)
            _, index = max(((found.end(), i) for found, i in matches if found), default=(0, -1))
            actions[index]()

        return run

    def value(self, number: int) -> Action:
        field = self.model["fields"][number]
        kind, form = variant(field["form"])
        name, is_separate = (
            field["name"] or field["range"]["text"],
            not field["joins_previous"],
        )
        readers = {"Number": self.number, "Words": self.word, "Text": self.text}
        read = readers[kind](name, form, field)
        lists = {n: self.model["lists"][n] for n in field["feeds"]}
        grids = [n for n, fed in lists.items() if fed["function"] == "Characters"]
        feeds = [(n, self.evaluator(*fed["item"])) for n, fed in lists.items() if n not in grids]
        checks = [*map(self.check, field["checks"])]
        values, texts, columns = (self.names[letter] for letter in "vtc")

        def run() -> None:
            if is_separate and self.is_line_started:
                if not self.data.startswith(b" ", self.at):
                    raise Invalid(f"expected a space and {name}")
                self.at += 1
            self.is_line_started = True
            if kind == "Number":
                values[number] = read()
            else:
                texts[number] = read()
                values[number] = len(texts[number])
                for column in grids:
                    columns[column].extend(map(CHARACTERS.__getitem__, texts[number]))
            for column, next_item in feeds:
                try:
                    columns[column].append(next_item())
                except NoPrevious:
                    pass
            for check in checks:
                check()

        return run

    def number(self, name: str, form: Any, field: Any) -> Action:
        """It is read in units of its last possible place."""
        fewest, places, width = form["min_places"], form["places"], form["width"]
        end = (rb"(?![0-9.])" if places else rb"(?![0-9])") if field["joins_next"] else WORD_END
        spelling, what = rb"(?!-0(?!\.))(-?(?:0|[1-9][0-9]{0,38}))", "a plain integer"
        if width:
            spelling, end, what = (
                b"([0-9]{%d})" % width,
                b"",
                f"a number of {width} digits",
            )
        elif places:
            spelling += rb"(?:\.([0-9]{%d,%d}))%s" % (
                fewest or 1,
                places,
                b"" if fewest else b"?",
            )
            what = f"a plain number with {fewest} to {places} decimal places"
        pattern = re.compile(spelling + end)
        limits = self.evaluator(field["range"]["low"], field["range"]["high"])
        rule = f"{name} is in {field['range']['text']}"

        def read() -> int:
            found = pattern.match(self.data, self.at)
            if not found:
                raise Invalid(f"{name} is not {what}")
            value = int(found[1] + (found[2] or b"").ljust(places, b"0") if places else found[1])
            low, high = limits()
            require(low <= value <= high, rule)
            self.at = found.end()
            return value

        return read

    def word(self, name: str, words: Any, field: Any) -> Action:
        pattern = one_of(words, field["joins_next"])

        def read() -> bytes:
            found = pattern.match(self.data, self.at)
            if not found:
                raise Invalid(f"expected {name}")
            self.at = found.end()
            return found[0]

        return read

    def text(self, name: str, pieces: Any, field: Any) -> Action:
        """A piece stops at its greatest length. If more follows, the next step fails on it."""
        runs = [
            (
                re.compile(b"[%s]*" % re.escape(bytes(piece["class"]["members"]))),
                self.evaluator(piece["length"]["low"], piece["length"]["high"]),
            )
            for piece in pieces
        ]

        def read() -> bytes:
            start = self.at
            for pattern, limits in runs:
                low, high = limits()
                found = pattern.match(self.data, self.at, self.at + min(high, len(self.data)))
                if not found or not low <= len(found[0]) <= high:
                    raise Invalid(f"{name} has a wrong character or length")
                self.at = found.end()
            return self.data[start : self.at]

        return read

    def newline(self, last: bytes = b"") -> None:
        if not self.data.startswith(last + b"\n", self.at):
            raise Invalid("expected the end of the line")
        self.at += len(last) + 1
        self.is_line_started = False


def counted(count: int) -> range:
    require(count >= 0, "a count is not negative")
    return range(1, count + 1)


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


CHARACTERS = [key(bytes([byte]), {}) for byte in range(256)]


def cell(items: Sequence[Any], row: int, column: int, width: int) -> Any:
    require(row >= 1 and 1 <= column <= width, "a cell that is asked for is there")
    return item(items, (row - 1) * width + column)


def previous(items: Sequence[Any], present: int) -> Any:
    if present < 2:
        raise NoPrevious("the first item has none before it")
    return items[present - 2]


def is_balanced(text: bytes, opening: int, closing: int) -> bool:
    steps = ((byte == opening) - (byte == closing) for byte in text)
    return text.count(opening) == text.count(closing) and min(accumulate(steps), default=0) >= 0


class Column(list):  # type: ignore[type-arg]
    """A list that works a function of itself out only once."""

    def __init__(self) -> None:
        self.known: dict[Hashable, Any] = {}
        self.summed = self.sum = 0

    def running_sum(self) -> int:
        self.sum += sum(self[self.summed :])
        self.summed = len(self)
        return fit(self.sum)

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


def objection(data: bytes, model: str) -> str | None:
    reader = Reader(data, json.loads(model))
    try:
        reader.scope(0)()
        require(reader.at == len(data), "the input ends here")
    except Invalid as why:
        line = data.count(b"\n", 0, reader.at) + 1
        return f"line {line}: {why}"
    return None


def main(whole: str, groups: dict[str, str]) -> int:
    named = [name for flag, name in zip(sys.argv[1:], sys.argv[2:]) if flag == "--group"]
    data = sys.stdin.buffer.read()
    for model in [groups[name] for name in named if name in groups] or [whole]:
        why = objection(data, model)
        if why is not None:
            print(why, file=sys.stderr)
            return 43
    return 42
