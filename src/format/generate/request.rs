//! Inputs that a test plan asks for by name: as large as the format allows, or of one shape.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shapes::{Magnitude, along};
use super::{MAX_WASTE, Obstacle, Sampler, Size, no_input};
use crate::base::random::Rng;
use crate::error::Result;
use crate::format::expr::{Expr, Interval};
use crate::format::model::{FieldId, Form, Format, Function, List, ScopeId};

const ATTEMPTS: u32 = 200;
/// After so many attempts that got stuck, the shape is kept only roughly, and then given up.
const STRICT_ATTEMPTS: u32 = 4;
const SHAPED_ATTEMPTS: u32 = 24;

/// What an input's lists, texts or graphs look like.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Random,
    Lowest,
    Highest,
    Increasing,
    Decreasing,
    Alternating,
    Palindrome,
    Path,
    Star,
    Caterpillar,
    Broom,
    Spider,
    Binary,
    /// One case for each shape that the format has.
    All,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct DrawRequest {
    /// Each count and length is as high as those before it allow.
    pub is_largest: bool,
    pub shape: Option<Shape>,
    /// A few values stray from the shape, which by itself may allow only one input, or none.
    pub is_rough: bool,
}

impl Shape {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl List {
    fn is_graph(&self) -> bool {
        use Function::{Acyclic, Connected, Path, Simple};
        self.is_required
            && matches!(self.function, Simple | Acyclic | Connected { .. } | Path { .. })
    }
}

impl Format {
    /// The shapes that make a difference to its inputs.
    pub fn shapes(&self) -> Vec<Shape> {
        let graphs = Vec::from_iter(self.lists.iter().filter(|list| list.is_graph()));
        let (mut has_values, mut has_texts) = (false, false);
        for (id, field) in self.fields.iter().enumerate() {
            let is_vertex = graphs.iter().any(|graph| graph.item.contains(&Expr::Field(id)));
            let is_item = self.loop_around(field.scope).is_some();
            has_values |= field.is_number() && is_item && !field.is_count && !is_vertex;
            has_texts |= matches!(field.form, Form::Text(_));
        }
        use Shape::*;
        let mut shapes = vec![Random];
        if has_values || has_texts {
            shapes.extend([Lowest, Highest, Increasing, Decreasing, Alternating]);
        }
        if has_texts {
            shapes.push(Palindrome);
        }
        if !graphs.is_empty() {
            shapes.extend([Path, Star, Caterpillar, Broom, Spider, Binary]);
        }
        shapes
    }

    /// A valid input as requested. No smaller one takes the place of the largest.
    pub fn draw(&self, seed: u64, mut request: DrawRequest) -> Result<Vec<u8>> {
        let (mut rng, mut waste, mut reason) = (Rng::new(seed), 0, String::new());
        for attempt in 0..ATTEMPTS {
            let (size, magnitude) = match request.is_largest {
                true => (self.largest_size(), rng.pick(&[Magnitude::Mixed, Magnitude::Full])),
                false => self.scale(&mut rng, Size::Any),
            };
            request.is_rough |= attempt >= STRICT_ATTEMPTS;
            let sampler = Sampler::new(self, &mut rng, size, magnitude, &[], &mut waste);
            let stuck = match (Sampler { request, attempt, ..sampler }).input() {
                Ok(input) => return Ok(input),
                Err(stuck) => stuck,
            };
            reason = stuck.reason(self);
            if request.is_largest && matches!(stuck.why, Obstacle::TooLarge) {
                break;
            } else if waste > MAX_WASTE || attempt == SHAPED_ATTEMPTS {
                if request.shape.take().is_none() && waste > MAX_WASTE {
                    break;
                }
                waste = 0;
            }
        }
        Err(no_input(&reason))
    }
}

impl Sampler<'_> {
    /// Item `index` of `count` in the shape that is asked for, if one is.
    pub(super) fn in_shape(&mut self, range: Interval, index: u64, count: u64) -> Option<i128> {
        let (shape, (low, high)) = (self.request.shape?, range);
        let strays = self.request.is_rough && self.rng.one_in(count.clamp(2, 16) as u32);
        Some(match shape {
            _ if strays => self.rng.within(low, high),
            Shape::Lowest => low,
            Shape::Highest => high,
            _ if count == 1 => self.rng.within(low, high),
            Shape::Increasing => along(range, index, count),
            Shape::Decreasing => along(range, count.saturating_sub(index + 1), count),
            Shape::Alternating if index.is_multiple_of(2) => low,
            Shape::Alternating => high,
            _ => self.rng.within(low, high),
        })
    }

    /// In the largest input of a format that has no counts, the first number stands for the size.
    pub(super) fn size_without_counts(
        &mut self,
        id: FieldId,
        (low, high): Interval,
    ) -> Option<i128> {
        let is_size = self.request.is_largest
            && id == 0
            && self.format.loop_around(self.format.fields[id].scope).is_none()
            && !self.format.fields.iter().any(|field| field.is_count);
        if !is_size {
            return None;
        }
        // A condition may forbid the top of the range, so later attempts reach further down.
        let eighths = u64::from(self.request.is_rough) + u64::from(self.attempt / SHAPED_ATTEMPTS);
        let slack = along((0, high.saturating_sub(low)), eighths, 9);
        Some(self.rng.within(high - slack, high))
    }

    /// Whether a scope's tests share a budget on their sizes, which one test should get whole.
    pub(super) fn shares_a_budget(&self, scope: ScopeId) -> bool {
        let mut lists =
            self.format.scopes[scope].outer_lists.iter().map(|&id| &self.format.lists[id]);
        lists.any(|list| list.function == Function::Sum && !list.at_most.is_empty())
    }
}
