//! A folder of inputs, and timing commands in it against each other.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use casegrader::base::units::{Bytes, show_time};
use tempfile::TempDir;

/// Each row is repeated for about this long, within these bounds on the number of rounds.
const BUDGET: Duration = Duration::from_secs(3);
const ROUNDS: std::ops::RangeInclusive<usize> = 3..=101;
/// A row that has taken this long gets no further round.
const LONG_ROW: Duration = Duration::from_secs(45);
/// A comparison that is only for interest is not repeated if it takes longer than this.
const SLOW_PEER: Duration = Duration::from_secs(3);

pub struct Lab {
    folder: TempDir,
    pub jobs: usize,
}

/// A command, and what it must print to show that its verdicts were right.
pub struct Runner {
    name: String,
    argv: Vec<String>,
    prints: String,
    before: Option<String>,
    /// Its time counts this many times.
    scale: u32,
}

/// What the grader's time must be, as a multiple of the first baseline's.
#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    TimesFaster(f64),
    None,
}

impl Runner {
    /// `words` are split at spaces.
    pub fn program(name: &str, words: &str, prints: impl ToString) -> Self {
        let argv = words.split(' ').map(String::from).collect();
        Self { name: name.into(), argv, prints: prints.to_string(), before: None, scale: 1 }
    }

    pub fn grader(args: &str, prints: impl ToString) -> Self {
        let mut runner = Self::program("grader", args, prints);
        runner.argv.insert(0, grader());
        runner
    }

    /// A script that prints `done` at its end unless something in it failed.
    pub fn script(name: &str, script: &str) -> Self {
        let argv = vec!["sh".into(), "-c".into(), format!("{{ {script}\n}} && echo done")];
        Self { name: name.into(), argv, prints: "done".into(), before: None, scale: 1 }
    }

    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Stands for running it this many times.
    pub fn times(self, scale: usize) -> Self {
        Self { name: format!("{} x {scale}", self.name), scale: scale as u32, ..self }
    }

    /// Starts it through a wrapper that execs it.
    pub fn through(mut self, wrapper: &str) -> Self {
        self.argv.splice(..0, wrapper.split(' ').map(String::from));
        self
    }

    /// Runs an untimed script before each run.
    pub fn after(self, script: &str) -> Self {
        Self { before: Some(script.into()), ..self }
    }
}

impl Lab {
    pub fn new() -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("a temporary folder");
        Self { folder, jobs: std::thread::available_parallelism().map_or(1, Into::into) }
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().expect("a folder")).expect("a new folder");
        fs::write(path, content).expect("a new file");
    }

    /// Runs a script that sets something up, and gives what it prints.
    pub fn shell(&self, script: &str) -> String {
        let output = self.command("sh").args(["-c", script]).output().expect("a shell");
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Compiles a C program of the repository into `./NAME`.
    pub fn compile(&self, source: &str, flags: &str, name: &str) {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
        self.shell(&format!("cc -O2 -w -pthread {flags} '{}' -o {name}", source.display()));
    }

    /// `count` cases for `sum`, in `folder`.
    pub fn sums(&self, folder: &str, count: usize) {
        for case in 1..=count {
            let (a, b) = (case * 7919 % 1_000_003, case * 104_729 % 999_983);
            self.write(&format!("{folder}/{case}.in"), format!("{a} {b}\n"));
            self.write(&format!("{folder}/{case}.out"), format!("{}\n", a + b));
        }
    }

    /// `xargs` and `diff`: runs `program` on each case of `folder`, and fails if any differs.
    pub fn shell_loop(&self, folder: &str, program: &str) -> String {
        format!(
            "ls {folder}/*.in | xargs -P{} -I@ sh -c '{program} < $0 | diff -q - ${{0%.in}}.out' @",
            self.jobs
        )
    }

    /// Times the runners in turn, round after round, and prints a row of their medians.
    pub fn compare(&self, work: &str, grader: &Runner, baselines: &[Runner], target: Target) {
        let peak = self.peak_memory(grader);
        self.shell("sync");
        let runners: Vec<_> = [grader].into_iter().chain(baselines).collect();
        let mut times: Vec<Vec<Duration>> = vec![Vec::new(); runners.len()];
        let spent = |times: &[Vec<Duration>]| times.iter().take(2).flatten().sum::<Duration>();
        while times[0].len() < *ROUNDS.start() && spent(&times) < LONG_ROW
            || times[0].len() < *ROUNDS.end() && spent(&times) < BUDGET
        {
            for (place, runner) in runners.iter().enumerate() {
                if place < 2 || times[place].first().is_none_or(|&time| time < SLOW_PEER) {
                    times[place].push(self.time(runner));
                }
            }
        }
        times.iter_mut().for_each(|times| times.sort());
        let medians: Vec<_> = times.iter().map(|times| times[times.len() / 2]).collect();
        let ratio = |place: usize| medians[0].div_duration_f64(medians[place]);
        let against = baselines.iter().zip(1..).map(|(baseline, place)| {
            let ratio = match ratio(place) {
                ratio if ratio < 0.67 => format!("{:.1}x faster than", 1.0 / ratio),
                ratio => format!("{ratio:.2}x"),
            };
            format!("{ratio} {} ({})", baseline.name, show_time(medians[place]))
        });
        let judge = |met: bool| if met { "met" } else { "MISSED" };
        let target = match target {
            Target::AtMost(most) => format!("at most {most}x: {}", judge(ratio(1) <= most)),
            Target::TimesFaster(least) => {
                format!("{least}x faster: {}", judge(1.0 / ratio(1) >= least))
            }
            Target::None => String::new(),
        };
        let against = against.collect::<Vec<_>>().join("; ");
        println!("| {work} | {} | {peak} | {against} | {target} |", show_time(medians[0]));
    }

    pub fn time(&self, runner: &Runner) -> Duration {
        let (mut child, started) = self.start(runner);
        child.wait().expect("an exit");
        let time = started.elapsed() * runner.scale;
        self.check(runner);
        time
    }

    /// What the last runner printed.
    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.path("log")).expect("a log")).into_owned()
    }

    /// The grader's own peak, from a run of its own that also warms the caches. The kernel's
    /// figure after the exit would include compilers and programs.
    fn peak_memory(&self, runner: &Runner) -> Bytes {
        let (mut child, _) = self.start(runner);
        let mut peak = 0;
        while child.try_wait().expect("a status").is_none() {
            let status =
                fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let figure = status.lines().find_map(|line| {
                line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok()
            });
            peak = figure.unwrap_or(peak);
            std::thread::sleep(Duration::from_micros(300));
        }
        self.check(runner);
        Bytes::kib(peak)
    }

    fn start(&self, runner: &Runner) -> (Child, Instant) {
        runner.before.as_deref().map(|script| self.shell(script));
        // Truncating the last log would make some file systems flush the next one on closing.
        let _ = fs::remove_file(self.path("log"));
        let log = File::create(self.path("log")).expect("a log");
        let mut command = self.command(&runner.argv[0]);
        command.args(&runner.argv[1..]).stdout(log.try_clone().expect("a log")).stderr(log);
        let started = Instant::now();
        (command.spawn().expect("a process"), started)
    }

    fn check(&self, runner: &Runner) {
        let printed = self.printed();
        assert!(
            printed.contains(&runner.prints),
            "{:?} did not print {:?}:\n{printed}",
            runner.argv,
            runner.prints
        );
    }

    /// Cargo's library path would slow down every dynamic program that the baselines start.
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.folder.path())
            .env("XDG_CACHE_HOME", self.path("cache"))
            .stdin(Stdio::null());
        command.env("GRADER", grader()).env_remove("LD_LIBRARY_PATH").env_remove("GITHUB_ACTIONS");
        command
    }
}

/// `GRADER_BENCH_BINARY` may give the full path of another build.
fn grader() -> String {
    std::env::var("GRADER_BENCH_BINARY").unwrap_or_else(|_| env!("CARGO_BIN_EXE_grader").into())
}

/// Whether an optional tool is installed. Says so if it is not.
pub fn installed(tool: &str) -> bool {
    which::which(tool)
        .inspect_err(|_| eprintln!("{tool} is not installed, so it is left out"))
        .is_ok()
}
