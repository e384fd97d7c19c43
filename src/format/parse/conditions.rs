//! Hanging each part of a condition on the first point at which it can be checked. There the
//! reader can point at the value that breaks it, and the generator can still choose that value.

use super::Parser;
use super::functions::Uses;
use super::syntax::{Blanks, Node, Syntax, expression};
use crate::error::Result;
use crate::format::expr::Op;
use crate::format::model::{Check, FieldId, Point, ROOT, ScopeId, ScopeKind};

impl Parser<'_> {
    /// Reads a condition that stands in `scope`, or with `None` one that is added from outside.
    pub(super) fn condition(&mut self, scope: Option<ScopeId>) -> Result<()> {
        let syntax = expression(&mut self.cursor, Blanks::Allowed)?;
        self.end_of_statement()?;
        self.hang(&syntax, scope)
    }

    fn hang(&mut self, syntax: &Syntax, written_in: Option<ScopeId>) -> Result<()> {
        if syntax.node == Node::Binary(Op::And) {
            return syntax.operands.iter().try_for_each(|part| self.hang(part, written_in));
        }
        let id = self.scope_for(syntax, written_in)?;
        let condition = self.truth(syntax, id)?;
        let (format, scope) = (&self.format, &self.format.scopes[id]);
        let position = format.ready(&condition).max(scope.start);
        if position >= scope.end {
            let cause = format!("`{}` holds each item of a list to what comes later", syntax.text);
            return Err(self.error(syntax, cause, "compare the list's min() or max() instead"));
        }
        let check = Check { condition, text: syntax.text.into(), origin: self.origin.clone() };
        match format.points[position] {
            Point::RoundStart(scope) => self.format.scopes[scope].round_checks.push(check),
            Point::After(field) => self.format.fields[field].checks.push(check),
            Point::End(scope) => self.format.scopes[scope].end_checks.push(check),
        }
        Ok(())
    }

    /// A condition on one value of a list holds for each, so it moves into that list's scope.
    fn scope_for(&self, syntax: &Syntax, written_in: Option<ScopeId>) -> Result<ScopeId> {
        let format = &self.format;
        let mut uses = Uses::default();
        self.find_uses(syntax, written_in.unwrap_or(ROOT), &mut uses)?;
        let blocks = uses.lists.iter().map(|&field| self.block_around_list(field));
        let shared = blocks.reduce(|one, other| format.common_scope(one, other));
        let outer = written_in.or(shared).unwrap_or(ROOT);
        let inner = uses.values.iter().max().map(|&field| format.fields[field].scope);
        Ok(inner.filter(|&inner| format.encloses(outer, inner)).unwrap_or(outer))
    }

    /// The innermost block in each round of which a field is a list.
    fn block_around_list(&self, field: FieldId) -> ScopeId {
        let format = &self.format;
        let list = format.loop_around(format.fields[field].scope).unwrap_or(ROOT);
        let mut around = format.outwards(list).skip(1);
        around.find(|&scope| format.scopes[scope].kind == ScopeKind::Block).unwrap_or(ROOT)
    }
}
