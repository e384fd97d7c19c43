"""A Kattis output validator that calls a checker or an interactor of another protocol.

    adapter.py [checker=PROTOCOL] [interactor=PROTOCOL] scale=SCALE -- INPUT ANSWER FEEDBACK_DIR
               [score=X worth=Y partial=yes|no] [ARGUMENT...]

The scripts `run-checker` and `run-interactor` beside this file start the programs. A case that is
passed in full gets `score`. A program that gives absolute points counts the case as `worth`.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ACCEPT = 42
REJECT = 43
# These are for BAPCtools. To testlib they would name a report.
STRICTNESS = ("case_sensitive", "space_change_sensitive")
CRASH = re.compile(r'^(  File "|Exception in thread "|Node\.js v|goroutine )', re.MULTILINE)
REJECTION = re.compile(r"^(wrong answer|wrong output format|unexpected eof)", re.MULTILINE)


class JudgeError(Exception):
    """The checker or the interactor gave no verdict."""


class Case:
    """One call of this validator. Its methods return the share earned, or None for a rejection."""

    def __init__(self, words: list[str]) -> None:
        split = words.index("--")
        self.options = {word.partition("=")[0]: word.partition("=")[2] for word in words[:split]}
        self.input, self.answer, feedback = words[split + 1 : split + 4]
        self.feedback = Path(feedback)
        self.arguments = words[split + 4 :]
        while self.arguments and re.match("(score|worth|partial)=", self.arguments[0]):
            key, _, value = self.arguments.pop(0).partition("=")
            self.options[key] = value
        if "kattis" not in self.options.values():
            self.arguments = [word for word in self.arguments if word not in STRICTNESS]
        self.output = self.feedback / "output.tmp"

    def call(self, role: str, paths: list[str], capture: bool) -> tuple[int, str, str]:
        """Gives the exit code, stdout and stderr. Descriptors stay open: a path may name one."""
        script = Path(__file__).with_name(f"run-{role}")
        done = subprocess.run(
            ["sh", str(script), *paths, *self.arguments],
            stdout=subprocess.PIPE if capture else None,
            stderr=subprocess.PIPE,
            close_fds=False,
            check=False,
        )
        stdout = (done.stdout or b"").decode(errors="replace")
        stderr = done.stderr.decode(errors="replace")
        self.tell("judgemessage.txt", stderr)
        return done.returncode, stdout, stderr

    def tell(self, name: str, text: str) -> None:
        if text.strip():
            with (self.feedback / name).open("a", encoding="utf-8") as file:
                file.write(text[:4000])

    def share_of(self, points: float) -> float:
        worth = float(self.options.get("worth", "0"))
        return points / worth if worth else 1.0

    def kattis(self, role: str) -> float | None:
        code, _, _ = self.call(role, [self.input, self.answer, f"{self.feedback}/"], False)
        if code not in (ACCEPT, REJECT):
            raise JudgeError(f"the {role} exited with {code}")
        share = 1.0
        for name in ("score.txt", "score_multiplier.txt"):
            path = self.feedback / name
            if path.exists() and not (self.feedback / "nextpass.in").exists():
                if code == ACCEPT:
                    number = float(path.read_text(encoding="utf-8"))
                    share = self.share_of(number) if name == "score.txt" else number
                path.unlink()
        return share if code == ACCEPT else None

    def testlib(self, role: str) -> float | None:
        paths = [self.input, str(self.output), self.answer]
        code, _, stderr = self.call(role, paths, role == "checker")
        printed = self.output.read_bytes() if self.output.exists() else b""
        # A message may quote the output, so a number counts only beside its exit code.
        percents = re.findall(r"^partially correct \((\d+)\)", stderr, re.MULTILINE)
        fitting = [int(percent) for percent in percents if code - int(percent) in (0, 50)]
        if fitting and not (code in (1, 2, 3) and b"partially correct (" in printed):
            return min(fitting) / 100 or None
        if code == 0:
            return 1.0
        stated = re.findall(r"^points (\S+)", stderr, re.MULTILINE)
        if code == 7 and stated:
            points = min(map(float, stated)) if b"points " in printed else float(stated[-1])
            scale = self.options["scale"]
            if points == 0:
                return None
            if scale == "absolute":
                return self.share_of(points)
            return points / 100 if scale == "percent" else points
        crash = CRASH.search(stderr)
        crashed = crash is not None and crash.group().strip().encode() not in printed
        if (code in (1, 2, 4, 8) and REJECTION.search(stderr)) or (code in (1, 2) and not crashed):
            return None
        raise JudgeError(f"the {role} exited with {code}")

    def cms(self) -> float | None:
        code, stdout, _ = self.call("checker", [self.input, self.answer, str(self.output)], True)
        if code != 0:
            raise JudgeError(f"the checker exited with {code}")
        return float(stdout.partition("\n")[0]) or None

    def judge(self) -> float | None:
        checker, interactor = self.options.get("checker"), self.options.get("interactor")
        if interactor == "kattis":
            return self.kattis("interactor")
        if interactor:
            share = self.testlib("interactor")
            if share != 1 or not checker:
                return share
            # The submission may be waiting for the end of its input. The checker gets the report.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            self.output.touch()
            os.dup2(os.open(self.output, os.O_RDONLY), 0)
        elif checker != "kattis":
            with self.output.open("wb") as file:
                shutil.copyfileobj(sys.stdin.buffer, file)
        if checker == "kattis":
            return self.kattis("checker")
        return self.cms() if checker == "cms" else self.testlib("checker")


def main() -> int:
    case = Case(sys.argv[1:])
    try:
        share = case.judge()
        if share is not None and not 0 <= share <= 1.00001:
            raise JudgeError(f"{share} is not a share of the case from 0 to 1")
    except (JudgeError, ValueError) as error:
        case.tell("judgeerror.txt", str(error))
        return 1
    finally:
        case.output.unlink(missing_ok=True)
    if not share:
        return REJECT
    share = 1.0 if share > 1 - 1e-9 else share
    if share < 1 and case.options.get("partial") != "yes":
        return REJECT
    if "score" in case.options and not (case.feedback / "nextpass.in").exists():
        score = share * float(case.options["score"])
        (case.feedback / "score.txt").write_text(f"{score}\n", encoding="utf-8")
    return ACCEPT


if __name__ == "__main__":
    sys.exit(main())
