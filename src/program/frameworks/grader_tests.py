"""Runs pytest or unittest tests, and appends a line of JSON to a report as each starts and ends.

Usage: grader_tests.py FRAMEWORK REPORT CPU-SECONDS FILE...
Stdin has the ids of the tests that are wanted, one on a line. With none, all of them run.
"""

from __future__ import annotations

import sys

# Until the framework is loaded, no file of the student's may stand in for a module.
del sys.path[0]

import _thread
import importlib
import os
import traceback
from collections.abc import Iterator

# By their own names, since a test may replace any of them in its module.
from json import dumps
from os import _exit, write
from time import monotonic, process_time, sleep
from typing import Any

HOME = os.getcwd()
MAX_FRAMES = 12
MAX_TEXT = 4000


class Report:
    def __init__(self, path: str) -> None:
        self.descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.wanted = {line for line in sys.stdin.buffer.read().decode().split("\n") if line}
        self.last_event = float("inf")

    def wants(self, file: str, test: str) -> bool:
        return not self.wanted or f"{file}::{test}" in self.wanted

    def say(self, event: str, file: str, test: str, **facts: object) -> None:
        self.last_event = process_time()
        facts.update(event=event, file=file, test=test, id=f"{file}::{test}")
        line = dumps(dict(facts, cpu=self.last_event, wall=monotonic()))
        write(self.descriptor, line.encode() + b"\n")

    def watch(self, cpu_limit: float) -> None:
        """Ends the process once one test, or one file's import, has run out of time."""
        while process_time() - self.last_event < cpu_limit:
            sleep(0.05)
        self.say("timeout", "", "")
        _exit(1)

    def fail(self, file: str, test: str, error: BaseException, is_assertion: bool) -> None:
        """With no test, the fault is that of the whole file."""
        event = (
            "failed" if is_assertion else "memory" if isinstance(error, MemoryError) else "error"
        )
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if is_near(frame.filename)][-MAX_FRAMES:]
        message = "".join(traceback.format_exception_only(type(error), error))
        trace = "".join(traceback.format_list(own))
        self.say(event, file, test, message=shown(message), trace=shown(trace))


def is_near(path: str) -> bool:
    """Whether this is a file of the teacher's or the student's, and not of a library."""
    return os.path.join(HOME, path).startswith(HOME) and path[:1] != "<"


def shown(text: str) -> str:
    text = text.replace(HOME + os.sep, "")[:MAX_TEXT]
    return text.encode(errors="backslashreplace").decode()


def declared(function: object) -> dict[str, object]:
    """What the decorators of gradescope-utils say of a test."""
    weight = getattr(function, "__weight__", None)
    visible = getattr(function, "__visibility__", None) == "visible"
    return {"points": None if weight is None else str(weight), "visible": visible}


def run_pytest(report: Report, files: list[str]) -> None:
    try:
        import pytest
    except ImportError:
        return report.say("missing", "", "")

    def place(node: Any) -> tuple[str, str]:
        """Not by its `nodeid`, which a conftest.py may rewrite."""
        kinds = (pytest.Class, pytest.Item)
        names = [part.name for part in node.listchain() if isinstance(part, kinds)]
        return os.path.relpath(node.path, HOME).replace(os.sep, "/"), "/".join(names)

    class Plugin:
        def pytest_sessionstart(self) -> None:
            importlib.import_module("unittest")
            sys.path.insert(0, HOME)

        def pytest_collectstart(self, collector: Any) -> None:
            if isinstance(collector, pytest.Module):
                report.say("loading", *place(collector))

        def pytest_collection_modifyitems(self, items: list[Any]) -> None:
            items[:] = [item for item in items if report.wants(*place(item))]

        def pytest_exception_interact(self, node: Any, call: Any) -> None:
            error = call.excinfo.value
            is_test = isinstance(node, pytest.Item)
            if isinstance(error, pytest.Collector.CollectError):
                error = error.__cause__ or error
            is_assertion = is_test and isinstance(error, (AssertionError, pytest.fail.Exception))
            file, test = place(node)
            report.fail(file, test if is_test else "", error, is_assertion)

        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
            self.event = "passed"
            file, test = place(item)
            report.say("started", file, test, **declared(getattr(item, "obj", None)))
            outcome: Any = yield
            if outcome.excinfo is None:
                report.say(self.event, file, test)

        def pytest_runtest_logreport(self, report: Any) -> None:
            if not report.passed and self.event != "failed":
                self.event = report.outcome

    unused = ["cacheprovider", "doctest", "faulthandler", "junitxml", "pastebin", "stepwise"]
    options = ["-q", "--tb=no", "--rootdir=.", "--confcutdir=.", "--continue-on-collection-errors"]
    options += ["--maxfail=0", *(f"-pno:{plugin}" for plugin in unused)]
    # A conftest.py may import the student's modules, but those come first only for the tests.
    sys.path.append(HOME)
    pytest.main([*options, *files], plugins=[Plugin()])


def run_unittest(report: Report, files: list[str]) -> None:
    import unittest

    def each(suite: Any) -> Iterator[Any]:
        for test in suite:
            yield from each(test) if isinstance(test, unittest.TestSuite) else [test]

    def name(test: Any) -> str:
        return "/".join(test.id().split(".")[-2:])

    class Result(unittest.TestResult):
        def startTest(self, test: Any) -> None:
            method = getattr(test, test.id().rpartition(".")[2], None)
            report.say("started", file, name(test), **declared(method))

        def addSuccess(self, test: Any) -> None:
            report.say("passed", file, name(test))

        def addSkip(self, test: Any, reason: Any) -> None:
            if test in tests:
                report.say("skipped", file, name(test))

        def addExpectedFailure(self, test: Any, err: Any) -> None:
            self.addSkip(test, err)

        def addError(self, test: Any, err: Any) -> None:
            # A class or a module that cannot be set up is no test.
            is_test = isinstance(test, unittest.TestCase)
            is_assertion = is_test and isinstance(err[1], test.failureException)
            report.fail(file, name(test) if is_test else "", err[1], is_assertion)

        addFailure = addError

        def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
            if err:
                self.addError(test, err)

    sys.path[:0] = [HOME, *(os.path.join(HOME, os.path.dirname(file)) for file in files)]
    for file in files:
        report.say("loading", file, "")
        try:
            module = importlib.import_module(os.path.splitext(file)[0].replace("/", "."))
        except (Exception, SystemExit) as error:
            report.fail(file, "", error, False)
            continue
        found = each(unittest.defaultTestLoader.loadTestsFromModule(module))
        tests = [test for test in found if report.wants(file, name(test))]
        unittest.TestSuite(tests).run(Result())


def main() -> None:
    framework, path, cpu_limit, *files = sys.argv[1:]
    del sys.argv[1:]
    report = Report(path)
    _thread.start_new_thread(report.watch, (float(cpu_limit),))
    {"pytest": run_pytest, "unittest": run_unittest}[framework](report, files)
    # A thread that a test left must not hold up the run.
    _exit(0)


if __name__ == "__main__":
    main()
