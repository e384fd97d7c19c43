//! A format, as the parser leaves it: fields, in a tree of scopes, with checks hung on them.
//!
//! `standalone.py` reads these types as JSON, by their names.

use serde::Serialize;

use super::expr::{Expr, Interval};
pub(super) use super::expr::{FieldId, ListId, ScopeId};

/// An index into [`Format::points`]. What stands later in the format has a greater one.
pub(super) type Position = usize;

pub(super) const ROOT: ScopeId = 0;

/// What a problem's inputs look like.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Format {
    pub(super) fields: Vec<Field>,
    pub(super) scopes: Vec<Scope>,
    pub(super) lists: Vec<List>,
    pub(super) points: Vec<Point>,
    /// The words in its expressions that cannot be told from their keys.
    pub(super) long_words: Vec<Vec<u8>>,
}

/// A moment in the walk over an input, at which checks can run.
#[derive(Debug, Clone, Copy, Serialize)]
pub(super) enum Point {
    RoundStart(ScopeId),
    After(FieldId),
    End(ScopeId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(super) enum Step {
    Value(FieldId),
    Scope(ScopeId),
    Newline,
}

/// Both ends are included.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(super) struct Range {
    pub low: Expr,
    pub high: Expr,
    /// As the user wrote it.
    pub text: String,
}

/// A name and its form, or a fixed word.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Field {
    /// Empty for a fixed word.
    pub name: String,
    pub form: Form,
    /// Of a number, in units of its last decimal place, or of a text's length.
    pub range: Range,
    pub scope: ScopeId,
    pub position: Position,
    /// No space stands before it.
    pub joins_previous: bool,
    pub joins_next: bool,
    /// The lists that get an item once this field has its value.
    pub feeds: Vec<ListId>,
    pub checks: Vec<Check>,
    /// An expression looks at its characters, so the reader must keep them.
    pub keeps_text: bool,
    /// Holds its value in any valid input.
    pub limits: Interval,
    /// It decides how long an input is.
    pub is_count: bool,
}

#[derive(Debug, Clone, Serialize)]
pub(super) enum Form {
    /// An integer has no places.
    Number {
        min_places: u32,
        places: u32,
        /// If not 0, it has this many digits, with zeros in front.
        width: usize,
    },
    Words(Vec<Vec<u8>>),
    Text(Vec<TextPiece>),
}

/// A run of characters of one class.
#[derive(Debug, Clone, Serialize)]
pub(super) struct TextPiece {
    pub class: CharClass,
    pub length: Range,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct CharClass {
    /// In ascending order, and never empty.
    pub members: Vec<u8>,
    #[serde(skip)]
    table: Box<[bool; 256]>,
    pub text: String,
}

/// The whole input, a block, the lines of `m lines:`, an array, or alternatives.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Scope {
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind,
    pub rounds: Rounds,
    pub body: Vec<Step>,
    pub start: Position,
    /// `Position::MAX` while the parser is inside it.
    pub end: Position,
    /// The lists that start afresh in each round.
    pub resets: Vec<ListId>,
    /// The lists that its rounds add to, and that outlast them.
    pub outer_lists: Vec<ListId>,
    pub round_checks: Vec<Check>,
    pub end_checks: Vec<Check>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(super) enum ScopeKind {
    /// The whole input, or `repeat`.
    Block,
    Lines,
    Array,
    /// `if`, alternatives, or one of them.
    Branch,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(super) enum Rounds {
    Once,
    /// The body is a scope for each alternative, of which one is taken.
    Choice,
    Count {
        count: Expr,
        text: String,
    },
    Until {
        range: Range,
        end: Terminator,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(super) enum Terminator {
    File,
    /// The end of the line, for an array.
    Newline,
    /// The fixed word that follows an array.
    Word(Vec<u8>),
    /// A line that holds this.
    Line(Vec<u8>),
}

/// One part of a `require` or `where`, between its `and`s.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Check {
    pub condition: Expr,
    pub text: String,
    /// Where it comes from, if not from the format itself.
    pub origin: Option<String>,
}

/// A function of a list, worked out as the items go by.
#[derive(Debug, Clone, Serialize)]
pub(super) struct List {
    pub function: Function,
    /// One item. It has several parts for pairs and edges.
    pub item: Vec<Expr>,
    pub feed: FieldId,
    /// It starts afresh in each round of this scope.
    pub scope: ScopeId,
    /// Where it is complete.
    pub ready: Position,
    pub text: String,
    pub places: u32,
    /// What the checks ask of it, for the generator: that it is true, or lies between bounds.
    pub is_required: bool,
    pub at_least: Vec<Expr>,
    pub at_most: Vec<Expr>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(super) enum Function {
    Sum,
    Min,
    Max,
    /// Keeps the items, for `a[i]`.
    Items,
    /// Keeps each character of the texts as an item, for `row[i][j]`.
    Characters,
    /// How many different items there are.
    Different,
    Distinct,
    /// Each item times `sign` exceeds the one before by `gap` at least.
    Sorted {
        sign: i128,
        gap: i128,
    },
    Permutation {
        first: i128,
    },
    Simple,
    Acyclic,
    Connected {
        vertices: Expr,
        first: i128,
        is_tree: bool,
    },
    /// Each item is also one of this other list's, whose function is [`Function::Different`].
    Subset {
        of: ListId,
    },
    /// Along directed edges.
    Path {
        from: Expr,
        to: Expr,
    },
}

impl CharClass {
    pub fn new(has: impl Fn(u8) -> bool, text: String) -> Self {
        let table = Box::new(std::array::from_fn(|byte| has(byte as u8)));
        Self { members: (0..=u8::MAX).filter(|&byte| has(byte)).collect(), table, text }
    }

    #[inline]
    pub fn has(&self, byte: u8) -> bool {
        self.table[usize::from(byte)]
    }
}

impl Range {
    pub fn exactly(value: Expr, text: String) -> Self {
        Self { low: value.clone(), high: value, text }
    }

    pub fn is_constant(&self) -> bool {
        matches!((&self.low, &self.high), (Expr::Const(_), Expr::Const(_)))
    }
}

impl Field {
    pub fn places(&self) -> u32 {
        match self.form {
            Form::Number { places, .. } => places,
            _ => 0,
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self.form, Form::Number { .. })
    }

    pub fn takes_spaces(&self) -> bool {
        matches!(&self.form, Form::Text(pieces) if pieces.iter().any(|piece| piece.class.has(b' ')))
    }
}

impl Scope {
    /// Its rounds are numbered by `index`.
    pub fn is_loop(&self) -> bool {
        self.parent.is_some() && self.kind != ScopeKind::Branch
    }

    /// The fields that stand in it, and in no scope within it.
    pub fn own_fields(&self) -> impl Iterator<Item = FieldId> {
        self.body.iter().filter_map(|step| match step {
            Step::Value(field) => Some(*field),
            _ => None,
        })
    }
}

impl Format {
    /// `scope`, and then each scope around it.
    pub(super) fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&inner| self.scopes[inner].parent)
    }

    pub(super) fn encloses(&self, outer: ScopeId, inner: ScopeId) -> bool {
        self.outwards(inner).any(|scope| scope == outer)
    }

    pub(super) fn common_scope(&self, one: ScopeId, other: ScopeId) -> ScopeId {
        self.outwards(one).find(|&scope| self.encloses(scope, other)).unwrap_or(ROOT)
    }

    pub(super) fn loop_around(&self, scope: ScopeId) -> Option<ScopeId> {
        self.outwards(scope).find(|&scope| self.scopes[scope].is_loop())
    }

    /// The scopes of the alternatives of a choice.
    pub(super) fn alternatives(&self, choice: ScopeId) -> impl Iterator<Item = ScopeId> {
        self.scopes[choice].body.iter().filter_map(|step| match step {
            Step::Scope(scope) => Some(*scope),
            _ => None,
        })
    }

    /// The field of fixed words that an alternative starts with.
    pub(super) fn leading_words(&self, alternative: ScopeId) -> Option<(&Field, &[Vec<u8>])> {
        let Step::Value(first) = *self.scopes[alternative].body.first()? else { return None };
        match &self.fields[first].form {
            Form::Words(words) => Some((&self.fields[first], words)),
            _ => None,
        }
    }

    /// The first position at which all that `expr` needs is known.
    pub(super) fn ready(&self, expr: &Expr) -> Position {
        let mut ready = 0;
        expr.visit(&mut |part| {
            ready = ready.max(match *part {
                Expr::Round(scope) | Expr::Previous(_, scope) => self.scopes[scope].start,
                Expr::List(list) | Expr::Item(list, _) | Expr::Cell(list, ..) => {
                    self.lists[list].ready
                }
                _ => part.field().map_or(0, |field| self.fields[field].position),
            });
        });
        ready
    }
}
