//! Giving an expression's names their meaning, and checking its types.

use std::fmt::Display;

use super::Parser;
use super::syntax::{Node, Syntax};
use crate::error::{Error, Result};
use crate::format::expr::{Expr, MAX_SHORT_TEXT, Op, text_key};
use crate::format::model::{FieldId, Form, Function, Position, Rounds, ScopeId, ScopeKind};

/// The most that an intermediate result may have.
const MAX_RESULT_PLACES: u32 = 36;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    /// With this many decimal places.
    Number(u32),
    Truth,
    Text,
}

pub(super) type Typed = (Expr, Type);

impl Parser<'_> {
    pub(super) fn error(&self, at: &Syntax, cause: impl Display, advice: impl Display) -> Error {
        self.cursor.error_at(at.start, cause).advise(advice)
    }

    /// The meaning of an expression that stands in `scope`.
    pub(super) fn resolve(&mut self, syntax: &Syntax, scope: ScopeId) -> Result<Typed> {
        let operands = &syntax.operands;
        match syntax.node {
            Node::Number(value, places) => Ok((Expr::Const(value), Type::Number(places))),
            Node::Word(ref word) => {
                if word.len() > MAX_SHORT_TEXT {
                    self.format.long_words.push(word.clone());
                }
                Ok((Expr::Const(text_key(word)), Type::Text))
            }
            Node::Name(name) => self.name(syntax, name, scope),
            Node::Item(name) => self.indexed(syntax, name, scope, false),
            Node::Cell(name) => self.cell(syntax, name, scope),
            Node::Call(name) => self.call(syntax, name, scope),
            Node::Not => {
                let operand = self.truth(&operands[0], scope)?;
                Ok((self.binary(syntax, Op::Equal, operand, Expr::Const(0))?, Type::Truth))
            }
            Node::Negate => {
                let (operand, places) = self.number(&operands[0], scope)?;
                let negated = self.binary(syntax, Op::Subtract, Expr::Const(0), operand)?;
                Ok((negated, Type::Number(places)))
            }
            Node::Binary(op @ (Op::And | Op::Or)) => {
                let left = self.truth(&operands[0], scope)?;
                let right = self.truth(&operands[1], scope)?;
                Ok((self.binary(syntax, op, left, right)?, Type::Truth))
            }
            Node::Binary(op) => {
                let left = self.operand(&operands[0], &operands[1], scope)?;
                let right = self.operand(&operands[1], &operands[0], scope)?;
                self.combine(syntax, op, left, right)
            }
        }
    }

    fn operand(&mut self, syntax: &Syntax, other: &Syntax, scope: ScopeId) -> Result<Typed> {
        match syntax.node {
            Node::Item(name) => self.indexed(syntax, name, scope, is_character(other)),
            _ => self.resolve(syntax, scope),
        }
    }

    /// `name[...]`. After a list of texts, that could be one of the texts or a character of each.
    fn indexed(
        &mut self,
        at: &Syntax,
        name: &str,
        scope: ScopeId,
        faces_character: bool,
    ) -> Result<Typed> {
        let field = self.field_named(at, name, scope)?;
        let index = self.integer(&at.operands[0], scope)?;
        let item = self.item(at, field, index, scope)?;
        let list = self.format.loop_around(self.format.fields[field].scope);
        let is_after_list = list.is_some_and(|list| self.format.scopes[list].end != Position::MAX);
        let has_long_texts = match &self.format.fields[field].form {
            Form::Words(words) => words.iter().all(|word| word.len() > 1),
            _ => self.format.declared_limits(field).1 > 1,
        };
        let is_clear = is_character(at) || faces_character && has_long_texts;
        if matches!(item.0, Expr::Character(..)) && is_after_list && !is_clear {
            let index = at.operands[0].text;
            let cause = format!("`{}` could be one of the texts, or a character of each", at.text);
            let advice = format!(
                "for a character, write char({name}, {index}); for a condition on one text, \
                 write `index({name}) != {index} or ...` with plain `{name}` in it"
            );
            return Err(self.error(at, cause, advice));
        }
        Ok(item)
    }

    /// `name[row][column]`, after lines that each hold an array or a text of one length.
    fn cell(&mut self, at: &Syntax, name: &str, scope: ScopeId) -> Result<Typed> {
        let id = self.field_named(at, name, scope)?;
        let (format, field) = (&self.format, &self.format.fields[id]);
        let home = &format.scopes[field.scope];
        let (function, rows, width) = match (&field.form, &home.rounds, home.kind) {
            (_, Rounds::Count { count, .. }, ScopeKind::Array) => {
                (Function::Items, home.parent, Some(count))
            }
            (Form::Text(_), ..) if field.range.low == field.range.high => {
                (Function::Characters, Some(field.scope), Some(&field.range.low))
            }
            _ => (Function::Items, None, None),
        };
        let is_grid = |(rows, width): &(ScopeId, &Expr)| {
            let around = format.scopes[*rows].parent.and_then(|parent| format.loop_around(parent));
            format.scopes[*rows].is_loop()
                && format.ready(width) < format.scopes[*rows].start
                && !format.encloses(*rows, scope)
                && around.is_none_or(|around| format.encloses(around, scope))
        };
        let Some((_, width)) = rows.zip(width).filter(is_grid) else {
            let advice = "a cell is named after lines of one width, such as `h lines: a[w]:0..9` \
                or `h lines: a:[.#]{w}`; a condition on every cell has plain `a`, line(a) and index(a)";
            return Err(self.error(at, format!("`{name}` is no grid here"), advice));
        };
        let width = width.clone();
        let (value, kind) = self.value_of(id);
        let list = self.add_list(at, function, vec![value], id, scope)?;
        let (row, column) =
            (self.integer(&at.operands[0], scope)?, self.integer(&at.operands[1], scope)?);
        Ok((Expr::Cell(list, row.into(), column.into(), width.into()), kind))
    }

    /// `char(name, index)`.
    pub(super) fn character(
        &mut self,
        text: &Syntax,
        index: &Syntax,
        scope: ScopeId,
    ) -> Result<Typed> {
        let (Expr::Text(field), _) = self.resolve(text, scope)? else {
            return Err(self.error(
                text,
                "char() takes the name of a text",
                "write it as in char(s, 1)",
            ));
        };
        Ok((Expr::Character(field, self.integer(index, scope)?.into()), Type::Text))
    }

    pub(super) fn combine(&self, at: &Syntax, op: Op, left: Typed, right: Typed) -> Result<Typed> {
        let (Some(left_places), Some(right_places)) = (places_of(left.1), places_of(right.1))
        else {
            if left.1 == right.1 && matches!(op, Op::Equal | Op::Unequal) {
                return Ok((self.binary(at, op, left.0, right.0)?, Type::Truth));
            }
            let advice = "compare text with text by == or !=, or take its len() or a count()";
            return Err(self.error(at, format!("`{}` uses text as a number", at.text), advice));
        };
        let (mut left, mut right) = (left.0, right.0);
        let places = match (op, &right) {
            (Op::Multiply, _) => left_places + right_places,
            (Op::Power, &Expr::Const(power @ 0..100)) if right_places == 0 => {
                left_places * power as u32
            }
            (Op::Divide | Op::Power, _) if left_places + right_places > 0 => {
                let cause = format!("`{}` may have no exact decimal value", at.text);
                return Err(self.error(at, cause, "multiply instead, as in `2 * x <= y`"));
            }
            _ => {
                let places = left_places.max(right_places);
                left = self.scaled(at, left, places - left_places)?;
                right = self.scaled(at, right, places - right_places)?;
                places
            }
        };
        if places > MAX_RESULT_PLACES {
            let cause = format!("`{}` has more than {MAX_RESULT_PLACES} decimal places", at.text);
            return Err(self.error(at, cause, "check this in a validator program"));
        }
        let kind = if op.gives_truth() { Type::Truth } else { Type::Number(places) };
        Ok((self.binary(at, op, left, right)?, kind))
    }

    pub(super) fn binary(&self, at: &Syntax, op: Op, left: Expr, right: Expr) -> Result<Expr> {
        Expr::binary(op, left, right).map_err(|fault| {
            let advice = "numbers are exact integers of 128 bits, up to about 1.7e38";
            self.error(at, format!("`{}` {}", at.text, fault.phrase()), advice)
        })
    }

    fn scaled(&self, at: &Syntax, expr: Expr, more_places: u32) -> Result<Expr> {
        self.binary(at, Op::Multiply, expr, Expr::Const(10_i128.pow(more_places)))
    }

    /// A number, and its decimal places. A truth counts as 0 or 1.
    pub(super) fn number(&mut self, syntax: &Syntax, scope: ScopeId) -> Result<(Expr, u32)> {
        let (expr, kind) = self.resolve(syntax, scope)?;
        let cause = format!("`{}` is text, and a number is needed", syntax.text);
        let places = places_of(kind).ok_or_else(|| self.error(syntax, cause, "take its len()"))?;
        Ok((expr, places))
    }

    pub(super) fn integer(&mut self, syntax: &Syntax, scope: ScopeId) -> Result<Expr> {
        self.in_places(syntax, scope, 0)
    }

    /// A number, in units of the last of these decimal places.
    pub(super) fn in_places(&mut self, at: &Syntax, scope: ScopeId, places: u32) -> Result<Expr> {
        match self.number(at, scope)? {
            (expr, own) if own <= places => self.scaled(at, expr, places - own),
            _ => Err(self.error(
                at,
                format!("`{}` has more decimal places than the {places} allowed here", at.text),
                "a decimal number is declared as in x:real(0.5..10, 6)",
            )),
        }
    }

    pub(super) fn truth(&mut self, syntax: &Syntax, scope: ScopeId) -> Result<Expr> {
        match self.resolve(syntax, scope)? {
            (expr, Type::Truth) => Ok(expr),
            _ => Err(self.error(
                syntax,
                format!("`{}` is a value, and a condition is needed", syntax.text),
                "compare it with something, as in `n <= 1000`",
            )),
        }
    }

    fn name(&mut self, at: &Syntax, name: &str, scope: ScopeId) -> Result<Typed> {
        if self.is_round_number(name) {
            let advice = "it numbers the rounds of a block, lines or array, from 1";
            let around = self.format.loop_around(scope);
            let around = around.ok_or_else(|| self.error(at, "`index` is in no list", advice))?;
            return Ok((Expr::Round(around), Type::Number(0)));
        }
        let field = self.field_named(at, name, scope)?;
        let home = self.format.fields[field].scope;
        if self.format.encloses(home, scope) {
            return Ok(self.value_of(field));
        }
        if self.are_side_by_side(home, scope) {
            return self.item(at, field, Expr::Round(scope), scope);
        }
        let advice = format!("take sum({name}), min({name}), max({name}) or an item, {name}[1]");
        Err(self.error(at, format!("`{name}` is a list here"), advice))
    }

    pub(super) fn is_round_number(&self, name: &str) -> bool {
        name == "index" && self.format.fields.iter().all(|field| field.name != name)
    }

    /// Whether two lists are sure to be equally long, so that their items go in pairs.
    fn are_side_by_side(&self, one: ScopeId, other: ScopeId) -> bool {
        let (one, other) = (&self.format.scopes[one], &self.format.scopes[other]);
        one.parent == other.parent
            && matches!((&one.rounds, &other.rounds),
                (Rounds::Count { count, .. }, Rounds::Count { count: same, .. }) if count == same)
    }

    fn value_of(&mut self, id: FieldId) -> Typed {
        let field = &mut self.format.fields[id];
        if field.is_number() {
            return (Expr::Field(id), Type::Number(field.places()));
        }
        field.keeps_text = true;
        (Expr::Text(id), Type::Text)
    }

    fn item(&mut self, at: &Syntax, field: FieldId, index: Expr, scope: ScopeId) -> Result<Typed> {
        let (value, kind) = self.value_of(field);
        if kind == Type::Text && self.format.encloses(self.format.fields[field].scope, scope) {
            return Ok((Expr::Character(field, index.into()), Type::Text));
        }
        let list = self.add_list(at, Function::Items, vec![value], field, scope)?;
        self.format.lists[list].text = self.format.fields[field].name.clone();
        self.format.lists[list].places = places_of(kind).unwrap_or(0);
        Ok((Expr::Item(list, index.into()), kind))
    }

    pub(super) fn field_named(&self, at: &Syntax, name: &str, scope: ScopeId) -> Result<FieldId> {
        let fields = &self.format.fields;
        let named: Vec<_> = (0..fields.len()).filter(|&id| fields[id].name == name).collect();
        let in_view = named.iter().find(|&&id| self.format.encloses(fields[id].scope, scope));
        match (in_view, &named[..]) {
            (Some(&id), _) | (None, &[id]) => Ok(id),
            (None, []) => {
                let names = fields.iter().map(|field| field.name.as_str());
                let names: Vec<_> = names.filter(|name| !name.is_empty()).collect();
                let advice = match names.is_empty() {
                    true => format!("declare it first, as in {name}:1..100"),
                    false => format!("the names declared so far are {}", names.join(", ")),
                };
                Err(self.error(at, format!("`{name}` is not declared before this"), advice))
            }
            _ => Err(self.error(
                at,
                format!("`{name}` is declared in several alternatives"),
                "give each a name of its own",
            )),
        }
    }
}

/// Whether it can only be one character: `"#"`, `char(s, 1)`, or a text at a place that follows from
/// its own length.
fn is_character(syntax: &Syntax) -> bool {
    fn uses(syntax: &Syntax, name: &str) -> bool {
        let is_length = syntax.node == Node::Call("len")
            && syntax.operands.iter().any(|operand| operand.node == Node::Name(name));
        is_length || syntax.operands.iter().any(|operand| uses(operand, name))
    }
    match &syntax.node {
        Node::Word(word) => word.len() == 1,
        Node::Item(name) => uses(syntax, name),
        node => *node == Node::Call("char"),
    }
}

fn places_of(kind: Type) -> Option<u32> {
    match kind {
        Type::Number(places) => Some(places),
        Type::Truth => Some(0),
        Type::Text => None,
    }
}
