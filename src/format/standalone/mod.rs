//! A format as a validator in Python, for a judge that does not have the grader: `runtime.py`, and
//! then a function that walks the format as the reader does.

mod expression;

use std::fmt::{Display, Write};

use self::expression::{bytes, string};
use super::expr::text_key;
use super::model::{
    CharClass, Check, FieldId, Form, Format, ROOT, Rounds, ScopeId, ScopeKind, Step, Terminator,
};
use super::number;
use crate::error::Result;

const RUNTIME: &str = include_str!("runtime.py");

impl Format {
    /// The source of a Kattis input validator in Python 3. Each group is a name and a condition,
    /// to which the argument `--group NAME` holds an input too.
    pub fn standalone_validator(
        &self,
        groups: &[(impl AsRef<str>, impl AsRef<str>)],
    ) -> Result<String> {
        let mut source = [RUNTIME, &function(self, "whole")].concat();
        let mut table = String::new();
        for (index, (name, condition)) in groups.iter().enumerate() {
            let origin = format!("the `where` of group {}", name.as_ref());
            source +=
                &function(&self.with(condition.as_ref(), &origin)?, &format!("group_{index}"));
            let _ = writeln!(table, "    {}: group_{index},", string(name.as_ref()));
        }
        Ok(format!(
            "{source}\n\nGROUPS: dict[str, Validator] = {{\n{table}}}\n\n\
             if __name__ == \"__main__\":\n    sys.exit(main(whole, GROUPS))\n"
        ))
    }
}

/// Field 3 is `v3`, and its text `t3`. List 3 is `c3`, and the round of scope 3 is `r3`.
fn function(format: &Format, name: &str) -> String {
    let mut writer = PythonWriter { format, source: String::new(), depth: 0 };
    writer.line(format_args!("\n\ndef {name}(reader: Reader) -> None:"));
    writer.depth = 1;
    let long_words = format.long_words.iter().map(|it| format!("{}: {}", bytes(it), text_key(it)));
    let long_words = Vec::from_iter(long_words).join(", ");
    writer.line(format_args!("long_words: dict[bytes, int] = {{{long_words}}}"));
    for (id, field) in format.fields.iter().enumerate() {
        let Form::Text(pieces) = &field.form else { continue };
        for (index, piece) in pieces.iter().enumerate() {
            writer.line(format_args!("class_{id}_{index} = re.compile({})", pattern(&piece.class)));
        }
    }
    writer.scope(ROOT);
    writer.source
}

fn pattern(class: &CharClass) -> String {
    let members = class.members.iter().flat_map(|&byte| {
        let needs_escape = byte.is_ascii_punctuation();
        needs_escape.then_some(b'\\').into_iter().chain([byte])
    });
    bytes(&[b"[", &Vec::from_iter(members)[..], b"]*"].concat())
}

fn words(words: &[Vec<u8>], joins_next: bool) -> String {
    let words = Vec::from_iter(words.iter().map(|word| bytes(word))).join(", ");
    format!("[{words}], {}", expression::truth(joins_next))
}

struct PythonWriter<'f> {
    format: &'f Format,
    source: String,
    depth: usize,
}

impl PythonWriter<'_> {
    fn line(&mut self, code: impl Display) {
        let _ = writeln!(self.source, "{}{code}", "    ".repeat(self.depth));
    }

    fn indented(&mut self, head: impl Display, body: impl FnOnce(&mut Self)) {
        self.line(format_args!("{head}:"));
        self.depth += 1;
        let before = self.source.len();
        body(self);
        if self.source.len() == before {
            self.line("pass");
        }
        self.depth -= 1;
    }

    fn scope(&mut self, id: ScopeId) {
        let (format, scope) = (self.format, &self.format.scopes[id]);
        match &scope.rounds {
            Rounds::Once => self.round(id),
            Rounds::Choice => self.choice(id),
            Rounds::Count { count, .. } => {
                self.rounds(id, format!("counted({})", format.in_python(count)));
            }
            Rounds::Until { range, end } => {
                let is_at_end = match end {
                    Terminator::File => "reader.is_at_end".into(),
                    Terminator::Newline => "lambda: reader.is_at_line(b\"\")".into(),
                    Terminator::Word(word) => format!("lambda: reader.is_at_word({})", bytes(word)),
                    Terminator::Line(last) => format!("lambda: reader.is_at_line({})", bytes(last)),
                };
                let (low, high) = (format.in_python(&range.low), format.in_python(&range.high));
                self.rounds(
                    id,
                    format!("until({is_at_end}, {low}, {high}, {})", string(&range.text)),
                );
                if let Terminator::Line(last) = end {
                    self.line(format_args!("reader.newline({})", bytes(last)));
                }
            }
        }
        self.checks(&scope.end_checks);
    }

    fn rounds(&mut self, id: ScopeId, numbers: String) {
        let may_be_empty = self.format.scopes[id].kind == ScopeKind::Block;
        let numbers = if may_be_empty { format!("reader.blocks({numbers})") } else { numbers };
        self.indented(format_args!("for r{id} in {numbers}"), |writer| writer.round(id));
    }

    fn start_round(&mut self, id: ScopeId) {
        let scope = &self.format.scopes[id];
        scope.resets.iter().for_each(|list| self.line(format_args!("c{list} = Column()")));
        self.checks(&scope.round_checks);
    }

    fn round(&mut self, id: ScopeId) {
        self.start_round(id);
        for step in &self.format.scopes[id].body {
            match *step {
                Step::Value(field) => self.value(field),
                Step::Scope(inner) => self.scope(inner),
                Step::Newline => self.line("reader.newline()"),
            }
        }
    }

    /// Only the last alternative may lack a fixed word, so it is also the one to fail on.
    fn choice(&mut self, id: ScopeId) {
        let format = self.format;
        self.start_round(id);
        let alternatives: Vec<_> = format.alternatives(id).collect();
        let starts = alternatives.iter().filter_map(|&it| format.leading_words(it));
        let starts = starts.map(|(field, own)| format!("({})", words(own, field.joins_next)));
        self.line(format_args!(
            "r{id} = reader.alternative([{}])",
            Vec::from_iter(starts).join(", ")
        ));
        for (index, &alternative) in alternatives.iter().enumerate() {
            let head = match index + 1 == alternatives.len() {
                true => format!("if r{id} in (-1, {index})"),
                false => format!("if r{id} == {index}"),
            };
            self.indented(head, |writer| writer.scope(alternative));
        }
    }

    fn value(&mut self, id: FieldId) {
        let (format, field) = (self.format, &self.format.fields[id]);
        let shown = if field.name.is_empty() { &field.range.text } else { &field.name };
        let name = string(shown);
        if !field.joins_previous {
            self.line(format_args!("reader.space({name})"));
        }
        let word = |joined| if field.joins_next { joined } else { "WORD" };
        match &field.form {
            Form::Number { width: width @ 1.., .. } => {
                self.line(format_args!("v{id} = reader.padded({name}, {width})"));
            }
            Form::Number { places: 0, .. } => {
                self.line(format_args!(
                    "v{id} = reader.integer({name}, {})",
                    word("JOINED_INTEGER")
                ));
            }
            Form::Number { min_places, places, .. } => {
                let word = word("JOINED_DECIMAL");
                self.line(format_args!(
                    "v{id} = reader.decimal({name}, {word}, {min_places}, {places})"
                ));
            }
            Form::Words(own) => {
                self.line(format_args!(
                    "t{id} = reader.word({name}, {})",
                    words(own, field.joins_next)
                ));
            }
            Form::Text(pieces) => {
                for (index, piece) in pieces.iter().enumerate() {
                    let [low, high] =
                        [&piece.length.low, &piece.length.high].map(|it| format.in_python(it));
                    let is_last = expression::truth(index + 1 == pieces.len() && !field.joins_next);
                    let assign = if index == 0 { "=" } else { "+=" };
                    self.line(format_args!(
                        "t{id} {assign} reader.piece({name}, class_{id}_{index}, {low}, {high}, {is_last})"
                    ));
                }
            }
        }
        if field.is_number() {
            let (low, high) =
                (format.in_python(&field.range.low), format.in_python(&field.range.high));
            let mut rule = format!("{shown} is in {}", field.range.text);
            if field.places() > 0 {
                rule += &format!(", in steps of {}", number::show(1, field.places()));
            }
            self.line(format_args!("require({low} <= v{id} <= {high}, {})", string(&rule)));
        } else {
            self.line(format_args!("v{id} = len(t{id})"));
        }
        for &list in &field.feeds {
            let item = format.lists[list].item.iter().map(|part| format.in_python(part));
            self.line(format_args!("c{list}.append(({}))", Vec::from_iter(item).join(", ")));
        }
        self.checks(&field.checks);
    }

    fn checks(&mut self, checks: &[Check]) {
        for check in checks {
            let origin = check.origin.as_ref().map(|origin| format!(" ({origin})"));
            let rule = string(&format!("{}{}", check.text, origin.unwrap_or_default()));
            let code = format!("require({}, {rule})", self.format.in_python(&check.condition));
            if check.condition.any(|part| matches!(part, super::expr::Expr::List(_))) {
                self.indented("try", |writer| writer.line(code));
                self.indented("except EmptyList", |_| {});
            } else {
                self.line(code);
            }
        }
    }
}
