//! Keeping the launcher's resident size below that of the smallest program.
//!
//! The kernel starts a child's peak memory at its spawner's, so whatever the launcher has resident
//! is the least that any run can report. Most of that is this executable's code: touching one
//! byte of it maps every cached page around it, up to megabytes, as far as the mapping reaches.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::Write;
use std::ops::Range;

/// The most that one touch may map. Halving it adds most of a millisecond to every start-up.
const PIECE: usize = 64 << 10;

pub struct Footprint {
    /// Resets the launcher's peak.
    reset: Option<File>,
    segments: Vec<Range<usize>>,
}

impl Footprint {
    /// Cuts the code's mappings into small pieces, as this process's children will have them too.
    pub(super) fn new() -> Self {
        let (segments, piece) = (read_only_segments(), PIECE.max(rustix::param::page_size()));
        for segment in &segments {
            // A flag that differs from its neighbours' makes a piece a mapping of its own.
            for start in segment.clone().step_by(2 * piece) {
                advise(start..segment.end.min(start + piece), libc::MADV_DONTDUMP);
            }
        }
        Self { reset: None, segments }
    }

    /// Ties it to the calling launcher, while that may still open its own files in `/proc`.
    pub(super) fn claim(&mut self) {
        self.reset = File::options().write(true).open("/proc/self/clear_refs").ok();
    }

    /// Unmaps the code that has been touched, and forgets the peak so far.
    pub fn shed(&self) {
        self.segments.iter().for_each(|segment| advise(segment.clone(), libc::MADV_DONTNEED));
        // If this fails, small programs only report a few megabytes too many.
        let _ = self.reset.as_ref().map(|mut file| file.write_all(b"5"));
    }
}

fn advise(range: Range<usize>, advice: c_int) {
    // SAFETY: the range is a read-only mapping of a file, so dropped pages come back unchanged.
    unsafe { libc::madvise(range.start as *mut c_void, range.len(), advice) };
}

/// The code and constants of this executable and its libraries, in whole pages.
fn read_only_segments() -> Vec<Range<usize>> {
    extern "C" fn collect(object: *mut libc::dl_phdr_info, _: usize, found: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid description, and the pointer to our own vector.
        let (object, found) = unsafe { (&*object, &mut *found.cast::<Vec<Range<usize>>>()) };
        // SAFETY: `dlpi_phdr` points to `dlpi_phnum` headers.
        let headers =
            unsafe { std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
        let page = rustix::param::page_size();
        for header in headers {
            if header.p_type == libc::PT_LOAD && header.p_flags & libc::PF_W == 0 {
                let start = object.dlpi_addr as usize + header.p_vaddr as usize;
                let end = start + header.p_memsz as usize;
                found.push(start.next_multiple_of(page)..end / page * page);
            }
        }
        0
    }
    let mut found: Vec<Range<usize>> = Vec::new();
    // SAFETY: the callback uses the pointer only as the vector that it points to.
    unsafe { libc::dl_iterate_phdr(Some(collect), (&raw mut found).cast()) };
    found.retain(|segment| !segment.is_empty());
    found
}
