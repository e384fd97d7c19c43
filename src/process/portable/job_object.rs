//! A process tree on Windows: a Job Object, which no child can leave and which ends with the grader.
//!
//! Memory is the working set of the largest process. The job's own figure is of committed memory,
//! which would count an array that is never touched.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::Diagnostics::Debug::*;
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::ProcessStatus::*;
use windows_sys::Win32::System::Threading::*;

use crate::base::units::Bytes;
use crate::doubt::Doubt;
use crate::platform;
use crate::process::{Ending, Limits, Outcome, Usage, signal};

pub const NOT_EXECUTABLE: i32 = windows_sys::Win32::Foundation::ERROR_BAD_EXE_FORMAT as i32;
pub const NOT_EXECUTABLE_ADVICE: &str =
    "Windows reads no #! line; name the interpreter before the script";

/// The user's variables without which programs do not start, or compilers find nothing.
const SYSTEM_VARIABLES: &str = "SystemRoot SystemDrive windir ComSpec PATHEXT ProgramData \
    ProgramFiles ProgramFiles(x86) INCLUDE LIB";
const FOLDER_VARIABLES: &str = "HOME TMPDIR USERPROFILE TEMP TMP APPDATA LOCALAPPDATA";
/// Killing only starts a process's end, and until that its files cannot be removed.
const KILL_TIMEOUT: Duration = Duration::from_secs(5);

#[link(name = "ntdll")]
unsafe extern "system" {
    /// The documented way to resume a child of `Command` searches every thread of the machine.
    fn NtResumeProcess(process: HANDLE) -> i32;
}

/// The arguments of `JobObjectBasicProcessIdList`, with room for the list.
#[repr(C)]
struct ProcessList {
    assigned: u32,
    listed: u32,
    ids: [usize; Limits::TASKS as usize],
}

pub fn set_up() {
    // SAFETY: it sets flags, which programs inherit: a crash or a missing DLL opens no dialog.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
    platform::enable_colour();
}

pub fn command(program: &Path, folder: &Path, _called: Option<&OsStr>) -> Command {
    // Windows would take a relative path from the grader's folder. A bare name is sought on PATH.
    let is_bare = program.components().count() == 1;
    let program = if is_bare { program.to_owned() } else { folder.join(program) };
    let mut command = Command::new(platform::plain(&program));
    command.current_dir(platform::plain(folder));
    command
}

/// What a program gets besides the variables of its command.
pub fn environment(scratch: Option<&Path>) -> Vec<(&'static str, OsString)> {
    let system =
        SYSTEM_VARIABLES.split(' ').filter_map(|name| Some((name, std::env::var_os(name)?)));
    let folders = FOLDER_VARIABLES.split(' ').filter_map(|name| Some((name, scratch?.into())));
    system.chain(folders).collect()
}

/// Dropping it closes the job, which kills all that is in it.
pub struct Tree {
    job: OwnedHandle,
    first: Child,
    memory_limit: Bytes,
}

impl Tree {
    pub fn start(command: &mut Command, limits: &Limits) -> io::Result<Self> {
        // SAFETY: neither attributes nor a name are needed, and the result is a new handle or null.
        let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
        let mut rules = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        rules.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&rules) as u32);
        let (handle, rules) = (job.as_raw_handle(), (&raw const rules).cast());
        // SAFETY: the job is open, and `rules` is the record of this class and size.
        if unsafe { SetInformationJobObject(handle, class, rules, size) } == 0 {
            return Err(io::Error::last_os_error());
        }
        // Suspended, it starts no child before it is in the job. Its own group keeps Ctrl-C from it.
        let mut first =
            command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP).spawn()?;
        let process = first.as_raw_handle();
        // SAFETY: both handles are open.
        if unsafe { AssignProcessToJobObject(handle, process) == 0 || NtResumeProcess(process) < 0 }
        {
            let error = io::Error::last_os_error();
            let _ = first.kill();
            return Err(error);
        }
        Ok(Self { job, first, memory_limit: limits.memory })
    }

    /// Blocks until the first process ends.
    pub fn waiter(&self) -> io::Result<impl FnOnce() + Send + use<>> {
        let process = self.first.as_handle().try_clone_to_owned()?;
        // SAFETY: the closure owns the handle.
        Ok(move || _ = unsafe { WaitForSingleObject(process.as_raw_handle(), INFINITE) })
    }

    pub fn sample(&self) -> Usage {
        let mut memory = peak_memory(&self.first);
        let list: ProcessList = self.query(JobObjectBasicProcessIdList);
        for &id in list.ids.iter().take(list.listed as usize) {
            // SAFETY: the result is a new handle, or null for a process that has ended.
            let process = unsafe {
                HandleOrNull::from_raw_handle(OpenProcess(
                    PROCESS_QUERY_LIMITED_INFORMATION,
                    0,
                    id as _,
                ))
            };
            if let Ok(process) = OwnedHandle::try_from(process) {
                memory = memory.max(peak_memory(&process));
            }
        }
        let totals = self.totals();
        let cpu =
            Duration::from_nanos((totals.TotalUserTime + totals.TotalKernelTime) as u64 * 100);
        Usage { cpu, memory, ..Usage::default() }
    }

    /// Whether the first process, which has ended, exited with 0.
    pub fn has_succeeded(&mut self) -> bool {
        self.first.wait().is_ok_and(|status| status.success())
    }

    pub fn kill(&self) {
        // SAFETY: the job is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
    }

    /// Kills what is left, and says how the first process ended and what the job used.
    pub fn end(&mut self) -> Outcome {
        let (usage, killed) = (self.sample(), Instant::now());
        self.kill();
        while self.totals().ActiveProcesses > 0 && killed.elapsed() < KILL_TIMEOUT {
            std::thread::sleep(Duration::from_millis(1));
        }
        let code = self.first.wait().ok().and_then(|status| status.code());
        let ending = code.map_or(Ending::Cancelled, signal::ending_on_windows);
        // The executable sets its stack's size, which the memory limit promises to be larger.
        let is_short = ending == Ending::Signalled(signal::STACK_OVERFLOW)
            && usage.memory < Bytes(self.memory_limit.0 / 2);
        let doubt = is_short.then(|| Doubt::Shortage("stack".into()));
        Outcome { ending, usage, doubt, ..Outcome::default() }
    }

    fn totals(&self) -> JOBOBJECT_BASIC_ACCOUNTING_INFORMATION {
        self.query(JobObjectBasicAccountingInformation)
    }

    /// `Record` must be the record of integers that goes with the class. It is zero on a failure.
    fn query<Record>(&self, class: JOBOBJECTINFOCLASS) -> Record {
        // SAFETY: any bytes are valid integers, and the call writes no more than the record's size.
        unsafe {
            let mut record: Record = std::mem::zeroed();
            let (job, size) = (self.job.as_raw_handle(), size_of::<Record>() as u32);
            QueryInformationJobObject(job, class, (&raw mut record).cast(), size, null_mut());
            record
        }
    }
}

fn peak_memory(process: &impl AsRawHandle) -> Bytes {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    let size = size_of_val(&counters) as u32;
    // SAFETY: the handle is open, and the call writes no more than the record's size.
    unsafe { K32GetProcessMemoryInfo(process.as_raw_handle(), &mut counters, size) };
    Bytes(counters.PeakWorkingSetSize as u64)
}
