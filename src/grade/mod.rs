//! Grading a class: from a download to results, and what a person should look at in them.
//!
//! Submissions are only ever read. Whatever keeps one student from being graded leaves that
//! student without a score, never with a zero, and leaves the others alone.

mod adjustments;
mod assignment;
mod claim;
mod download;
mod filetype;
mod grading;
mod ids;
mod intake;
mod late;
mod layout;
mod lms;
mod marks;
mod out;
mod roster;
mod settle;
mod sheet;
mod stage;
mod student;
mod survey;
mod walk;

pub use self::adjustments::Adjustments;
pub use self::assignment::describe_assignment;
pub use self::claim::{Claims, Share};
pub use self::download::Download;
pub use self::filetype::is_wrapped;
pub use self::grading::Grading;
pub use self::intake::{Class, open_upload};
pub use self::layout::IdPattern;
pub use self::lms::ImportObstacle;
pub use self::marks::Marks;
pub use self::out::OutFolder;
pub use self::roster::{Filled, Roster};
pub use self::settle::{Settled, Sheets};
pub use self::survey::NoProgram;
pub use self::survey::check_entries;
