//! Edits that take vertices, or positions, out of the range `1..n` and renumber the others.

use std::collections::HashSet;

use super::Parsed;
use super::replay::Edit;
use crate::format::expr::Expr;
use crate::format::graph::Components;
use crate::format::model::{FieldId, Function, Rounds};

/// A run of lines that each join two vertices.
pub(super) struct EdgeList {
    pub run: usize,
    ends: [FieldId; 2],
    /// The value that counts the vertices.
    count: usize,
    is_simple: bool,
}

impl Parsed<'_> {
    /// The later values whose range ends at the value `count`, until that has another.
    pub(super) fn bounded_by(&self, count: usize) -> impl Iterator<Item = usize> {
        let (values, fields) = (&self.record.values, &self.format.fields);
        let own = values[count].field;
        let is_bounded: Vec<_> = (fields.iter())
            .map(|field| field.is_number() && !field.is_count && field.range.high.mentions(own))
            .collect();
        let later = (count + 1..values.len()).take_while(move |&index| values[index].field != own);
        later.filter(move |&index| is_bounded[values[index].field])
    }

    /// Lowers a count by `size`, and closes up the stretch of numbers that this takes away.
    pub(super) fn without_stretch(&self, count: usize, size: i128, stretch: usize) -> Option<Edit> {
        let mut edit = self.lowered(count, size, stretch);
        for index in self.bounded_by(count) {
            let value = &self.record.values[index];
            let first = self.format.fields[value.field].limits.0.clamp(0, 1);
            let start = size.saturating_mul(stretch as i128).saturating_add(first);
            let passed = value.number.saturating_sub(start).saturating_add(1).clamp(0, size);
            edit.numbers.insert(index, value.number - passed);
        }
        Some(edit).filter(|edit| edit.numbers.len() > 1)
    }

    /// Lowers a count by `size`, drops a stretch of the list that it counts, and closes the gaps
    /// among the numbers that are left, as a permutation needs.
    pub(super) fn renumbered(&self, count: usize, size: i128, stretch: usize) -> Option<Edit> {
        let (format, values) = (self.format, &self.record.values);
        let run = self.record.runs.iter().find(|run| {
            run.edges[0].values > count
                && matches!(&format.scopes[run.scope].rounds,
                    Rounds::Count { count: rounds, .. } if rounds.mentions(values[count].field))
        })?;
        let start = (size as usize * stretch).min(run.rounds().checked_sub(size as usize)?);
        let dropped = run.edges[start].values..run.edges[start + size as usize].values;
        let kept = Vec::from_iter(self.bounded_by(count).filter(|index| !dropped.contains(index)));
        let mut labels = Vec::from_iter(kept.iter().map(|&index| values[index].number));
        labels.sort_unstable();
        labels.dedup();
        let mut edit = self.lowered(count, size, stretch);
        for index in kept {
            let rank = labels.partition_point(|&label| label < values[index].number);
            edit.numbers.insert(index, labels[0].min(1) + rank as i128);
        }
        Some(edit)
    }

    pub(super) fn edge_list(&self, run: usize) -> Option<EdgeList> {
        let (format, record) = (self.format, &self.record);
        let scope = &format.scopes[record.runs[run].scope];
        let lists = || scope.outer_lists.iter().map(|&list| &format.lists[list]);
        let (vertices, ends) = lists().find_map(|list| match (&list.function, &list.item[..]) {
            (
                Function::Connected { vertices: Expr::Field(count), .. },
                &[Expr::Field(from), Expr::Field(to)],
            ) => Some((*count, [from, to])),
            _ => None,
        })?;
        let is_own = ends.iter().all(|&end| format.fields[end].scope == record.runs[run].scope);
        let count = self.latest(vertices, record.runs[run].edges[0].values).filter(|_| is_own)?;
        let is_simple = lists().any(|list| list.function == Function::Simple);
        Some(EdgeList { run, ends, count, is_simple })
    }

    /// Merges the ends of a stretch of edges, which keeps a tree a tree and a graph connected.
    pub(super) fn contracted(&self, list: &EdgeList, size: usize, stretch: usize) -> Option<Edit> {
        let (values, run) = (&self.record.values, &self.record.runs[list.run]);
        let vertices = usize::try_from(values[list.count].number)
            .ok()
            .filter(|&count| count <= run.rounds() + 1)?;
        let first = list.ends.iter().map(|&end| self.format.declared_limits(end).0).min()?;
        let vertex = |index: usize| {
            usize::try_from(values[index].number.checked_sub(first)?)
                .ok()
                .filter(|&vertex| vertex < vertices)
        };
        let end_of = |round: usize, end: FieldId| {
            let mut inside = run.edges[round].values..run.edges[round + 1].values;
            vertex(inside.find(|&index| values[index].field == end)?)
        };
        let edges = (0..run.rounds())
            .map(|round| end_of(round, list.ends[0]).zip(end_of(round, list.ends[1])));
        let edges: Vec<_> = edges.collect::<Option<_>>()?;
        let mut merged = Components::new(vertices);
        for &(from, to) in edges.iter().skip(size * stretch).take(size) {
            merged.join(from, to);
        }
        let (mut labels, mut left) = (Vec::new(), 0);
        for vertex in 0..vertices {
            let leader = merged.find(vertex);
            labels.push(if leader == vertex { left } else { labels[leader] });
            left += i128::from(leader == vertex);
        }
        let mut seen = HashSet::new();
        let is_dropped = |&(from, to): &(usize, usize)| {
            let (from, to) = (labels[from], labels[to]);
            from == to || list.is_simple && !seen.insert((from.min(to), from.max(to)))
        };
        let dropped: Vec<_> = edges.iter().map(is_dropped).collect();
        let gone = (0..vertices).position(|vertex| merged.find(vertex) != vertex)?;
        let mut edit = Edit { stretch: gone / size, ..Edit::default() };
        for index in self.bounded_by(list.count) {
            edit.numbers.extend(vertex(index).map(|vertex| (index, first + labels[vertex])));
        }
        if let Rounds::Count { count: Expr::Field(count), .. } =
            self.format.scopes[run.scope].rounds
        {
            let kept = dropped.iter().filter(|&&is_dropped| !is_dropped).count();
            edit.numbers.insert(self.latest(count, run.edges[0].values)?, kept as i128);
        }
        edit.numbers.insert(list.count, left);
        edit.dropped = Some((list.run, dropped));
        Some(edit)
    }

    /// The last value of a field before the value `end`.
    fn latest(&self, field: FieldId, end: usize) -> Option<usize> {
        self.record.values[..end].iter().rposition(|value| value.field == field)
    }
}
