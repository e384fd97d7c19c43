//! Streaming comparison of an output with an answer.
//!
//! One pass over both, in constant memory, gives the verdict, an excerpt around the first
//! difference and the near miss. The result does not depend on how the bytes are split into reads.
//! Only masks, `order = "any"` and the `json` and `contains` modes hold both sides in memory.

mod contains;
mod excerpt;
mod hunks;
mod json;
mod mask;
mod near_miss;
mod number;
mod order;
mod rules;
mod scan;
mod stream;
mod token;
mod walk;
mod whole;

use std::io::{self, Read};

use serde::{Deserialize, Serialize};

pub use excerpt::{Excerpt, Line};
pub use hunks::{Block, Hunk, Hunks, common_items};
pub use mask::{Mask, compile_pattern};
pub use near_miss::{Form, NearMiss, Numbers};
pub use rules::{Mode, Rules, Tolerance};
pub use scan::is_space;
use stream::SideReader;
use walk::ComparisonWalk;
pub use whole::read_whole;

use crate::base::units::Bytes;

/// The longest answer or output under a mask, or in the `json` or `contains` mode.
pub const MAX_WHOLE: Bytes = Bytes::mib(16);

/// How much a stream keeps behind its cursor, and has ready ahead of it.
const WINDOW: usize = 4 << 10;

/// The buffer of each stream: a few pipefuls, yet small enough to stay in the CPU's cache.
const CAPACITY: usize = 128 << 10;

/// How an output differs from the answer. A few KiB at most.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mismatch {
    pub answer: Excerpt,
    pub output: Excerpt,
    pub near_miss: Option<NearMiss>,
    /// Only in the modes that do not compare the texts from start to end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// The answer's excerpt is at a line that the output lacks from its own excerpt on.
    MissingLine,
    /// The output is not JSON.
    NotJson { line: u64, cause: String },
    /// The excerpts are of the canonical forms. The path is empty for a whole value.
    JsonValue { path: String },
}

/// The buffers for comparing. Keep one for each worker.
pub struct Comparer {
    buffers: [Vec<u8>; 2],
    window: usize,
}

impl Default for Comparer {
    fn default() -> Self {
        Self::new()
    }
}

impl Comparer {
    pub fn new() -> Self {
        Self::with_sizes(WINDOW, CAPACITY)
    }

    fn with_sizes(window: usize, capacity: usize) -> Self {
        Self { buffers: [vec![0; capacity], vec![0; capacity]], window }
    }

    /// `None` if the output is right. After a mismatch, some of either side may be left unread.
    pub fn compare(
        &mut self,
        rules: &Rules,
        answer: &mut dyn Read,
        output: &mut dyn Read,
    ) -> io::Result<Option<Mismatch>> {
        if rules.holds_whole() {
            return self.compare_whole(rules, answer, output);
        }
        let [answer_buffer, output_buffer] = &mut self.buffers;
        let mut answer = SideReader::new(answer, answer_buffer, self.window);
        let mut output = SideReader::new(output, output_buffer, self.window);
        if !rules.is_exact() {
            let (saved, printed) = (answer.saved()?, output.saved()?);
            answer.decode(saved);
            // An output that copies the answer byte for byte is right under any rules.
            if printed == saved || printed.bom && !rules.kattis {
                output.decode(printed);
            }
        }
        ComparisonWalk::new(rules, answer, output).run()
    }
}

#[cfg(test)]
pub(crate) mod tests;
#[cfg(test)]
mod whole_tests;
