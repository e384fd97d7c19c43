//! Edge lists: trees of the shapes that break solutions, and further edges on top of them.

use std::collections::HashSet;

use super::solve::overlap;
use super::{Sampler, Shape};
use crate::base::random::Rng;
use crate::format::expr::Interval;
use crate::format::graph::reachable;
use crate::format::list::QuickHash;
use crate::format::model::{FieldId, Function, List};

/// Vertices are numbered from 0, and an edge starts at the lower one.
type Edge = (u32, u32);

/// Of a huge range of vertices, only so many are used.
const MAX_VERTICES: i128 = 1 << 23;

#[derive(Default)]
struct Wanted {
    is_connected: bool,
    is_simple: bool,
    is_acyclic: bool,
    /// A directed path between these vertices, as the input numbers them.
    path: Option<(i128, i128)>,
    shape: Option<Shape>,
}

impl<'m> Sampler<'m> {
    pub(super) fn plan_graph(
        &mut self,
        from: FieldId,
        to: FieldId,
        lists: &[&'m List],
        count: usize,
    ) {
        let scope = self.format.fields[from].scope;
        let Some(mut range) = self.vertex_range(from.min(to), from.max(to)) else { return };
        let mut wanted = Wanted { shape: self.request.shape, ..Wanted::default() };
        for list in lists {
            match &list.function {
                Function::Connected { vertices, first, .. } if self.is_settled(vertices, scope) => {
                    let Ok(vertices) = self.state.value(vertices) else { return };
                    range = (*first, first.saturating_add(vertices).saturating_sub(1));
                    wanted.is_connected = true;
                }
                Function::Acyclic => wanted.is_acyclic = true,
                Function::Path { from, to } => {
                    let is_settled = self.is_settled(from, scope) && self.is_settled(to, scope);
                    let ends = self.state.value(from).ok().zip(self.state.value(to).ok());
                    wanted.path = ends.filter(|_| is_settled);
                }
                _ => wanted.is_simple = true,
            }
        }
        let vertices = range.1.saturating_sub(range.0).saturating_add(1).min(MAX_VERTICES);
        if vertices < 2 || wanted.is_connected && vertices > count as i128 + 1 {
            return;
        }
        let (vertices, rng) = (vertices as u32, &mut *self.rng);
        // A sparse graph keeps to some of its vertices, or its edges would never meet.
        let is_all_used = wanted.is_connected || vertices as usize <= 2 * count || rng.one_in(4);
        let used =
            if is_all_used { vertices } else { rng.between(count as u32 + 1, 2 * count as u32) };
        let mut edges = edges(rng, used, count, &wanted);
        if !rng.one_in(4) {
            rng.shuffle(&mut edges);
        }
        let labels = labels(rng, used, vertices, wanted.shape.is_some());
        let is_mixed = !wanted.is_acyclic && !rng.one_in(3);
        let is_restricted = [from, to].iter().any(|&end| {
            let field = &self.format.fields[end];
            let ends = [&field.range.low, &field.range.high];
            !field.checks.is_empty() || !ends.iter().all(|end| self.is_settled(end, scope))
        });
        for (one, other) in edges {
            let mut ends = [one, other].map(|end| range.0 + i128::from(labels(end)));
            if is_mixed && self.rng.one_in(2) {
                ends.reverse();
            }
            if is_restricted && !self.allows([from, to], ends) {
                ends.reverse();
            }
            self.plans[from].plan.push(ends[0]);
            self.plans[to].plan.push(ends[1]);
        }
        if let Some(ends) = wanted.path {
            self.plan_path([from, to], ends, range, is_restricted || wanted.is_acyclic);
        }
    }

    /// Replaces some of the planned edges with a path, unless they have one. A path that `is_ordered`
    /// keeps to the vertices between its ends, in their order.
    fn plan_path(
        &mut self,
        fields: [FieldId; 2],
        (start, end): (i128, i128),
        range: Interval,
        is_ordered: bool,
    ) {
        let [from, to] = fields.map(|field| &self.plans[field].plan);
        let ends: Vec<_> = from.iter().zip(to).flat_map(|(&from, &to)| [from, to]).collect();
        if ends.is_empty() || reachable(&ends, start).contains(&end) {
            return;
        }
        let (low, high) = if is_ordered { (start.min(end), start.max(end)) } else { range };
        let mut places: Vec<usize> = (0..from.len()).collect();
        let stops = self.rng.of_any_magnitude(places.len() as i128 - 1);
        let mut path: Vec<_> = (0..stops).map(|_| self.rng.within(low, high)).collect();
        path.retain(|&stop| stop != start && stop != end);
        path.sort_unstable_by_key(|stop| stop.abs_diff(start));
        path.dedup();
        if !is_ordered {
            self.rng.shuffle(&mut path);
        }
        self.rng.shuffle(&mut places);
        for (edge, place) in [&[start], &path[..], &[end]].concat().windows(2).zip(places) {
            self.plans[fields[0]].plan[place] = edge[0];
            self.plans[fields[1]].plan[place] = edge[1];
        }
    }

    /// The vertices that two fields cover, of which the second's range may depend on the first.
    fn vertex_range(&mut self, first: FieldId, second: FieldId) -> Option<Interval> {
        let (one, other) = (&self.format.fields[first], &self.format.fields[second]);
        let own = overlap(self.state.range(&one.range).ok()?, one.limits);
        let mut all = own;
        for end in [own.0, own.1] {
            self.state.numbers[first] = end;
            let range = overlap(self.state.range(&other.range).ok()?, other.limits);
            all = (all.0.min(range.0), all.1.max(range.1));
        }
        Some(all)
    }

    /// Whether an edge may point this way, as it may not under `u < v`.
    fn allows(&mut self, fields: [FieldId; 2], ends: [i128; 2]) -> bool {
        (self.state.numbers[fields[0]], self.state.numbers[fields[1]]) = ends.into();
        fields.iter().zip(ends).all(|(&field, end)| {
            let field = &self.format.fields[field];
            self.state.range(&field.range).is_ok_and(|(low, high)| (low..=high).contains(&end))
                && field.checks.iter().all(|check| self.state.value(&check.condition) != Ok(0))
        })
    }
}

/// What `used` vertices are called, among all `vertices`. Solutions start from the first vertex,
/// so in a shape that `is_named` that one stays the root.
fn labels(rng: &mut Rng, used: u32, vertices: u32, is_named: bool) -> impl Fn(u32) -> u32 + use<> {
    let offset = rng.pick(&[0, vertices - used]);
    let mut labels: Vec<u32> = (offset..offset + used).collect();
    match rng.between(1, 5) {
        _ if is_named => rng.shuffle(&mut labels[1..]),
        1 => {}
        2 => labels.reverse(),
        _ => rng.shuffle(&mut labels),
    }
    move |vertex| labels[vertex as usize]
}

/// `count` edges, or all that a simple graph can have.
fn edges(rng: &mut Rng, vertices: u32, count: usize, wanted: &Wanted) -> Vec<Edge> {
    let mut edges = Vec::new();
    let is_dense = vertices as usize <= 4 * count;
    if wanted.is_connected || is_dense && (wanted.shape.is_some() || rng.one_in(2)) {
        edges = tree(rng, vertices, wanted.shape);
        if edges.len() > count {
            rng.shuffle(&mut edges);
            edges.truncate(count);
        }
    }
    if edges.len() == count {
        return edges;
    }
    let mut taken = HashSet::with_capacity_and_hasher(count, QuickHash::default());
    let key = |(one, other): Edge| u64::from(one) << 32 | u64::from(other);
    taken.extend(edges.iter().map(|&edge| key(edge)));
    let pairs = u64::from(vertices) * u64::from(vertices - 1) / 2;
    if wanted.is_simple && pairs <= 2 * count as u64 {
        let all = (1..vertices).flat_map(|other| (0..other).map(move |one| (one, other)));
        let mut free: Vec<_> = all.filter(|&edge| !taken.contains(&key(edge))).collect();
        // Left in order, they make a clique with a tail.
        if !rng.one_in(4) {
            rng.shuffle(&mut free);
        }
        edges.extend(free.into_iter().take(count - edges.len()));
        return edges;
    }
    let (style, reach) = (rng.between(1, 6), rng.between(2, 5));
    // Edges at random would make a path short.
    let style = match wanted.shape {
        None => style,
        Some(Shape::Path | Shape::Caterpillar | Shape::Broom) => 1,
        Some(Shape::Star) => 2,
        Some(_) => 6,
    };
    let mut misses = 0;
    while edges.len() < count {
        let other = rng.between(1, vertices - 1);
        let one = match style {
            // Short cycles; a few hubs; no odd cycle among these edges.
            1 if misses < 4 => other - rng.between(1, reach.min(other)),
            2 if misses < 4 => rng.between(0, reach.min(other) - 1),
            3 if misses < 4 => other - 1 - 2 * rng.between(0, (other - 1) / 2),
            _ => rng.between(0, vertices - 1),
        };
        let edge = (one.min(other), one.max(other));
        let is_allowed = match wanted.is_simple {
            true => one != other && taken.insert(key(edge)),
            false => one != other || !wanted.is_acyclic,
        };
        misses = if is_allowed { 0 } else { misses + 1 };
        if is_allowed {
            edges.push(edge);
        }
    }
    edges
}

fn tree(rng: &mut Rng, vertices: u32, named: Option<Shape>) -> Vec<Edge> {
    use Shape::{Binary, Broom, Caterpillar, Path, Random, Spider, Star};
    // `None` is a deep tree, which no plan can name.
    let shapes = [Path, Path, Star, Caterpillar, Broom, Spider, Binary].map(Some);
    let shapes = [&shapes[..], &[None, Some(Random), Some(Random)]].concat();
    let (mut shape, mut spine) =
        (shapes[rng.between(1, 10) as usize - 1], rng.between(1, vertices - 1));
    let (legs, mut arity) = (rng.between(2, 5), rng.pick(&[2, 2, 3]));
    if named.is_some() {
        shape = named;
        spine = vertices / 2;
        arity = 2;
    }
    let mut parent = |child: u32| match shape {
        Some(Path) => child - 1,
        Some(Star) => 0,
        Some(Caterpillar | Broom) if child <= spine => child - 1,
        Some(Caterpillar) => rng.between(0, spine),
        Some(Broom) => spine,
        Some(Spider) => child.saturating_sub(legs),
        Some(Binary) => (child - 1) / arity,
        Some(_) => rng.between(0, child - 1),
        None => child - rng.between(1, child.min(3)),
    };
    (1..vertices).map(|child| (parent(child), child)).collect()
}
