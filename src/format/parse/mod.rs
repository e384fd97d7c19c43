//! From the notation to a [`Format`]. This file reads statements and blocks.

mod conditions;
mod cursor;
mod forms;
mod functions;
mod line;
mod resolve;
mod syntax;

use self::cursor::Cursor;
use self::syntax::{Blanks, expression};
use super::model::{
    Format, Point, Position, ROOT, Rounds, Scope, ScopeId, ScopeKind, Step, Terminator,
};
use crate::error::{Error, Result};

const MAX_BLOCK_DEPTH: usize = 12;
const REPEAT: &str = "write `repeat t {`, `repeat 1..100 until eof {` or \
    `repeat 1..100 until \"0 0\" {`";

struct Parser<'t> {
    cursor: Cursor<'t>,
    format: Format,
    /// Of a condition that is added to a format.
    origin: Option<String>,
}

impl Format {
    /// The longest text that is read as a format.
    pub const MAX_BYTES: usize = 32 << 10;

    /// An error has the line, the column and advice.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut parser = Parser::new(&text, Self::default())?;
        parser.add_scope(None, ScopeKind::Block, Rounds::Once);
        parser.statements(ROOT)?;
        if parser.cursor.peek().is_some() {
            let error = parser.cursor.error_at(parser.cursor.at, "this `}` closes no block");
            return Err(error.advise("remove it"));
        } else if parser.format.fields.is_empty() {
            return Err(Error::new("the format describes no input")
                .advise("write a line for each line of the input, such as n:1..100"));
        }
        parser.close(ROOT);
        parser.format.analyse();
        Ok(parser.format)
    }

    /// This format with one more condition, such as a group's `where`. One on a name from a block
    /// must hold in each round. Messages say that it comes from `origin`.
    pub fn with(&self, condition: &str, origin: &str) -> Result<Self> {
        let condition = condition.replace(['\r', '\n'], " ");
        let mut parser = Parser::new(&condition, self.clone())?;
        parser.origin = Some(origin.into());
        parser.condition(None)?;
        if parser.cursor.peek().is_some() {
            return Err(parser.cursor.expected("the end of the condition", "remove it"));
        }
        parser.format.analyse();
        Ok(parser.format)
    }
}

impl<'t> Parser<'t> {
    fn new(text: &'t str, format: Format) -> Result<Self> {
        if text.len() > Format::MAX_BYTES {
            let cause = format!("a format has at most {} KiB", Format::MAX_BYTES >> 10);
            return Err(Error::new(cause).advise("is this an input, and not its format?"));
        }
        Ok(Self { cursor: Cursor::new(text), format, origin: None })
    }

    /// Reads up to a `}` or the end of the text.
    fn statements(&mut self, scope: ScopeId) -> Result<()> {
        loop {
            self.cursor.skip_blanks();
            match self.cursor.peek() {
                None | Some('}') => return Ok(()),
                Some('\n') => self.cursor.at += 1,
                Some(_) => {
                    self.statement(scope)?;
                    self.end_of_statement()?;
                }
            }
        }
    }

    fn end_of_statement(&mut self) -> Result<()> {
        self.cursor.skip_blanks();
        if self.cursor.is_at_line_end() || self.cursor.peek() == Some('}') {
            return Ok(());
        }
        Err(self.cursor.expected("the end of the line", "join conditions with `and` or `or`"))
    }

    fn statement(&mut self, scope: ScopeId) -> Result<()> {
        let start = self.cursor.at;
        if self.cursor.keyword("require") {
            return self.condition(Some(scope));
        }
        if let Some(&Step::Scope(last)) = self.format.scopes[scope].body.last()
            && matches!(
                self.format.scopes[last].rounds,
                Rounds::Until { end: Terminator::File, .. }
            )
        {
            let error = self.cursor.error_at(start, "no line can follow `until eof`");
            return Err(error.advise("give the block a count, or a last line: until \"0\""));
        }
        if self.cursor.keyword("repeat") {
            let rounds = self.rounds(scope)?;
            self.block(start, scope, ScopeKind::Block, rounds)
        } else if self.cursor.keyword("if") {
            let condition = expression(&mut self.cursor, Blanks::Allowed)?;
            let (count, text) = (self.truth(&condition, scope)?, condition.text.into());
            self.block(start, scope, ScopeKind::Branch, Rounds::Count { count, text })
        } else if self.is_at_lines() {
            let count = expression(&mut self.cursor, Blanks::Allowed)?;
            let rounds =
                Rounds::Count { count: self.integer(&count, scope)?, text: count.text.into() };
            self.cursor.skip_blanks();
            if !self.cursor.eat("line:") {
                self.cursor
                    .expect("lines:", &format!("write `m lines:`; with no count, {REPEAT}"))?;
            }
            let lines = self.open(scope, ScopeKind::Lines, rounds);
            self.line(lines)?;
            self.close(lines);
            Ok(())
        } else {
            self.line(scope)
        }
    }

    /// Whether the line's first colon is that of `COUNT lines:`.
    fn is_at_lines(&self) -> bool {
        let rest = self.cursor.rest();
        let Some(end) = rest.find([':', '\n', '#']).filter(|&end| rest[end..].starts_with(':'))
        else {
            return false;
        };
        let count = rest[..end].strip_suffix("lines").or(rest[..end].strip_suffix("line"));
        !rest.starts_with('"') && count.is_some_and(|count| count.ends_with(char::is_whitespace))
    }

    fn rounds(&mut self, scope: ScopeId) -> Result<Rounds> {
        let before = self.cursor;
        let count = expression(&mut self.cursor, Blanks::Allowed)?;
        self.cursor.skip_blanks();
        if !self.cursor.eat("..") {
            return Ok(Rounds::Count {
                count: self.integer(&count, scope)?,
                text: count.text.into(),
            });
        }
        self.cursor = before;
        let range = self.range(scope, Blanks::Allowed, REPEAT)?;
        self.cursor.skip_blanks();
        if !self.cursor.keyword("until") {
            return Err(self.cursor.expected("`until`", REPEAT));
        }
        self.cursor.skip_blanks();
        let end = if self.cursor.keyword("eof") {
            Terminator::File
        } else if self.cursor.peek() == Some('"') {
            Terminator::Line(self.cursor.quoted()?)
        } else {
            return Err(self.cursor.expected("`eof` or a line in quotes", REPEAT));
        };
        Ok(Rounds::Until { range, end })
    }

    fn block(
        &mut self,
        start: usize,
        outer: ScopeId,
        kind: ScopeKind,
        rounds: Rounds,
    ) -> Result<()> {
        if self.format.outwards(outer).count() > MAX_BLOCK_DEPTH {
            let cause = format!("blocks are nested at most {MAX_BLOCK_DEPTH} deep");
            return Err(self.cursor.error_at(start, cause).advise("is a `}` missing above?"));
        }
        self.cursor.skip_blanks();
        let advice = if kind == ScopeKind::Block { REPEAT } else { "write `if n > 0 {`" };
        self.cursor.expect("{", advice)?;
        let scope = self.open(outer, kind, rounds);
        self.statements(scope)?;
        if !self.cursor.eat("}") {
            let error = self.cursor.error_at(start, "this block is not closed");
            return Err(error.advise("end it with `}` on a line of its own"));
        } else if kind == ScopeKind::Block && self.format.scopes[scope].body.is_empty() {
            let error = self.cursor.error_at(start, "this block describes no line");
            return Err(error.advise("put in it the lines that are repeated"));
        }
        self.close(scope);
        Ok(())
    }

    fn open(&mut self, parent: ScopeId, kind: ScopeKind, rounds: Rounds) -> ScopeId {
        let scope = self.add_scope(Some(parent), kind, rounds);
        self.format.scopes[parent].body.push(Step::Scope(scope));
        scope
    }

    fn add_scope(&mut self, parent: Option<ScopeId>, kind: ScopeKind, rounds: Rounds) -> ScopeId {
        let id = self.format.scopes.len();
        self.format.scopes.push(Scope {
            parent,
            kind,
            rounds,
            body: Vec::new(),
            start: self.format.points.len(),
            end: Position::MAX,
            resets: Vec::new(),
            outer_lists: Vec::new(),
            round_checks: Vec::new(),
            end_checks: Vec::new(),
        });
        self.format.points.push(Point::RoundStart(id));
        id
    }

    fn close(&mut self, scope: ScopeId) {
        self.format.scopes[scope].end = self.format.points.len();
        self.format.points.push(Point::End(scope));
    }
}
