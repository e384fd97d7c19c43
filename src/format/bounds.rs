//! The declared range of each name beside what some inputs reach, and inputs that reach the rest.

use super::expr::{Expr, Op};
use super::generate::Reaching;
use super::model::{Form, Format, Rounds, Terminator};
use super::number;
use super::reach::{Aim, Ranged, Reach, Seen};
use crate::error::Result;

/// A row of the table of bounds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Bound {
    /// Such as `n` or `len(s)`.
    pub name: String,
    pub declared: String,
    /// `None` if no input has such a value.
    pub reached: Option<String>,
    pub gaps: Vec<Gap>,
}

/// An end of a range that a valid input can reach, and that none does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gap {
    /// Fit for a file, such as `n-max`.
    pub name: String,
    /// Such as `n = 100`.
    pub phrase: String,
}

/// Something that has a range.
struct RangeRow {
    name: String,
    places: u32,
    /// The range's ends in words.
    ends: [String; 2],
    aims: [Aim; 2],
}

impl RangeRow {
    fn gap(&self, aim: Aim) -> Gap {
        let words = self.name.split(|next: char| !next.is_alphanumeric() && next != '_');
        let mut words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        words.push(if aim.is_high { "max" } else { "min" });
        let end = match aim.value {
            Some(value) => number::show(value, self.places),
            None => self.ends[usize::from(aim.is_high)].clone(),
        };
        Gap { name: words.join("-"), phrase: format!("{} = {end}", self.name) }
    }
}

impl Format {
    /// A row for each name with a range. A bound that the conditions put out of reach, as `a < b`
    /// does for the greatest `a`, is no gap: each gap is proved by making an input that `accepts`
    /// takes.
    pub fn bounds(
        &self,
        reach: &Reach,
        accepts: impl FnMut(&[u8]) -> Result<bool>,
    ) -> Result<Vec<Bound>> {
        let mut possible = reach.clone();
        let too_large = self.close_gaps(&mut possible, accepts, |_, _| {})?;
        let bound = |row: RangeRow| {
            let Seen { least, greatest, .. } = reach.of(row.aims[0].subject);
            let show = |value| number::show(value, row.places);
            let gap = |&aim: &Aim| match row.gap(aim) {
                _ if reach.meets(aim) => None,
                gap if possible.meets(aim) => Some(gap),
                gap if too_large.contains(&aim) => Some(Gap {
                    phrase: format!("{} (too long for `gen` to make)", gap.phrase),
                    ..gap
                }),
                _ => None,
            };
            Bound {
                declared: row.ends.join(".."),
                reached: (least <= greatest)
                    .then(|| format!("{}..{}", show(least), show(greatest))),
                gaps: row.aims.iter().filter_map(gap).collect(),
                name: row.name,
            }
        };
        Ok(self.rows().into_iter().map(bound).collect())
    }

    /// A few inputs that `accepts` takes and that close the gaps of `reach`, to which they are
    /// added. Each comes with a gap to name it by. They are the same on every call.
    pub fn fill(
        &self,
        reach: &mut Reach,
        accepts: impl FnMut(&[u8]) -> Result<bool>,
    ) -> Result<Vec<(Gap, Vec<u8>)>> {
        let mut inputs = Vec::new();
        self.close_gaps(reach, accepts, |gap, input| inputs.push((gap, input)))?;
        Ok(inputs)
    }

    /// Hands each input to `take`, and returns the aims that need a longer one than is generated.
    fn close_gaps(
        &self,
        reach: &mut Reach,
        mut accepts: impl FnMut(&[u8]) -> Result<bool>,
        mut take: impl FnMut(Gap, Vec<u8>),
    ) -> Result<Vec<Aim>> {
        let rows = self.rows();
        let mut open: Vec<_> = rows.iter().flat_map(|row| row.aims.map(|aim| (row, aim))).collect();
        // Counts first: a long input has room for the extremes of all its lists.
        let is_count = |aim: Aim| match aim.subject {
            Ranged::Field(field) => self.fields[field].is_count,
            Ranged::Rounds(_) => true,
        };
        open.sort_by_key(|&(_, aim)| (!is_count(aim), !aim.is_high));
        let mut too_large = Vec::new();
        for (index, &(row, aim)) in open.iter().enumerate() {
            if reach.meets(aim) {
                continue;
            }
            let later = open[index..].iter().map(|&(_, other)| other);
            let aims: Vec<_> = later
                .filter(|&other| !reach.meets(other))
                .filter(|&other| other.is_high == aim.is_high || !is_count(other))
                .collect();
            match self.reaching(&aims, &mut accepts)? {
                Reaching::Found(input, reached) => {
                    reach.add(&reached);
                    take(row.gap(aim), input);
                }
                Reaching::TooLarge => too_large.push(aim),
                Reaching::NotFound => {}
            }
        }
        Ok(too_large)
    }

    fn rows(&self) -> Vec<RangeRow> {
        let mut rows = Vec::new();
        for (id, field) in self.fields.iter().enumerate() {
            let name = match field.form {
                _ if field.range.low == field.range.high => continue,
                Form::Words(_) => continue,
                Form::Number { .. } => field.name.clone(),
                Form::Text(_) => format!("len({})", field.name),
            };
            let (declared, places) = (self.declared_limits(id), field.places());
            let mut ends = ends_of(&field.range.text);
            let sides = [
                (&field.range.low, declared.0, field.limits.0),
                (&field.range.high, declared.1, field.limits.1),
            ];
            let aims = [0, 1].map(|side| {
                let (expr, declared, limit) = sides[side];
                if limit != declared {
                    ends[side] = number::show(limit, places);
                }
                let is_capped =
                    matches!(expr, Expr::Const(_) | Expr::Binary(Op::Min | Op::Max, ..));
                let is_fixed = limit != declared || is_capped || field.is_count;
                let value = Some(limit).filter(|_| is_fixed && limit.unsigned_abs() < 1 << 126);
                Aim { subject: Ranged::Field(id), is_high: side == 1, value }
            });
            rows.push((field.position, RangeRow { name, places, ends, aims }));
        }
        for (id, scope) in self.scopes.iter().enumerate() {
            let Rounds::Until { range, end } = &scope.rounds else { continue };
            let inside = self.fields.iter().filter(|field| self.encloses(id, field.scope));
            let first = inside.map(|field| field.name.as_str()).find(|name| !name.is_empty());
            let name = match (end, first.unwrap_or("words")) {
                (Terminator::Newline | Terminator::Word(_), first) => format!("len({first})"),
                (_, first) => format!("rounds of {first}"),
            };
            let aim = |is_high| Aim { subject: Ranged::Rounds(id), is_high, value: None };
            let (ends, aims) = (ends_of(&range.text), [false, true].map(aim));
            rows.push((scope.start, RangeRow { name, places: 0, ends, aims }));
        }
        rows.sort_by_key(|&(position, _)| position);
        rows.into_iter().map(|(_, row)| row).collect()
    }
}

fn ends_of(range: &str) -> [String; 2] {
    let (low, high) = range.split_once("..").unwrap_or(("least", "greatest"));
    [low.trim().into(), high.trim().into()]
}
