//! What a list of edges is as a graph.

use std::collections::{HashMap, HashSet};

use super::list::QuickHash;

/// Disjoint sets of the numbers below some size.
pub(super) struct Components(Vec<usize>);

impl Components {
    pub fn new(size: usize) -> Self {
        Self((0..size).collect())
    }

    /// The least member of a vertex's set.
    pub fn find(&mut self, mut vertex: usize) -> usize {
        while self.0[vertex] != vertex {
            self.0[vertex] = self.0[self.0[vertex]];
            vertex = self.0[vertex];
        }
        vertex
    }

    /// Returns whether they were apart.
    pub fn join(&mut self, one: usize, other: usize) -> bool {
        let (one, other) = (self.find(one), self.find(other));
        self.0[one.max(other)] = one.min(other);
        one != other
    }
}

/// Why the edges, whose ends alternate in `ends`, do not connect `count` vertices from `first` on.
pub(super) fn disconnection(
    ends: &[i128],
    first: i128,
    count: i128,
    is_tree: bool,
) -> Option<String> {
    let (edges, needed) = ((ends.len() / 2) as i128, count.max(1) - 1);
    // This comes first, so that a huge count takes no memory.
    if edges < needed || is_tree && edges > needed {
        return Some(format!("{count} vertices need {needed} edges, and there are {edges}"));
    }
    let index = |vertex: i128| vertex.checked_sub(first).filter(|index| (0..count).contains(index));
    let mut components = Components::new(count.max(0) as usize);
    for edge in ends.chunks_exact(2) {
        let (Some(from), Some(to)) = (index(edge[0]), index(edge[1])) else {
            return Some(format!("the edge {} {} leaves the {count} vertices", edge[0], edge[1]));
        };
        if !components.join(from as usize, to as usize) && is_tree {
            return Some(format!("the edge {} {} closes a cycle", edge[0], edge[1]));
        }
    }
    let apart = (0..count).find(|&vertex| components.find(vertex as usize) != 0)?;
    Some(format!("no path leads from {first} to {}", first.saturating_add(apart)))
}

/// `start`, and the vertices that directed edges lead to from it, the nearest first.
pub(super) fn reachable(ends: &[i128], start: i128) -> Vec<i128> {
    let mut edges: Vec<_> = ends.chunks_exact(2).map(|edge| (edge[0], edge[1])).collect();
    edges.sort_unstable();
    let mut seen = HashSet::with_hasher(QuickHash::default());
    seen.insert(start);
    let (mut found, mut done) = (vec![start], 0);
    while let Some(&vertex) = found.get(done) {
        let leaving = &edges[edges.partition_point(|&(from, _)| from < vertex)..];
        let next = leaving.iter().take_while(|&&(from, _)| from == vertex).map(|&(_, to)| to);
        found.extend(next.filter(|&to| seen.insert(to)));
        done += 1;
    }
    found
}

/// A vertex on a directed cycle.
pub(super) fn vertex_on_cycle(ends: &[i128]) -> Option<i128> {
    let mut indices = HashMap::with_hasher(QuickHash::default());
    let mut vertices = Vec::new();
    let mut index = |vertex: i128| {
        *indices.entry(vertex).or_insert_with(|| {
            vertices.push(vertex);
            vertices.len() - 1
        })
    };
    let mut edges: Vec<_> =
        ends.chunks_exact(2).map(|edge| (index(edge[0]), index(edge[1]))).collect();
    edges.sort_unstable();
    let mut entering = vec![0_usize; vertices.len()];
    for &(_, to) in &edges {
        entering[to] += 1;
    }
    let mut sources: Vec<_> = (0..vertices.len()).filter(|&vertex| entering[vertex] == 0).collect();
    while let Some(source) = sources.pop() {
        let leaving = &edges[edges.partition_point(|&(from, _)| from < source)..];
        for &(_, to) in leaving.iter().take_while(|&&(from, _)| from == source) {
            entering[to] -= 1;
            if entering[to] == 0 {
                sources.push(to);
            }
        }
    }
    // Each vertex that is left has a predecessor that is left, so going back ends on a cycle.
    let mut vertex = entering.iter().position(|&count| count > 0)?;
    let mut before = vec![0; vertices.len()];
    for &(from, to) in edges.iter().filter(|&&(from, _)| entering[from] > 0) {
        before[to] = from;
    }
    for _ in 0..vertices.len() {
        vertex = before[vertex];
    }
    Some(vertices[vertex])
}
