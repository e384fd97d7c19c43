//! An expression as it is written, before its names mean anything.

use super::cursor::Cursor;
use crate::error::Result;
use crate::format::expr::Op;
use crate::format::number::MAX_PLACES;

const MAX_DEPTH: usize = 24;
const MAX_NODES: usize = 200;

/// Each with those that bind as tightly, and before any that it starts with.
const COMPARISONS: &[(&str, Op)] = &[
    ("<=", Op::AtMost),
    (">=", Op::AtLeast),
    ("==", Op::Equal),
    ("!=", Op::Unequal),
    ("<", Op::Less),
    (">", Op::Greater),
];
const SUMS: &[(&str, Op)] = &[("+", Op::Add), ("-", Op::Subtract)];
const PRODUCTS: &[(&str, Op)] = &[("*", Op::Multiply), ("/", Op::Divide), ("%", Op::Remainder)];

#[derive(Debug, Clone)]
pub(super) struct Syntax<'t> {
    pub node: Node<'t>,
    pub operands: Vec<Syntax<'t>>,
    pub start: usize,
    pub text: &'t str,
    size: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Node<'t> {
    /// Its digits, and how many of them are decimal places.
    Number(i128, u32),
    Word(Vec<u8>),
    Name(&'t str),
    Call(&'t str),
    Item(&'t str),
    Cell(&'t str),
    Not,
    Negate,
    Binary(Op),
}

/// Whether blanks may stand in an expression, or end it as they do in a range.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Blanks {
    Allowed,
    End,
}

pub(super) fn expression<'t>(cursor: &mut Cursor<'t>, blanks: Blanks) -> Result<Syntax<'t>> {
    ExpressionParser { cursor, blanks, depth: 0 }.disjunction()
}

struct ExpressionParser<'c, 't> {
    cursor: &'c mut Cursor<'t>,
    blanks: Blanks,
    depth: usize,
}

type Level<'c, 't> = fn(&mut ExpressionParser<'c, 't>) -> Result<Syntax<'t>>;

impl<'c, 't> ExpressionParser<'c, 't> {
    fn disjunction(&mut self) -> Result<Syntax<'t>> {
        self.joined("or", Op::Or, |parser| parser.joined("and", Op::And, Self::negation))
    }

    fn joined(&mut self, word: &str, op: Op, operand: Level<'c, 't>) -> Result<Syntax<'t>> {
        let start = self.start();
        let mut left = operand(self)?;
        while self.blanks == Blanks::Allowed && self.cursor.keyword(word) {
            let right = operand(self)?;
            left = self.node(start, Node::Binary(op), vec![left, right])?;
        }
        Ok(left)
    }

    fn negation(&mut self) -> Result<Syntax<'t>> {
        let start = self.start();
        if self.blanks == Blanks::Allowed && self.cursor.keyword("not") {
            let operand = self.nested(self.blanks, Self::negation)?;
            return self.node(start, Node::Not, vec![operand]);
        }
        self.comparison()
    }

    /// `a < b < c` is `a < b and b < c`.
    fn comparison(&mut self) -> Result<Syntax<'t>> {
        let first = self.start();
        let mut left = self.sum()?;
        let mut chain = None;
        while let Some(op) = self.operator(COMPARISONS) {
            let right = self.sum()?;
            let start = if chain.is_none() { first } else { left.start };
            let link = self.node(start, Node::Binary(op), vec![left, right.clone()])?;
            chain = Some(match chain {
                Some(chain) => self.node(first, Node::Binary(Op::And), vec![chain, link])?,
                None => link,
            });
            left = right;
        }
        Ok(chain.unwrap_or(left))
    }

    fn sum(&mut self) -> Result<Syntax<'t>> {
        self.chain(SUMS, |parser| parser.chain(PRODUCTS, Self::power))
    }

    fn chain(&mut self, operators: &[(&str, Op)], operand: Level<'c, 't>) -> Result<Syntax<'t>> {
        let start = self.start();
        let mut left = operand(self)?;
        while let Some(op) = self.operator(operators) {
            let right = operand(self)?;
            left = self.node(start, Node::Binary(op), vec![left, right])?;
        }
        Ok(left)
    }

    fn power(&mut self) -> Result<Syntax<'t>> {
        let start = self.start();
        if self.cursor.eat("-") {
            let operand = self.nested(self.blanks, Self::power)?;
            return self.node(start, Node::Negate, vec![operand]);
        }
        let base = self.atom()?;
        if self.operator(&[("^", Op::Power)]).is_none() {
            return Ok(base);
        }
        let power = self.nested(self.blanks, Self::power)?;
        self.node(start, Node::Binary(Op::Power), vec![base, power])
    }

    fn atom(&mut self) -> Result<Syntax<'t>> {
        let start = self.start();
        let (node, operands) = if self.cursor.eat("(") {
            let mut inner = self.enclosed(")", false)?.remove(0);
            (inner.start, inner.text) = (start, self.cursor.since(start));
            return Ok(inner);
        } else if self.cursor.peek() == Some('"') {
            (Node::Word(self.cursor.quoted()?), Vec::new())
        } else if self.cursor.peek().is_some_and(|first| first.is_ascii_digit()) {
            (self.number()?, Vec::new())
        } else if let Some(name) = self.cursor.name() {
            if self.cursor.eat("(") {
                (Node::Call(name), self.enclosed(")", true)?)
            } else if self.cursor.eat("[") {
                let mut indices = self.enclosed("]", false)?;
                if self.cursor.eat("[") {
                    indices.extend(self.enclosed("]", false)?);
                    (Node::Cell(name), indices)
                } else {
                    (Node::Item(name), indices)
                }
            } else {
                (Node::Name(name), Vec::new())
            }
        } else {
            let advice = match self.blanks {
                Blanks::End => "a range is LOW..HIGH, with blanks only inside parentheses",
                Blanks::Allowed => "write an expression such as `n - 1` or `sum(a) <= 1e5`",
            };
            return Err(self.cursor.expected("a number or a name", advice));
        };
        self.node(start, node, operands)
    }

    fn enclosed(&mut self, closer: &str, takes_several: bool) -> Result<Vec<Syntax<'t>>> {
        let mut operands = Vec::new();
        loop {
            operands.push(self.nested(Blanks::Allowed, Self::disjunction)?);
            self.cursor.skip_blanks();
            if !(takes_several && self.cursor.eat(",")) {
                self.cursor.expect(closer, "close each bracket on the line that opens it")?;
                return Ok(operands);
            }
        }
    }

    /// Such as `12`, `0.5`, `2.5e5` or `1e-6`.
    fn number(&mut self) -> Result<Node<'t>> {
        let start = self.cursor.at;
        let is_digit = |next: char| next.is_ascii_digit();
        let mut digits =
            self.cursor.take_while(|next| is_digit(next) || next == '_').replace('_', "");
        let mut after = |marks: &[&str]| {
            let mut ahead = *self.cursor;
            marks.iter().find(|mark| ahead.eat(mark))?;
            let taken = Some(ahead.take_while(is_digit)).filter(|taken| !taken.is_empty())?;
            *self.cursor = ahead;
            Some(taken)
        };
        let fraction = after(&["."]).unwrap_or_default();
        let size = |digits: &str| i64::from(digits.parse().unwrap_or(u16::MAX));
        let exponent = match after(&["e-", "E-"]) {
            Some(digits) => -size(digits),
            None => after(&["e+", "E+", "e", "E"]).map_or(0, size),
        };
        digits.push_str(fraction);
        let places = fraction.len() as i64 - exponent;
        let scale = 10_i128.checked_pow((-places).max(0) as u32);
        let value =
            digits.parse().ok().zip(scale).and_then(|(value, scale)| scale.checked_mul(value));
        match value {
            Some(value) if places <= MAX_PLACES.into() => {
                Ok(Node::Number(value, places.max(0) as u32))
            }
            Some(_) => Err((self.cursor)
                .error_at(start, format!("a number has at most {MAX_PLACES} decimal places"))
                .advise("write a longer one as text, as in x:[0-9]\".\"[0-9]{1,30}")),
            None => Err((self.cursor)
                .error_at(start, "this number does not fit in 128 bits")
                .advise("write a longer one as text, as in n:[1-9][0-9]{0,999}")),
        }
    }

    fn nested(&mut self, blanks: Blanks, level: Level<'c, 't>) -> Result<Syntax<'t>> {
        if self.depth == MAX_DEPTH {
            let cause = format!("an expression is nested at most {MAX_DEPTH} deep");
            return Err(self.cursor.error_at(self.cursor.at, cause).advise("simplify it"));
        }
        let outer = std::mem::replace(&mut self.blanks, blanks);
        self.depth += 1;
        let inner = level(self);
        self.depth -= 1;
        self.blanks = outer;
        inner
    }

    fn start(&mut self) -> usize {
        if self.blanks == Blanks::Allowed {
            self.cursor.skip_blanks();
        }
        self.cursor.at
    }

    fn operator(&mut self, operators: &[(&str, Op)]) -> Option<Op> {
        let before = *self.cursor;
        self.start();
        let found = operators.iter().find(|(token, _)| self.cursor.eat(token));
        if found.is_none() {
            *self.cursor = before;
        }
        found.map(|&(_, op)| op)
    }

    fn node(&self, start: usize, node: Node<'t>, operands: Vec<Syntax<'t>>) -> Result<Syntax<'t>> {
        let size = 1 + operands.iter().map(|operand| operand.size).sum::<usize>();
        if size > MAX_NODES {
            let cause = format!("an expression has at most {MAX_NODES} parts");
            return Err(self.cursor.error_at(start, cause).advise("write it as several"));
        }
        Ok(Syntax { node, operands, start, text: self.cursor.since(start), size })
    }
}
