//! Matching the items of two short sequences, either of which may go on unseen.

use crate::compare::common_items;

/// An item of the answer, an item of the output, or one of each.
pub struct AlignStep {
    pub items: [Option<usize>; 2],
    pub equal: bool,
}

type Same<'a> = &'a dyn Fn(usize, usize) -> bool;

/// Matches two sequences of the given lengths. One that is `open` goes on past its length.
///
/// In a table of results, position is what pairs two items, so that reading wins any tie with the
/// shortest edit.
pub fn steps(lens: [usize; 2], open: [bool; 2], same: Same) -> Vec<AlignStep> {
    let in_place = follow(&[], lens, open, same);
    let edited = follow(&common_items(lens, same), lens, open, same);
    let cost = |steps: &[AlignStep]| steps.iter().filter(|step| !step.equal).count();
    if cost(&edited) < cost(&in_place) { edited } else { in_place }
}

/// Walks both sequences through the `anchors`, taking equal items as early as it can. That pushes
/// the surplus of the longer one to the end.
fn follow(
    anchors: &[(usize, usize)],
    lens: [usize; 2],
    open: [bool; 2],
    same: Same,
) -> Vec<AlignStep> {
    let (mut steps, mut a, mut b) = (Vec::new(), 0, 0);
    while a < lens[0] || b < lens[1] {
        let equal = a < lens[0] && b < lens[1] && same(a, b);
        let anchor = anchors.iter().find(|anchor| anchor.0 >= a && anchor.1 >= b);
        let (a_end, b_end) = anchor.copied().unwrap_or((lens[0], lens[1]));
        let items = [(equal || a < a_end).then_some(a), (equal || b < b_end).then_some(b)];
        a += usize::from(items[0].is_some());
        b += usize::from(items[1].is_some());
        steps.push(AlignStep { items, equal });
    }
    // An item at the end may have its counterpart in what was not kept.
    let unknown =
        |step: &mut AlignStep| (0..2).any(|side| open[side] && step.items[side].is_none());
    while steps.pop_if(unknown).is_some() {}
    steps
}
