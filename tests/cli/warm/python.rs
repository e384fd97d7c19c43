//! Forks of a started interpreter.

use super::Fate::{self, Cold, Warm};
use super::{assert_fate, cases, grade, project, starts};
use crate::support::{Host, has};

/// Peeks at the input without consuming it, so that each program can read it in its own way.
const PLAIN_BUT_FOR_THE_FOURTH: &str = "import os, sys
if os.pread(0, 1, 0) != b'4':
    print(input())
    sys.exit()
";

const READING_AND_WRITING: &[(&str, Fate)] = &[
    ("print(input(''))", Warm),
    ("print(sys.stdin.readline(), end='')", Warm),
    ("sys.stdout.buffer.write(sys.stdin.buffer.read())", Warm),
    ("for line in sys.stdin: print(int(line))", Warm),
    ("source = open(0)\nprint(source.read())", Warm),
    ("print(open('/dev/stdin').read())", Warm),
    ("os.write(1, os.read(0, os.fstat(0).st_size))", Warm),
    ("import io\nread = io.BytesIO(os.read(0, 9)).readline\nprint(int(read()))", Warm),
    ("import fileinput\nprint(*fileinput.input())", Cold("AC")),
    ("import mmap\nprint(int(mmap.mmap(0, 0, prot=mmap.PROT_READ).readline()))", Warm),
    ("input()\nsys.stdin.seek(0)\nprint(input())", Warm),
    ("words = (int(word) for word in sys.stdin)\nprint(next(words))", Warm),
    ("def words():\n yield from sys.stdin\nsource = words()\nprint(next(source))", Warm),
    ("with open('/dev/stdout', 'w') as out: out.write(input())", Warm),
    ("print(4)\nsys.stdout.close()", Warm),
    ("input()\ninput()", Cold("RE")),
    ("print(5)", Cold("WA")),
    ("print('안녕', __name__, sorted(globals()), {'a', 'b', 'c'})", Cold("WA")),
];

const ENDING: &[(&str, Fate)] = &[
    ("print(4)\nexit()", Warm),
    ("print(4)\nraise SystemExit(False)", Warm),
    ("print(4, flush=True)\nos._exit(0)", Warm),
    ("print(4)\nos._exit(0)", Cold("WA")),
    ("print(4)\nsys.exit(3)", Cold("RE")),
    ("print(4)\nsys.exit('done')", Cold("RE")),
    ("print(4)\nsys.exit(0.0)", Cold("RE")),
    ("print(4)\nsys.exit(256)", Cold("AC")),
    ("print(4)\ndef f(): raise KeyError(3)\nf()", Cold("RE")),
    ("print(4, flush=True)\nos.abort()", Cold("RE")),
    ("print(4)\nos.close(1)", Cold("RE")),
    ("import atexit\natexit.register(print, 4)", Warm),
    ("import atexit\nprint(4)\natexit.register(print, 'bye')", Cold("WA")),
    ("import atexit\nprint(4)\natexit.register(os._exit, 3)", Cold("RE")),
    (
        "import threading, time\nthreading.Thread(target=lambda: (time.sleep(.05), print(4))).start()",
        Warm,
    ),
    ("import threading\nprint(4)\nthreading.Timer(.05, print, [5]).start()", Cold("WA")),
    (
        "import threading, time\nprint(4)\nthreading.Thread(target=time.sleep, args=[9], daemon=True).start()",
        Cold("AC"),
    ),
    // What only freeing the program's objects would print.
    ("out = open(1, 'w', closefd=False)\nout.write('4')", Cold("AC")),
    ("print(4)\nout = open(1, 'w', closefd=False)\nout.write('5')", Cold("WA")),
    ("print(4)\nclass A:\n def __del__(self): print(5)\na = A()", Cold("WA")),
    ("print(4)\nclass A:\n __slots__ = ()\n def __del__(self): print(5)\na = A()", Cold("WA")),
    ("print(4)\ndef g():\n try: yield\n finally: print(5)\nh = g()\nnext(h)", Cold("WA")),
    ("import weakref\nprint(4)\na = set()\nb = weakref.ref(a, id)", Cold("AC")),
    ("import ctypes\nprint(4)\nctypes.CDLL(None).puts(b'5')", Cold("WA")),
    ("import io\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\nprint(4)", Cold("AC")),
];

const LIMITS_AND_STATE: &[(&str, Fate)] = &[
    ("def f(n): return f(n - 1) if n else 4\nprint(f(980))", Warm),
    ("def f(n): return f(n - 1) if n else 4\nprint(f(998))", Warm),
    ("def f(n): return f(n - 1) if n else 4\nprint(f(999))", Cold("RE")),
    ("sys.setrecursionlimit(50)\ndef f(n): return f(n - 1) if n else 4\nprint(f(48))", Warm),
    ("sys.setrecursionlimit(2**31 - 1)\nprint(sys.getrecursionlimit() // 2**29 + 1)", Warm),
    ("class A: pass\nprint(len({A(), A(), A(), A()}))", Cold("AC")),
    ("class A:\n def __hash__(self): return 4\nprint(hash(A()))", Warm),
    ("class A: x = 4\nimport copy\nprint(copy.deepcopy(A()).x)", Warm),
    ("print(*sorted([4], key=id))", Cold("AC")),
    ("import collections\nprint(collections.namedtuple('P', 'x')(4).x)", Warm),
    ("import inspect\nprint(len(inspect.stack()) + 3)", Cold("AC")),
    ("sys.setrecursionlimit(10**6)\ndef f(n): return f(n - 1) if n else 4\nprint(f(10**5))", Warm),
    ("print(4)\nheld = b'x' * (150 << 20)", Cold("AC")),
    ("held = b'x' * (200 << 20)", Cold("MLE")),
    ("import builtins\nprint(4)\nbuiltins.input = os.pread = None\nos.environ.clear()", Warm),
    (
        "assert sys.argv == [__file__] and sys.path[0] == os.path.dirname(__file__)\n\
      assert sys.modules['__main__'].__dict__ is globals() and __doc__ is None\n\
      assert os.getpgrp() == os.getpid() and os.listdir() == []\nprint(4)",
        Warm,
    ),
    ("os.system('echo 4')", Warm),
    ("if os.fork(): os.wait()\nelse: print(4)", Cold("AC")),
];

/// Each is followed by a case that would notice what it left.
const LEAVING_THINGS: &[(&str, Fate)] = &[
    ("open('left', 'w').close()\nprint(4)", Cold("AC")),
    ("open('/tmp/left', 'w').close()\nprint(4)", Cold("AC")),
    ("os.chmod('.', 0o500)\nprint(4)", Cold("AC")),
    ("os.system('sleep 30 &')\nprint(4)", Cold("AC")),
    ("print(4)\nif 'resource' in sys.modules: os.kill(os.getppid(), 9)", Cold("AC")),
    ("print(4, flush=True)\nos.fstat(3)", Cold("RE")),
];

fn compare(host: Host, before: &str, programs: &[(&str, Fate)]) {
    let project = project(host);
    for (number, (text, _)) in programs.iter().enumerate() {
        project.file(
            format!("class/s{number}.py"),
            format!("{before}{PLAIN_BUT_FOR_THE_FOURTH}{text}\n"),
        );
    }
    let (warm, cold) = (grade(&project, &[]), grade(&project, &["--cold", "--only", "4"]));
    for (number, (text, fate)) in programs.iter().enumerate() {
        let student = format!("s{number}");
        assert_fate(
            &format!("{host:?} {text}"),
            *fate,
            cases(&warm, &student),
            &cases(&cold, &student)[0],
        );
    }
    assert_eq!(std::fs::read_dir(project.path("../tmp")).unwrap().count(), 0);
}

/// An ordinary user may be unable to reach the interpreter that comes first on `PATH`.
fn hosts() -> impl Iterator<Item = Host> {
    let all = if has("python3") { Host::all() } else { &[] };
    all.iter().copied().filter(|host| !host.unprivileged)
}

#[test]
fn every_way_to_read_and_write_gives_what_it_gives_cold() {
    hosts().take(2).for_each(|host| compare(host, "", READING_AND_WRITING));
}

#[test]
fn every_way_to_end_gives_what_it_gives_cold() {
    hosts().take(1).for_each(|host| compare(host, "", ENDING));
}

#[test]
fn depth_memory_and_state_are_as_they_are_cold() {
    hosts().take(1).for_each(|host| compare(host, "", LIMITS_AND_STATE));
}

#[test]
fn nothing_is_left_for_the_next_case() {
    let notices = "import os\nassert os.listdir() == [] and os.stat('.').st_mode & 0o200\n\
                   assert not os.path.exists('/tmp/left')\n";
    hosts().for_each(|host| compare(host, notices, LEAVING_THINGS));
}

#[test]
fn a_warm_case_reaches_no_answer_no_other_input_and_no_network() {
    for host in hosts() {
        let project = project(host);
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, answer) = (listener.local_addr().unwrap().port(), project.path("cases/1.out"));
        let program = format!(
            "import os, socket
number = input()
def works(attempt):
    try:
        return attempt()
    except OSError:
        return False
def other_input(fd):
    path = f'/proc/{{os.getppid()}}/fd/{{fd}}'
    return os.path.isfile(path) and open(path).read().strip() != number
attempts = [lambda: open({answer:?}), lambda: socket.socket().connect(('127.0.0.1', {port})) is None]
attempts += [lambda: open(__file__, 'a'), lambda: os.write(0, b'1')]
attempts += [lambda fd=fd: other_input(fd) for fd in range(9)]
print(number, *[index for index, attempt in enumerate(attempts) if works(attempt)])"
        );
        project.file("class/kim.py", program);
        let confined = grade(&project, &[]);
        assert_eq!(starts(cases(&confined, "kim")), "cwwwww", "{confined}");
        let control = grade(&project, &["--no-sandbox", "--only", "1"]);
        assert_eq!(cases(&control, "kim")[0]["detail"]["output"]["start"], "1 0 1 2\n");
    }
}

#[test]
fn recursion_fails_at_the_same_depth_wherever_it_starts() {
    let Some(host) = hosts().next() else { return };
    let project = project(host);
    project.file(
        "class/kim.py",
        "import atexit, threading
def room():
    try: return room() + 1
    except RecursionError: return 0
def show(): print(room())
show()
atexit.register(show)
threading.Thread(target=show).start()",
    );
    let (warm, cold) = (grade(&project, &[]), grade(&project, &["--cold", "--only", "6"]));
    assert_eq!(starts(cases(&warm, "kim")), "cwwwww");
    assert_eq!(cases(&warm, "kim")[5]["detail"], cases(&cold, "kim")[0]["detail"]);
}

#[test]
fn a_fork_can_neither_change_nor_read_its_parent() {
    for host in hosts().take(2) {
        let project = project(host);
        project.file(
            "class/kim.py",
            "import os, resource
parent, reached = os.getppid(), []
for index, attempt in enumerate([
    lambda: resource.prlimit(parent, resource.RLIMIT_CORE, (0, 0)),
    lambda: os.sched_setaffinity(parent, os.sched_getaffinity(0)),
    lambda: open(f'/proc/{parent}/stat').close(),
    lambda: open(f'/proc/{parent}/task/{parent}/io').close(),
]):
    try: attempt()
    except OSError: continue
    reached.append(index)
print(input(), *reached)",
        );
        let run = grade(&project, &[]);
        assert_eq!(starts(cases(&run, "kim")), "cwwwww", "{run}");
        assert_eq!(run.submission()["score"], 100.0, "{run}");
    }
}
