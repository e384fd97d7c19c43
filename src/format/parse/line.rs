//! One line of the input: its values, arrays and alternatives.

use super::Parser;
use super::forms::words_form;
use super::syntax::{Blanks, expression};
use crate::error::Result;
use crate::format::expr::ANY;
use crate::format::model::{
    Field, FieldId, Form, Point, Range, Rounds, ScopeId, ScopeKind, Step, Terminator,
};

const MAX_FIELDS: usize = 500;
const VALUES: &str = "a line holds values such as n:1..100, a[n]:0..9, s:[a-z]{1,10} or \"word\"";
const CHOICE: &str = "write it as in (\"add\"|\"drop\"), or with one form last: (\"?\"|1..9)";
const ALTERNATIVES: &str = "start each alternative with a fixed word of its own, as in \
    \"add\" x:1..9 | \"drop\"; only the last may have none";

impl Parser<'_> {
    pub(super) fn line(&mut self, scope: ScopeId) -> Result<()> {
        self.cursor.skip_blanks();
        if self.has_alternatives() {
            self.alternatives(scope)?;
        } else {
            self.values(scope, false)?;
        }
        self.format.scopes[scope].body.push(Step::Newline);
        Ok(())
    }

    /// Whether a `|` stands on the rest of the line, outside brackets and quotes.
    fn has_alternatives(&self) -> bool {
        let (mut ahead, mut closers) = (self.cursor, Vec::new());
        while let Some(next) = ahead.take() {
            match (closers.last(), next) {
                (Some(&closer), _) if closer == next => drop(closers.pop()),
                (Some('"' | ']'), '\\') => drop(ahead.take()),
                (Some('"' | ']'), _) => {}
                (_, '"') => closers.push('"'),
                (_, '[') => closers.push(']'),
                (_, '(') => closers.push(')'),
                (None, '|') => return true,
                (None, '#') => break,
                _ => {}
            }
        }
        false
    }

    /// What stands before the first fixed word is shared, so each alternative must repeat it.
    fn alternatives(&mut self, scope: ScopeId) -> Result<()> {
        let start = self.cursor.at;
        self.values(scope, true)?;
        let shared: Vec<_> = self.cursor.since(start).split_whitespace().collect();
        let choice = self.open(scope, ScopeKind::Branch, Rounds::Choice);
        let mut taken: Vec<Vec<u8>> = Vec::new();
        loop {
            let start = self.cursor.at;
            let alternative = self.open(choice, ScopeKind::Branch, Rounds::Once);
            if self.is_at_last_value() {
                return Err(self.cursor.expected("a fixed word", ALTERNATIVES));
            }
            self.values(alternative, false)?;
            self.close(alternative);
            let words = self.format.leading_words(alternative).map(|(_, words)| words.to_vec());
            let is_last = !self.cursor.eat("|");
            match words {
                Some(words) if words.iter().all(|word| !taken.contains(word)) => {
                    taken.extend(words)
                }
                None if is_last => {}
                _ => {
                    let cause = "nothing tells this alternative from the others";
                    return Err(self.cursor.error_at(start, cause).advise(ALTERNATIVES));
                }
            }
            if is_last {
                self.close(choice);
                return Ok(());
            }
            for word in &shared {
                self.cursor.skip_blanks();
                self.cursor.expect(word, "alternatives are alike up to their first fixed word")?;
            }
            self.cursor.skip_blanks();
        }
    }

    fn is_at_last_value(&self) -> bool {
        self.cursor.is_at_line_end() || matches!(self.cursor.peek(), Some('|' | '}'))
    }

    fn is_at_words(&self) -> bool {
        let mut ahead = self.cursor;
        if ahead.name().is_some() && ahead.eat(":") {
            ahead.skip_blanks();
        }
        if ahead.eat("(") {
            ahead.skip_blanks();
        }
        ahead.peek() == Some('"')
    }

    fn values(&mut self, scope: ScopeId, stops_at_words: bool) -> Result<()> {
        let mut is_joined = false;
        while !(stops_at_words && !is_joined && self.is_at_words()) {
            let start = self.cursor.at;
            let is_open_ended = self.value(scope)?;
            let id = self.format.fields.len() - 1;
            let is_separated = self.cursor.skip_blanks();
            if self.is_at_last_value() && !is_joined {
                break;
            }
            let joins_next = self.cursor.eat("~");
            let field = &mut self.format.fields[id];
            (field.joins_previous, field.joins_next) = (is_joined, joins_next);
            if (is_joined || joins_next) && field.scope != scope {
                let cause = "an array, or a choice of a word and a form, cannot be joined";
                let advice = "`~` stands between single values, as in a:1..9 ~ \"/\" ~ b:1..9";
                return Err(self.cursor.error_at(start, cause).advise(advice));
            }
            is_joined = joins_next;
            self.cursor.skip_blanks();
            if self.is_at_last_value() && !is_joined {
                break;
            } else if is_open_ended && !self.end_array_at_word(id) && !self.is_delimited(id) {
                let cause = "this takes the rest of the line, so nothing can follow it";
                let advice = "put it last on its line, or end a text at a character that it \
                    cannot hold, as in s:[^,]{1,9} ~ \",\"";
                return Err(self.cursor.error_at(start, cause).advise(advice));
            } else if !is_separated && !is_joined {
                return Err(self.cursor.expected("a blank", VALUES));
            }
        }
        Ok(())
    }

    /// Whether a text is joined to a fixed word that starts with none of its characters.
    fn is_delimited(&self, field: FieldId) -> bool {
        let field = &self.format.fields[field];
        let (Form::Text(pieces), Ok(word)) = (&field.form, { self.cursor }.quoted()) else {
            return false;
        };
        let is_foreign = |&first: &u8| pieces.iter().all(|piece| !piece.class.has(first));
        field.joins_next && word.first().is_some_and(is_foreign)
    }

    /// If a field is an array with no count and a fixed word is next, lets that word end it.
    fn end_array_at_word(&mut self, field: FieldId) -> bool {
        let own = self.format.fields[field].scope;
        let (scope, mut ahead) = (self.format.loop_around(own).unwrap_or(own), self.cursor);
        let word = ahead.quoted().ok().filter(|word| !word.is_empty() && ahead.peek() != Some('['));
        match (&mut self.format.scopes[scope].rounds, word) {
            (Rounds::Until { end: end @ Terminator::Newline, .. }, Some(word)) => {
                *end = Terminator::Word(word);
                true
            }
            _ => false,
        }
    }

    /// Reads one value or array. Returns whether it takes the rest of the line.
    fn value(&mut self, outer: ScopeId) -> Result<bool> {
        let start = self.cursor.at;
        if self.format.fields.len() >= MAX_FIELDS {
            let cause = format!("a format has at most {MAX_FIELDS} values");
            return Err(self.cursor.error_at(start, cause).advise("use arrays and `m lines:`"));
        } else if self.cursor.peek() == Some('"') {
            let word = self.cursor.quoted()?;
            self.add_field(outer, "", words_form(vec![word], self.cursor.since(start)));
            return Ok(false);
        }
        let Some(name) = self.cursor.name() else {
            let advice = match self.cursor.peek() {
                Some('+' | '-' | '*' | '/') => "in a range, blanks stand only inside parentheses",
                _ => VALUES,
            };
            return Err(self.cursor.expected("a name or a fixed word", advice));
        };
        self.check_name(start, name, outer)?;
        let scope = if self.cursor.eat("[") { self.array(outer)? } else { outer };
        let advice = match name {
            "require" => "`require` stands on a line of its own",
            _ => VALUES,
        };
        self.cursor.expect(":", advice)?;
        self.cursor.skip_blanks();
        let first = self.format.fields.len();
        self.named(scope, name)?;
        let own = &self.format.fields[first..];
        let takes_spaces = own.iter().any(Field::takes_spaces);
        if scope == outer {
            return Ok(takes_spaces);
        } else if takes_spaces || own.iter().any(|field| !field.is_number() && field.limits.0 < 1) {
            let cause = "the items of an array cannot be empty or hold a space";
            return Err(self
                .cursor
                .error_at(start, cause)
                .advise("put each on a line: `n lines:`"));
        }
        self.close(scope);
        Ok(matches!(self.format.scopes[scope].rounds, Rounds::Until { .. }))
    }

    /// What follows a name's colon. `("?"|1..9)` is two alternatives, and the name is the second's.
    fn named(&mut self, scope: ScopeId, name: &str) -> Result<()> {
        let start = self.cursor.at;
        let Some(words) = self.listed_words()? else {
            let form = self.form(scope)?;
            self.add_field(scope, name, form);
            return Ok(());
        };
        if self.cursor.eat(")") {
            self.add_field(scope, name, words_form(words, self.cursor.since(start)));
            return Ok(());
        }
        let choice = self.open(scope, ScopeKind::Branch, Rounds::Choice);
        let fixed = self.open(choice, ScopeKind::Branch, Rounds::Once);
        let text = self.cursor.since(start + 1).trim_end_matches('|').trim_end();
        self.add_field(fixed, "", words_form(words, text));
        self.close(fixed);
        let other = self.open(choice, ScopeKind::Branch, Rounds::Once);
        let form = self.form(other)?;
        self.add_field(other, name, form);
        self.close(other);
        self.close(choice);
        self.cursor.skip_blanks();
        self.cursor.expect(")", CHOICE)
    }

    /// Reads `("a"|"b"` up to its `)`, or up to a last choice that is no fixed word.
    fn listed_words(&mut self) -> Result<Option<Vec<Vec<u8>>>> {
        let mut ahead = self.cursor;
        if !ahead.eat("(") || (ahead.skip_blanks(), ahead.peek()).1 != Some('"') {
            return Ok(None);
        }
        self.cursor = ahead;
        let mut words = Vec::new();
        while self.cursor.peek() == Some('"') {
            words.push(self.cursor.quoted()?);
            self.cursor.skip_blanks();
            if self.cursor.peek() != Some(')') {
                self.cursor.expect("|", CHOICE)?;
                self.cursor.skip_blanks();
                if self.cursor.peek() == Some(')') {
                    return Err(self.cursor.expected("a fixed word or a form", CHOICE));
                }
            }
        }
        Ok(Some(words))
    }

    /// What follows `[`: a count, or a range of counts if the line's end or a fixed word shows it.
    fn array(&mut self, outer: ScopeId) -> Result<ScopeId> {
        let before = self.cursor;
        let count = expression(&mut self.cursor, Blanks::Allowed)?;
        self.cursor.skip_blanks();
        let rounds = if self.cursor.eat("..") {
            self.cursor = before;
            Rounds::Until {
                range: self.range(outer, Blanks::Allowed, "")?,
                end: Terminator::Newline,
            }
        } else {
            Rounds::Count { count: self.integer(&count, outer)?, text: count.text.into() }
        };
        self.cursor.skip_blanks();
        self.cursor.expect("]", "write an array as in a[n]:1..100")?;
        Ok(self.open(outer, ScopeKind::Array, rounds))
    }

    /// Only the alternatives of one line may share a name.
    fn check_name(&self, at: usize, name: &str, scope: ScopeId) -> Result<()> {
        let format = &self.format;
        let clashes = |field: &Field| {
            let shared = format.common_scope(field.scope, scope);
            field.name == name && format.scopes[shared].rounds != Rounds::Choice
        };
        let cause = if matches!(name, "and" | "or" | "not" | "until") {
            format!("`{name}` is a word of the notation")
        } else if format.fields.iter().any(clashes) {
            format!("`{name}` is declared twice")
        } else {
            return Ok(());
        };
        Err(self.cursor.error_at(at, cause).advise("give this one another name"))
    }

    fn add_field(&mut self, scope: ScopeId, name: &str, (form, range): (Form, Range)) {
        let id = self.format.fields.len();
        self.format.fields.push(Field {
            name: name.into(),
            form,
            range,
            scope,
            position: self.format.points.len(),
            joins_previous: false,
            joins_next: false,
            feeds: Vec::new(),
            checks: Vec::new(),
            keeps_text: false,
            limits: ANY,
            is_count: false,
        });
        self.format.fields[id].limits = self.format.declared_limits(id);
        self.format.points.push(Point::After(id));
        self.format.scopes[scope].body.push(Step::Value(id));
    }
}
