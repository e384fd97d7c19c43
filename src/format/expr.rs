//! Expressions, with their names resolved. Every value is an `i128`: a decimal counts in units of
//! its last place, a truth is 0 or 1, and a text is its [`text_key`].

use serde::Serialize;

use super::arithmetic::{gcd, is_prime};

// Indices into a format's fields, scopes and lists.
pub(super) type FieldId = usize;
pub(super) type ScopeId = usize;
pub(super) type ListId = usize;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(super) enum Expr {
    Const(i128),
    /// A number's value, or a text's length.
    Field(FieldId),
    Text(FieldId),
    /// How often a character is in a text.
    Occurrences(FieldId, u8),
    Character(FieldId, Box<Expr>),
    /// The number of a scope's present round, from 1.
    Round(ScopeId),
    List(ListId),
    Item(ListId, Box<Expr>),
    /// Of a grid, which the list holds row by row: the row, the column and the width.
    Cell(ListId, Box<Expr>, Box<Expr>, Box<Expr>),
    /// The list's item of the round before the present one of this scope.
    Previous(ListId, ScopeId),
    /// The sum of a list up to its present item, which is this term.
    Running(ListId, Box<Expr>),
    /// Whether these opening and closing characters of a text go in pairs.
    Balanced(FieldId, u8, u8),
    Binary(Op, Box<Expr>, Box<Expr>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(super) enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
    /// The distance between two numbers.
    Distance,
    Gcd,
    /// Whether the left operand is prime.
    Prime,
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
    And,
    Or,
}

/// Why an expression has no value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum EvalError {
    Overflow,
    DivisionByZero,
    NegativePower,
    HugePrime,
    NoSuchItem,
    EmptyList,
    NoPrevious,
}

/// The least and the greatest value.
pub(super) type Interval = (i128, i128);
pub(super) const ANY: Interval = (i128::MIN, i128::MAX);

impl EvalError {
    /// Whether a condition holds all the same, having nothing to be about.
    pub fn is_vacuous(self) -> bool {
        matches!(self, Self::EmptyList | Self::NoPrevious)
    }

    pub fn phrase(self) -> &'static str {
        match self {
            Self::Overflow => "does not fit in 128 bits",
            Self::DivisionByZero => "divides by zero",
            Self::NegativePower => "has a negative power",
            Self::HugePrime => "asks whether a number of over 64 bits is prime",
            Self::NoSuchItem => "asks for an item that is not there",
            Self::EmptyList => "takes the least or greatest of an empty list",
            Self::NoPrevious => "asks for the item before the first",
        }
    }
}

impl Op {
    pub fn apply(self, left: i128, right: i128) -> Result<i128, EvalError> {
        let value = match self {
            Self::Divide | Self::Remainder if right == 0 => return Err(EvalError::DivisionByZero),
            Self::Power if right < 0 => return Err(EvalError::NegativePower),
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => left.checked_div_euclid(right),
            Self::Remainder => left.checked_rem_euclid(right),
            Self::Power => u32::try_from(right).ok().and_then(|power| left.checked_pow(power)),
            Self::Min => Some(left.min(right)),
            Self::Max => Some(left.max(right)),
            Self::Distance => left.abs_diff(right).try_into().ok(),
            Self::Gcd => gcd(left.unsigned_abs(), right.unsigned_abs()).try_into().ok(),
            Self::Prime => {
                let number = u64::try_from(left.max(0)).map_err(|_| EvalError::HugePrime)?;
                Some(is_prime(number).into())
            }
            Self::Less => Some((left < right).into()),
            Self::AtMost => Some((left <= right).into()),
            Self::Equal => Some((left == right).into()),
            Self::Unequal => Some((left != right).into()),
            Self::AtLeast => Some((left >= right).into()),
            Self::Greater => Some((left > right).into()),
            Self::And => Some((left != 0 && right != 0).into()),
            Self::Or => Some((left != 0 || right != 0).into()),
        };
        value.ok_or(EvalError::Overflow)
    }

    pub fn is_comparison(self) -> bool {
        self == Self::Unequal || self.difference().is_some()
    }

    pub fn gives_truth(self) -> bool {
        self.is_comparison() || matches!(self, Self::And | Self::Or | Self::Prime)
    }

    /// Where `left - right` lies if the comparison holds.
    pub fn difference(self) -> Option<Interval> {
        match self {
            Self::Less => Some((i128::MIN, -1)),
            Self::AtMost => Some((i128::MIN, 0)),
            Self::Equal => Some((0, 0)),
            Self::AtLeast => Some((0, i128::MAX)),
            Self::Greater => Some((1, i128::MAX)),
            _ => None,
        }
    }

    /// The comparison that says the same with its sides exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            Self::Greater => Self::Less,
            other => other,
        }
    }

    /// Holds the result for any operands in these intervals.
    pub fn over(self, left: Interval, right: Interval) -> Interval {
        let corners = |apply: &dyn Fn(i128, i128) -> i128| {
            let all = [(left.0, right.0), (left.0, right.1), (left.1, right.0), (left.1, right.1)];
            let values = all.into_iter().map(|(left, right)| apply(left, right));
            values.fold((i128::MAX, i128::MIN), |(low, high), x| (low.min(x), high.max(x)))
        };
        match self {
            Self::Add => corners(&i128::saturating_add),
            Self::Subtract => corners(&i128::saturating_sub),
            Self::Multiply => corners(&i128::saturating_mul),
            Self::Min => corners(&i128::min),
            Self::Max => corners(&i128::max),
            Self::Divide if right.0 > 0 => corners(&i128::div_euclid),
            Self::Remainder if right.0 > 0 => (0, right.1 - 1),
            Self::Power if left.0 > 0 && right.0 >= 0 && right.1 >= 0 => {
                corners(&|base, power| base.saturating_pow(power.min(128) as u32))
            }
            Self::Distance | Self::Remainder | Self::Gcd => (0, i128::MAX),
            Self::Divide | Self::Power => ANY,
            _ => (0, 1),
        }
    }
}

impl Expr {
    /// Works out at once what is constant.
    pub fn binary(op: Op, left: Self, right: Self) -> Result<Self, EvalError> {
        match (&left, &right) {
            (Self::Const(left), Self::Const(right)) => op.apply(*left, *right).map(Self::Const),
            (_, Self::Const(0)) if op == Op::Add => Ok(left),
            (Self::Const(0), _) if op == Op::Add => Ok(right),
            (_, Self::Const(1)) if op == Op::Multiply => Ok(left),
            _ => Ok(Self::Binary(op, left.into(), right.into())),
        }
    }

    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Self)) {
        visitor(self);
        match self {
            Self::Character(_, index) | Self::Item(_, index) => index.visit(visitor),
            Self::Running(_, term) => term.visit(visitor),
            Self::Cell(_, row, column, _) => {
                row.visit(visitor);
                column.visit(visitor);
            }
            Self::Binary(_, left, right) => {
                left.visit(visitor);
                right.visit(visitor);
            }
            _ => {}
        }
    }

    pub fn any(&self, test: impl Fn(&Self) -> bool) -> bool {
        let mut found = false;
        self.visit(&mut |part| found |= test(part));
        found
    }

    /// The field that this very node reads.
    pub fn field(&self) -> Option<FieldId> {
        match *self {
            Self::Field(field) => Some(field),
            _ => self.text_field(),
        }
    }

    /// The field whose characters this very node reads.
    pub fn text_field(&self) -> Option<FieldId> {
        match *self {
            Self::Text(field)
            | Self::Occurrences(field, _)
            | Self::Character(field, _)
            | Self::Balanced(field, ..) => Some(field),
            _ => None,
        }
    }

    pub fn mentions(&self, field: FieldId) -> bool {
        self.any(|part| part.field() == Some(field))
    }
}

/// The longest text that is its own key.
pub(super) const MAX_SHORT_TEXT: usize = 15;

/// The text that a key stands for, if it is short.
pub(super) fn short_text(key: i128) -> Option<Vec<u8>> {
    let bytes = key.to_le_bytes();
    Some(bytes.get(..bytes[MAX_SHORT_TEXT].into())?.to_vec()).filter(|text| text_key(text) == key)
}

/// One number for a text: the text itself if it is short, or else 128 bits of its BLAKE3 hash.
pub(super) fn text_key(text: &[u8]) -> i128 {
    let mut key = [0; 16];
    if text.len() <= MAX_SHORT_TEXT {
        key[..text.len()].copy_from_slice(text);
        key[MAX_SHORT_TEXT] = text.len() as u8;
    } else {
        key.copy_from_slice(&blake3::hash(text).as_bytes()[..16]);
    }
    i128::from_le_bytes(key)
}
