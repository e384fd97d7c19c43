//! Projects in temporary folders, and the real `grader` run inside them.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const GRADER: &str = env!("CARGO_BIN_EXE_grader");

/// A path in the repository.
pub fn shipped(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Says that a test is skipped for want of `what`, or under `CI=true` fails it.
pub fn skip(what: &str) {
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{what} is needed in CI");
    let test = std::thread::current();
    // Not `eprintln!`, whose output the test harness hides.
    let line = format!("skipped {}: needs {what}\n", test.name().unwrap_or("a test"));
    std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).unwrap();
}

/// Whether `tool` is installed. If not, the calling test must return.
pub fn has(tool: &str) -> bool {
    which::which(tool).inspect_err(|_| skip(tool)).is_ok()
}

pub fn has_pytest() -> bool {
    let run = Command::new("python3").args(["-s", "-c", "import pytest"]).output();
    run.ok().filter(|run| run.status.success()).ok_or_else(|| skip("pytest")).is_ok()
}

pub fn has_junit() -> bool {
    let launcher = fs::metadata("/usr/share/java/junit-platform-launcher.jar");
    has("javac") && launcher.inspect_err(|_| skip("junit5")).is_ok()
}

/// A fixture in C, compiled by the compiler that Rust links with, once for each set of flags.
pub fn compiled(fixture: &str, flags: &[&str]) -> PathBuf {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let source = shipped("tests/fixtures").join(fixture);
    let key = blake3::hash(&[fs::read(&source).unwrap(), flags.concat().into_bytes()].concat());
    let built = Path::new(env!("CARGO_TARGET_TMPDIR")).join(&key.to_hex()[..16]);
    let _guard = ONE_AT_A_TIME.lock();
    if !built.exists() {
        let draft = built.with_extension(std::process::id().to_string());
        let mut cc = Command::new("cc");
        cc.args(["-O1", "-w", "-pthread"]).args(flags).arg(&source).arg("-o").arg(&draft);
        assert!(cc.status().unwrap().success(), "cannot compile {fixture}");
        fs::rename(draft, &built).unwrap();
    }
    built
}

/// Waits for something that another process is about to do.
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !happened() {
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// What the grader's own process is denied.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct Host {
    pub no_namespaces: bool,
    pub no_landlock: bool,
    /// Landlock is used as on the oldest kernel that has it.
    pub old_landlock: bool,
    /// Root becomes the user nobody.
    pub unprivileged: bool,
}

impl Host {
    /// Each mechanism that this machine has. `CI=true` adds the oldest Landlock and, for root, each
    /// of these as an ordinary user.
    pub fn all() -> &'static [Host] {
        static ALL: LazyLock<Vec<Host>> = LazyLock::new(|| {
            let landlock = Host { no_namespaces: true, ..Host::default() };
            let mut hosts = vec![Host::default(), landlock];
            if std::env::var("CI").as_deref() == Ok("true") {
                hosts.push(Host { old_landlock: true, ..landlock });
                if rustix::process::geteuid().is_root() {
                    let as_root = hosts.clone().into_iter();
                    hosts.extend(as_root.map(|host| Host { unprivileged: true, ..host }));
                }
            }
            hosts.retain(|&host| {
                let run = Project::on(host).trials(&["nothing"]).run(&["run", "./trial"]);
                let works = run.results.is_some() && run.json()["isolation"] == host.isolation();
                if !works {
                    skip(&format!("{} for {host:?}", host.isolation()));
                }
                works
            });
            hosts
        });
        &ALL
    }

    pub fn isolation(self) -> &'static str {
        if self.no_namespaces { "landlock" } else { "namespaces" }
    }
}

/// A working folder, with a cache and a temporary folder of its own beside it.
pub struct Project {
    root: TempDir,
    host: Host,
}

impl Project {
    pub fn new() -> Self {
        Self::on(Host::default())
    }

    pub fn on(host: Host) -> Self {
        let project = Self { root: tempfile::tempdir().unwrap(), host };
        for folder in ["", "../cache", "../tmp"] {
            fs::create_dir_all(project.path(folder)).unwrap();
        }
        project
    }

    pub fn host(&self) -> Host {
        self.host
    }

    /// A path in the working folder. `../cache` and `../tmp` are the other two.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        match path.strip_prefix("..") {
            Ok(beside) => self.root.path().join(beside),
            Err(_) => self.root.path().join("work").join(path),
        }
    }

    pub fn file(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn executable(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::set_permissions(self.file(path, content).path(path), Permissions::from_mode(0o755))
            .unwrap();
        self
    }

    /// Copies a file or folder into the project. `cp` does it because a file that this process had
    /// open for writing could not be executed while another thread's child still held it.
    pub fn copy(&self, from: impl AsRef<Path>, to: &str) -> &Self {
        fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        assert!(
            Command::new("cp")
                .arg("-R")
                .arg(from.as_ref())
                .arg(self.path(to))
                .status()
                .unwrap()
                .success()
        );
        self
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        String::from_utf8_lossy(&fs::read(self.path(path)).unwrap()).into_owned()
    }

    /// Writes `cases/NAME.in` and `cases/NAME.out`.
    pub fn case(&self, name: &str, input: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) -> &Self {
        self.file(format!("cases/{name}.in"), input).file(format!("cases/{name}.out"), answer)
    }

    /// The shipped Snake cases and their `grader.toml`.
    pub fn snake(&self) -> &Self {
        self.copy(shipped("cases"), "cases").copy(shipped("grader.toml"), "grader.toml")
    }

    /// `./trial`, and the cases 1, 2, 3... which give it these orders and expect `ok`.
    pub fn trials(&self, orders: &[impl AsRef<str>]) -> &Self {
        for (number, order) in (1..).zip(orders) {
            self.case(&number.to_string(), format!("{}\n", order.as_ref()), "ok\n");
        }
        self.copy(compiled("trial.c", &[]), "trial")
    }

    /// The grader with these arguments, ready to start in the working folder.
    pub fn command(&self, args: &[impl AsRef<OsStr>]) -> Command {
        let Host { no_namespaces, no_landlock, old_landlock, unprivileged } = self.host;
        let mut command = Command::new(GRADER);
        if self.host != Host::default() {
            let options = [('n', no_namespaces), ('l', no_landlock), ('u', unprivileged)];
            command = Command::new(compiled("wrap.c", &[]));
            command.arg(
                options.iter().filter(|(_, on)| *on).map(|(letter, _)| letter).collect::<String>(),
            );
            command.arg(GRADER);
        }
        if unprivileged {
            let mut chown = Command::new("chown");
            assert!(
                chown
                    .args(["-hR", "65534:65534"])
                    .arg(self.root.path())
                    .status()
                    .unwrap()
                    .success()
            );
            command.env("HOME", self.root.path());
        }
        if old_landlock {
            command.env("GRADER_LANDLOCK_ABI", "1");
        }
        for name in
            ["CI", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "NO_COLOR", "CLICOLOR_FORCE", "COLUMNS"]
        {
            command.env_remove(name);
        }
        command.env("XDG_CACHE_HOME", self.path("../cache")).env("TMPDIR", self.path("../tmp"));
        command.args(args).current_dir(self.path("")).stdin(Stdio::null());
        command
    }

    /// Runs a subcommand, adding `--json` after its name, so that the results can be examined.
    pub fn run(&self, args: &[&str]) -> Run {
        self.run_with(args, |_| {})
    }

    pub fn run_with(&self, args: &[&str], adjust: impl FnOnce(&mut Command)) -> Run {
        let results = self.path("../results.json");
        let _ = fs::remove_file(&results);
        let mut command = self
            .command(&[&args[..1], &["--json", results.to_str().unwrap()], &args[1..]].concat());
        adjust(&mut command);
        let run = Run::from(command.output().unwrap());
        let results = fs::read(results).ok().map(|json| serde_json::from_slice(&json).unwrap());
        Run { results, host: self.host, ..run }
    }

    /// Runs a script in which `grader` is the grader.
    pub fn shell(&self, script: &str) -> Run {
        let mut shell = Command::new("sh");
        for (name, value) in self.command(&[""]).get_envs() {
            _ = match value {
                Some(value) => shell.env(name, value),
                None => shell.env_remove(name),
            };
        }
        let first = Path::new(GRADER).parent().unwrap().display();
        shell.env("PATH", format!("{first}:{}", std::env::var("PATH").unwrap()));
        shell
            .args(["-c", script])
            .current_dir(self.path(""))
            .stdin(Stdio::null())
            .output()
            .unwrap()
            .into()
    }

    /// Runs the grader with exactly these arguments.
    pub fn grader(&self, args: &[&str]) -> Run {
        Run { host: self.host, ..self.command(args).output().unwrap().into() }
    }
}

/// A finished `grader`.
pub struct Run {
    /// The exit code, or minus the signal that killed it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    pub results: Option<Value>,
    host: Host,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let code = output.status.code().unwrap_or_else(|| -output.status.signal().unwrap());
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Self { code, stdout, stderr, results: None, host: Host::default() }
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "exit {} on {:?}\n{}{}", self.code, self.host, self.stdout, self.stderr)
    }
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> &Value {
        self.results.as_ref().unwrap_or_else(|| panic!("no results file: {self}"))
    }

    #[track_caller]
    pub fn submission(&self) -> &Value {
        &self.json()["submissions"][0]
    }

    /// One field of each case of the first submission.
    #[track_caller]
    pub fn column(&self, field: &str) -> Vec<&Value> {
        self.submission()["cases"].as_array().unwrap().iter().map(|case| &case[field]).collect()
    }

    #[track_caller]
    pub fn numbers(&self, field: &str) -> Vec<f64> {
        self.column(field).iter().map(|value| value.as_f64().unwrap()).collect()
    }

    /// Asserts the cases' verdicts, given in order and separated by spaces.
    #[track_caller]
    pub fn verdicts(&self, expected: &str) -> &Self {
        let found: Vec<_> =
            self.column("verdict").iter().map(|verdict| verdict.as_str().unwrap()).collect();
        assert_eq!(found.join(" "), expected, "{self}");
        self
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    /// Asserts that stdout or stderr holds `text`.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "no {text:?} in {self}");
        self
    }

    #[track_caller]
    pub fn never_says(&self, text: &str) -> &Self {
        assert!(!self.stdout.contains(text) && !self.stderr.contains(text), "{text:?} in {self}");
        self
    }
}
