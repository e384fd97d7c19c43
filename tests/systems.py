"""What must hold on Windows, macOS and Linux alike, with no sandbox and no shell.

    python tests/systems.py GRADER [unittest's arguments]

It needs Python, GCC and Node.js. The tests in cli/ need Linux.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
import zipfile
from pathlib import Path

GRADER = os.path.abspath(sys.argv.pop(1))
EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
IS_WINDOWS = os.name == "nt"
# The GCC that can be installed under Wine is too old for the usual standards.
OLD_STANDARDS = """
[language.c]
flags = "-O2 -std=gnu11"
[language.cpp]
flags = "-O2 -std=gnu++14"
"""
# Starting a program under Wine on a busy machine may take seconds.
PATIENT = ("--no-sandbox", "--time-limit", "20s")

TRIAL = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int deep(int left) {
    volatile char frame[1000];
    frame[0] = 0;
    return left ? deep(left - 1) + frame[0] : 0;
}
int main(void) {
    char order[16];
    scanf("%15s", order);
    if (!strcmp(order, "exit")) return 3;
    if (!strcmp(order, "null")) *(volatile int *)0 = 1;
    if (!strcmp(order, "deep")) deep(30000);
    if (!strcmp(order, "wrong")) puts("no");
    while (!strcmp(order, "flood")) fwrite(calloc(1, 4096), 1, 4096, stdout);
    if (!strcmp(order, "touch")) {
        volatile char *memory = malloc(200 << 20);
        for (int at = 0;; at = (at + 4096) % (200 << 20)) memory[at] = 1;
    }
    for (volatile int spins = !strcmp(order, "spin"); spins;) {}
    puts("ok");
}
"""
DOUBLE = "print(2 * int(input()))"


class Systems(unittest.TestCase):
    def setUp(self):
        top = Path(tempfile.mkdtemp(prefix="grader 과제 "))
        self.addCleanup(shutil.rmtree, top, ignore_errors=True)
        self.folder = top / "work"
        self.folder.mkdir()
        self.env = {**os.environ, "XDG_CACHE_HOME": str(top / "cache"), "CI": "", "GITHUB_ACTIONS": ""}
        self.env.pop("GITHUB_STEP_SUMMARY", None)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())

    def case(self, name, given, answer):
        self.write(f"cases/{name}.in", given)
        self.write(f"cases/{name}.out", answer)

    def configure(self, text=""):
        with open(self.folder / "grader.toml", "a", encoding="utf-8") as config:
            config.write(text + OLD_STANDARDS)

    def start(self, *args, **options):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        started = subprocess.Popen([GRADER, *args], cwd=self.folder, env=self.env, **streams, **options)
        self.addCleanup(started.stdout.close)
        self.addCleanup(started.kill)
        return started

    def grader(self, *args, exits=0):
        started = self.start(*args)
        self.said = started.communicate(timeout=600)[0].decode(errors="replace")
        self.assertEqual(started.returncode, exits, self.said)
        self.assertNotIn("\\\\?\\", self.said)
        return self.said

    def judge(self, expected, *args):
        """Runs `grader run`, checks its verdicts, and gives its cases."""
        exits = 0 if set(expected.split()) == {"AC"} else 1
        self.grader("run", "--json", "../results.json", *args, exits=exits)
        results = json.loads((self.folder / "../results.json").read_bytes())
        cases = results["submissions"][0]["cases"]
        self.assertEqual(" ".join(case["verdict"] for case in cases), expected, self.said)
        return cases

    def scores(self):
        lines = (self.folder / "grades/gradebook.csv").read_text(encoding="utf-8-sig").splitlines()
        titles, *rows = [line.split(",") for line in lines]
        return {row[0]: row[titles.index("score")] for row in rows}

    def eventually(self, happened):
        deadline = time.monotonic() + 60
        while not happened():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)

    def test_the_example_class(self):
        self.grader("init")
        self.configure()
        self.assertIn("60 of 60 cases passed", self.grader("run"))
        self.grader("check", "--strict")
        self.grader("grade", str(EXAMPLES / "class"), *PATIENT)
        expected = {
            "apple-stays": "60.06",
            "copy-of-correct": "100",
            "correct": "100",
            "crashes-without-apples": "75.38",
            "does-not-compile": "0",
            "prints-a-prompt": "0",
            "tail-moves-first": "65.5",
            "tail-moves-first-in-c": "65.5",
            "two-files": "100",
        }
        self.assertEqual(self.scores(), expected)
        self.assertIn(b"<html", (self.folder / "grades/report.html").read_bytes())

    def test_the_example_course_and_its_kit(self):
        shutil.copytree(EXAMPLES / "course", self.folder, dirs_exist_ok=True)
        self.configure()
        self.grader("grade", "class", "--problem", "median", "--problem", "spell", *PATIENT)
        self.assertRegex(self.said, r"all-right +70 / 70 +40 +30")
        self.assertRegex(self.said, r"three-mistakes +35 / 70 +20 +15")
        self.grader("kit", "--out", "kit.zip")
        with zipfile.ZipFile(self.folder / "kit.zip") as kit:
            self.assertIn(b"--no-sandbox", kit.read("README.txt"))
            self.assertNotIn(b"\\", kit.read("grader.toml"))
            kit.extractall(self.folder / "../kit")
        self.folder = self.folder.parent / "kit"
        self.grader("run", "--problem", "spell", str(EXAMPLES / "course/solutions/spell.py"), *PATIENT)

    @unittest.skipIf(sys.platform == "linux", "Linux has both")
    def test_what_needs_linux_is_refused_by_name(self):
        self.case("1", "2\n", "4\n")
        self.write("double.py", DOUBLE)
        self.assertIn("--no-sandbox", self.grader("run", "double.py", exits=2))
        self.configure('compare.prompts = "ignore"')
        self.assertIn("needs Linux", self.grader("run", "double.py", *PATIENT, exits=2))
        self.assertIn("works: ", self.grader("doctor"))

    def test_verdicts_and_limits(self):
        for number, order in enumerate("nothing wrong exit null deep flood touch spin".split()):
            self.case(number, order, "ok\n")
        self.write("trial.c", TRIAL)
        self.configure('limits.memory = "100MiB"\nlimits.output = "1MiB"')
        self.judge("AC WA RE RE AC OLE MLE", "trial.c", "--only", "[0-6]", *PATIENT)
        self.assertIn("access violation (0xC0000005)" if IS_WINDOWS else "SIGSEGV", self.said)
        self.judge("TLE", "trial.c", "--only", "7", "--no-sandbox", "--time-limit", "200ms")

    def test_languages(self):
        self.case("1", "2\n", "4\n")
        self.configure()
        self.write("a.cpp", "#include <iostream>\nint main() { int n; std::cin >> n; std::cout << 2 * n; }")
        self.write("a.js", "console.log(2 * require('fs').readFileSync(0, 'utf8'))")
        self.write("숙제/main.py", "from parts.twice import twice\nprint(twice(int(input())))")
        self.write("숙제/parts/twice.py", "def twice(n): return 2 * n")
        for program in ["a.cpp", "a.js", "숙제"]:
            self.judge("AC", program, *PATIENT)

    def test_a_regression_suite(self):
        tool = """import sys
sys.stdout.reconfigure(encoding="utf-8")
if sys.argv[1] == "copy":
    open("copy.txt", "w").write(open("sub/notes.txt").read())
print(*sys.argv[1:], sep="|")
sys.exit(-1 if sys.argv[1] == "fail" else 0)
"""
        self.write("tool.py", tool)
        self.configure(f"command = ['{sys.executable}', 'tool.py']")
        deep = "/".join(["a long name for a folder"] * 12)
        for name, args, answer in [
            (f"{deep}/quotes", r"""'a b' 'say "hi"' 'end\' '' '*' 한글""", 'a b|say "hi"|end\\||*|한글\n'),
            ("files", "copy", "copy\n"),
            ("그룹/fails", "fail", "fail\n"),
        ]:
            # This prefix lets Python write a long path.
            top, self.folder = self.folder, Path(f"\\\\?\\{self.folder}" if IS_WINDOWS else self.folder)
            self.write(f"cases/{name}.args", args)
            self.write(f"cases/{name}.out", answer)
            self.folder = top
        self.write("cases/files.files/sub/notes.txt", "to do\n")
        self.write("cases/files.outfiles/copy.txt", "to do\n")
        self.write("cases/그룹/fails.status", "255")
        cases = self.judge("AC AC AC", *PATIENT)
        self.assertEqual([case["name"] for case in cases], [f"{deep}/quotes", "files", "그룹/fails"])

        shutil.copy(self.folder / "../results.json", self.folder / "../baseline.json")
        self.write("tool.py", tool.replace("-1", "4"))
        self.judge("AC AC RE", "--baseline", "../baseline.json", *PATIENT)
        self.assertIn("newly failing", self.said)
        self.grader("run", "--update", *PATIENT)
        self.judge("AC AC AC", *PATIENT)

    @unittest.skipUnless(IS_WINDOWS, "only Windows has these")
    def test_extensions_exit_codes_open_files_and_device_names(self):
        self.case("1", "2\n", "4\n")
        self.write("bin/four.cmd", "@echo 4\r\n")
        self.judge("AC", *PATIENT, "--", r"bin\four")
        self.judge("RE", *PATIENT, "--", sys.executable, "-c", "print(4); exit(256)")
        self.assertIn("exit code 256", self.said)
        self.grader("run", "--json", "open.json", *PATIENT, "--", r"bin\four")
        with open(self.folder / "open.json"):
            said = self.grader("run", "--json", "open.json", *PATIENT, "--", r"bin\four", exits=2)
        self.assertIn("Excel", said)

        (self.folder / "class").mkdir()
        for student, other in [("plain", "notes.txt"), ("device", "con.py"), ("stream", "a:b.py")]:
            with zipfile.ZipFile(self.folder / f"class/{student}.zip", "w") as upload:
                upload.writestr("hw/main.py", DOUBLE)
                upload.writestr(f"hw/{other}", "")
        self.assertIn("on Windows", self.grader("grade", "class", *PATIENT, exits=2))
        self.assertEqual(self.scores(), {"plain": "100", "device": "", "stream": ""})

    def test_checkers_and_interactors(self):
        self.case("1", "2\n", "4\n")
        self.case("2", "3\n", "7\n")
        self.write("double.py", DOUBLE)
        self.write(
            "check.py",
            "import sys\n_, output, answer = [int(open(name).read()) for name in sys.argv[1:]]\n"
            "sys.exit(output != answer)",
        )
        self.judge("AC WA", "double.py", "--checker", "check.py", "--protocol", "testlib", *PATIENT)
        self.write(
            "talk.py",
            "import sys\nprint(open(sys.argv[1]).read(), flush=True)\n"
            "sys.exit(42 if int(input()) == int(open(sys.argv[2]).read()) else 43)",
        )
        self.configure("interactor = { program = 'talk.py', protocol = 'kattis' }")
        self.judge("AC WA", "double.py", *PATIENT)

    def test_unit_tests(self):
        self.write("solution/area.py", "def area(side): return side * side")
        self.write("work/area.py", "def area(side): return side * 2")
        self.write(
            "test_area.py",
            "import unittest\nfrom area import area\nclass Area(unittest.TestCase):\n"
            "    def test_2(self): self.assertEqual(area(2), 4)\n"
            "    def test_3(self): self.assertEqual(area(3), 9)",
        )
        self.configure('reference = "solution"\ntests = { framework = "unittest", files = "test_*.py" }')
        self.judge("AC WA", "work", *PATIENT)

    def test_gen_and_stress(self):
        self.write("double.py", DOUBLE)
        self.write("gen.py", "import sys\nprint(int(sys.argv[1]) % 1000 + 1)")
        self.write("valid.py", "import sys\nsys.exit(b'\\r' in sys.stdin.buffer.read())")
        self.write("wrong.py", "print(0)")
        roles = ("--generator", "gen.py", "--reference", "double.py", "--validator", "valid.py")
        self.grader("gen", "--count", "2", "--seed", "1", "--out", "cases", *roles, *PATIENT)
        self.judge("AC AC", "double.py", *PATIENT)
        said = self.grader("stress", "wrong.py", "--shrink-for", "1s", *roles, *PATIENT, exits=1)
        self.assertIn("found a counterexample", said)

    def test_watch_runs_again(self):
        self.case("1", "2\n", "4\n")
        self.write("double.py", "print(0)")
        watcher = self.start("run", "--watch", "double.py", *PATIENT)
        self.assertTrue(any(b"0 of 1" in line for line in watcher.stdout))
        self.write("double.py", DOUBLE)
        self.assertTrue(any(b"1 of 1" in line for line in watcher.stdout))
        watcher.kill()
        watcher.wait()

    def test_what_setup_starts_lives_until_the_end(self):
        self.case("1", "", "alive\n")
        server = "import time\nfor _ in range(1200): open('beats', 'a').write('.'); time.sleep(0.05)"
        self.write(
            "start.py",
            f"import os, subprocess, sys, time\nsubprocess.Popen([sys.executable, '-c', {server!r}])\n"
            "while not os.path.exists('beats'): time.sleep(0.05)",
        )
        self.write(
            "ask.py",
            "import os, time\nsize = os.path.getsize('beats')\n"
            "while os.path.getsize('beats') < size + 3: time.sleep(0.05)\nprint('alive')",
        )
        self.configure(f"setup = {json.dumps([sys.executable, 'start.py'])}")
        self.judge("AC", *PATIENT, "--", sys.executable, "ask.py")
        self.eventually(self.has_stopped_beating)

    def has_stopped_beating(self):
        before = (self.folder / "beats").stat().st_size
        time.sleep(1)
        return (self.folder / "beats").stat().st_size == before < 600

    def test_children_end_with_their_case_and_with_the_grader(self):
        self.case("1", "", "")
        child = "import time\nfor _ in range(1200): open('beats', 'a').write('.'); time.sleep(0.05)"
        self.write(
            "leave.py",
            f"import os, subprocess, sys, time\nsubprocess.Popen([sys.executable, '-c', {child!r}])\n"
            "while not os.path.exists('beats'): time.sleep(0.05)\ntime.sleep(int(sys.argv[1]))",
        )
        beats = self.folder / "beats"
        for seconds, stop in [("0", None), ("60", subprocess.Popen.kill)]:
            grader = self.start("run", *PATIENT, "--", sys.executable, "leave.py", seconds)
            self.eventually(beats.exists)
            if stop:
                stop(grader)
            self.assertEqual(grader.wait() == 0, stop is None)
            self.eventually(self.has_stopped_beating)
            beats.unlink()


if __name__ == "__main__":
    unittest.main(verbosity=2)
