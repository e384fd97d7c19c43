//! What one student's lateness costs.

use crate::base::date::LocalTime;
use crate::base::units::count;
use crate::problem::LatePolicy;
use crate::problem::scoring::Points;
use crate::results::{Layout, Submission};

pub(super) enum Lateness {
    OnTime,
    /// With the percentage of full marks that it costs, and the words for the student.
    Late(Points, String),
    /// Nothing says when it was handed in, and no flat penalty applies.
    Undated,
}

/// `extension` is the student's own deadline. It waives a penalty that rests on no date.
pub(super) fn lateness(
    policy: &LatePolicy,
    student: &Submission,
    extension: Option<LocalTime>,
    layout: Layout,
) -> Lateness {
    let Some((time, due)) = student.handed_in.zip(extension.or(policy.due)) else {
        return match &policy.flat {
            _ if extension.is_some() || student.absent => Lateness::OnTime,
            Some(flat) if student.late => Lateness::Late(flat.0.clone(), "late".into()),
            // Canvas marks all that is late.
            _ if layout == Layout::Canvas && !student.late => Lateness::OnTime,
            _ => Lateness::Undated,
        };
    };
    let days = time.days_begun_since(due) as usize;
    let per_day = policy.per_day.as_ref().map(|rate| &rate.0 * &Points::whole(days));
    match per_day.or(policy.flat.as_ref().map(|flat| flat.0.clone())) {
        Some(percent) if days > 0 => {
            let words = format!("{} late (handed in {time}, due {due})", count(days, "day"));
            Lateness::Late(percent.min(Points::whole(100)), words)
        }
        _ => Lateness::OnTime,
    }
}
