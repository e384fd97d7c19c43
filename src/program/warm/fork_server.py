"""Runs one Python program on case after case, each in a fork of this interpreter.

The arguments are the program's path and the modules that it begins by importing. The program's
own code runs only in the forks. `process/server/warm.rs` describes the messages.
"""

# What a script finds in its globals. This must come before any other name is bound.
SCRIPT_GLOBALS = dict(globals(), __doc__=None)

import sys

MODULES_AT_START = set(sys.modules)

import _io
import _socket
import _thread
import _weakref
import builtins
import gc
import os
from _functools import partial  # type: ignore[import-not-found]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any, NoReturn

CONTROL = 3
# Any status but 0 leaves the case to a cold run.
UNSETTLED = 1

READERS = (_io.BufferedReader, _io.BytesIO, _io.StringIO)
GENERATOR = type(letter for letter in "")
PROXIES = (_weakref.ProxyType, _weakref.CallableProxyType)
# With these callbacks, the library's weak sets and tables drop a dead entry.
TIDYING_CALLBACKS = ("_destroy", "_remove", "remove")


def give_up(*_: object) -> "NoReturn":
    os._exit(UNSETTLED)


def room() -> int:
    """How many more calls the recursion limit allows."""
    try:
        return room() + 1
    except RecursionError:
        return 0


ROOM_OF_A_SCRIPT = room()


def frames_below_program() -> int:
    """The depth that this file adds to a program's. Call it from where `run` is called."""
    return ROOM_OF_A_SCRIPT - int(eval("room()"))


def discount_frames(count: int) -> None:
    """Makes recursion fail at the very depth at which it does in a new interpreter."""
    get_limit, set_limit = sys.getrecursionlimit, sys.setrecursionlimit
    set_limit(get_limit() + count)
    vars(sys).update(
        getrecursionlimit=lambda: get_limit() - count,
        setrecursionlimit=lambda limit: set_limit(min(limit + count, max(limit, 2**31 - 1))),
    )

    def descend(left: int, function: "Callable[..., object]", *args: "Any", **named: "Any") -> None:
        if left > 1:
            descend(left - 1, function, *args, **named)
        else:
            function(*args, **named)

    def padded(start: "Callable[..., object]") -> "Callable[..., object]":
        return lambda function, *args, **named: start(
            partial(descend, count, function), *args, **named
        )

    # The limit is also that of other threads, which have none of our frames.
    for module in (_thread, sys.modules.get("threading", _thread)):
        for name, start in list(vars(module).items()):
            if name.lstrip("_").startswith("start_") and type(start) is type(len):
                setattr(module, name, padded(start))


def guard_differences(folder: str) -> None:
    """Gives up once the program depends on its objects' addresses, or looks down its stack."""
    build_class, address, get_frame = builtins.__build_class__, id, sys._getframe

    def is_programs(code: "CodeType") -> bool:
        return code.co_filename.startswith(folder)

    def guarded_class(body: "Any", *args: "Any", **named: "Any") -> "Any":
        made = build_class(body, *args, **named)
        # A set lists such objects in the order of their addresses.
        if is_programs(body.__code__) and made.__hash__ is object.__hash__:
            made.__hash__ = give_up
        return made

    def guarded_id(item: object) -> int:
        return give_up() if is_programs(get_frame(1).f_code) else address(item)

    def guarded_frame(depth: int = 0) -> object:
        caller = get_frame(1)
        if is_programs(caller.f_code) or caller.f_globals["__name__"] in ("inspect", "traceback"):
            give_up()
        return get_frame(depth + 1)

    vars(builtins).update(__build_class__=guarded_class, id=guarded_id)
    vars(sys).update(_getframe=guarded_frame)


def preload(names: "list[str]", folder: str) -> None:
    """Imports those of the modules that come with Python."""
    for name in names:
        if name.partition(".")[0] not in getattr(sys, "stdlib_module_names", ()):
            break
        __import__(name)
    own_names = {entry.partition(".")[0] for entry in os.listdir(folder)}
    if own_names & (set(sys.modules) - MODULES_AT_START):
        # The program would have got its own file in that module's place.
        give_up()


def serve(code: "CodeType", plain_generators: bool) -> "NoReturn":
    control = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM, 0, CONTROL)
    block_size = os.fstat(0).st_blksize
    # Each case's streams then arrive under these numbers, and no fork can reach another's.
    for stream in range(3):
        os.close(stream)
    discount_frames(frames_below_program())
    # Collections in a fork then leave these objects alone, and so copy none of their pages.
    gc.freeze()
    frozen = gc.get_freeze_count()
    while True:
        _, ancillary, _, _ = control.recvmsg(1, _socket.CMSG_SPACE(12))
        if not ancillary:
            give_up()
        # The size of sys.stdin's buffer was chosen by that of the input at the start.
        if os.fstat(0).st_blksize != block_size:
            give_up()
        child = os.fork()
        if child == 0:
            try:
                os.setpgid(0, 0)
                control.close()
                run(code, plain_generators, frozen)
            finally:
                give_up()
        for stream in range(3):
            os.close(stream)
        control.sendall(report_on(child))


def report_on(child: int) -> bytes:
    _, status, usage = os.wait4(child, 0)
    microseconds = int((usage.ru_utime + usage.ru_stime) * 1e6)
    report = (status, microseconds, usage.ru_maxrss, 0, 0)
    return b"".join(number.to_bytes(8, "big") for number in report)


def run(code: "CodeType", plain_generators: bool, frozen: int) -> None:
    """Runs the program and the first steps of Python's shutdown. Returns unless all went well."""
    main = sys.modules["__main__"] = type(sys)("__main__")
    vars(main).update(SCRIPT_GLOBALS)
    # A fork of the program's own would end through this code too.
    os.register_at_fork(before=give_up)
    stdout, stderr = sys.stdout, sys.stderr

    def flush() -> None:
        if sys.stdout is not stdout or sys.stderr is not stderr:
            give_up()
        for stream in (stderr, stdout):
            if not stream.closed:
                stream.flush()

    try:
        exec(code, vars(main))
        flush()
    except SystemExit as stop:
        if stop.code is not None and not (isinstance(stop.code, int) and stop.code == 0):
            return
        flush()
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    if "atexit" in sys.modules:
        sys.modules["atexit"]._run_exitfuncs()
    flush()
    hides_objects = "gc" in sys.modules and gc.get_freeze_count() > frozen
    # What ctypes has printed through the C library waits for a real exit.
    if hides_objects or "_ctypes" in sys.modules or _thread._count() > 0:
        return
    if not has_last_words(code.co_filename if plain_generators else ""):
        os._exit(0)


def has_last_words(plain_file: str) -> bool:
    """Whether freeing the program's objects, which a warm run leaves out, could do anything."""
    objects = gc.get_objects()
    kinds = {
        kind
        for kind in set(map(type, objects))
        if hasattr(kind, "__del__") or issubclass(kind, (type, _weakref.ReferenceType, *PROXIES))
    }
    return bool(kinds) and not all(
        is_silent(item, plain_file) for item in objects if type(item) in kinds
    )


def is_silent(item: "Any", plain_file: str) -> bool:
    kind = type(item)
    if kind in READERS:
        return True
    if kind in (_io.FileIO, _io.BufferedWriter, _io.TextIOWrapper):
        return bool(item.closed or not item.writable())
    if kind is GENERATOR:
        code = item.gi_code
        return (
            item.gi_frame is None or code.co_name == "<genexpr>" or code.co_filename == plain_file
        )
    if kind in PROXIES or hasattr(kind, "__del__"):
        return False
    if issubclass(kind, type):
        # The collector may not know of its instances.
        return "__del__" not in vars(item)
    callback = item.__callback__
    return callback is None or (
        callback.__name__ in TIDYING_CALLBACKS
        and callback.__module__ in (None, "_weakrefset", "weakref")
    )


def start() -> "NoReturn":
    path, *modules = sys.argv[1:]
    folder = os.path.dirname(os.path.realpath(path))
    with open(path, "rb") as file:
        source = file.read()
    code = compile(source, path, "exec", dont_inherit=True)
    if "gc" not in MODULES_AT_START:
        del sys.modules["gc"]
    if hasattr(sys, "orig_argv"):
        sys.orig_argv[-len(sys.argv) - 1 :] = [path]
    sys.argv[:] = [path]
    # os.wait4 needs the first.
    preload(["resource", *modules], folder)
    # Only now, so that none of the program's files runs in this process.
    if sys.path[0] == "":
        sys.path[0] = folder
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader("__main__", path)
    SCRIPT_GLOBALS.update(__loader__=loader, __file__=path, __cached__=None)
    if "__annotations__" in SCRIPT_GLOBALS:
        SCRIPT_GLOBALS["__annotations__"] = {}
    guard_differences(os.path.dirname(path))
    # A generator with neither word runs no code when it is closed.
    serve(code, plain_generators=b"try" not in source and b"with" not in source)


start()
