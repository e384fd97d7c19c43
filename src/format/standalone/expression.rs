//! Expressions and literals in Python.

use crate::format::expr::{Expr, Op};
use crate::format::model::{Format, Function};

/// Users' text as a literal that holds only printable ASCII.
pub(super) fn string(text: &str) -> String {
    let escaped = text.chars().map(|letter| match letter {
        '"' | '\\' => format!("\\{letter}"),
        ' '..='~' => letter.into(),
        _ => format!("\\U{:08x}", u32::from(letter)),
    });
    format!("\"{}\"", String::from_iter(escaped))
}

pub(super) fn bytes(text: &[u8]) -> String {
    format!("b\"{}\"", text.escape_ascii())
}

pub(super) fn truth(is_true: bool) -> &'static str {
    if is_true { "True" } else { "False" }
}

impl Format {
    pub(super) fn in_python(&self, expr: &Expr) -> String {
        match expr {
            Expr::Const(value) => value.to_string(),
            Expr::Field(field) => format!("v{field}"),
            Expr::Text(field) => format!("key(t{field}, long_words)"),
            Expr::Occurrences(field, byte) => format!("t{field}.count({byte})"),
            Expr::Character(field, index) => {
                format!("key(bytes([item(t{field}, {})]), long_words)", self.in_python(index))
            }
            Expr::Round(scope) => format!("r{scope}"),
            Expr::Item(list, index) => format!("item(c{list}, {})", self.in_python(index)),
            Expr::List(list) => {
                format!("c{list}.value({})", self.call(&self.lists[*list].function))
            }
            Expr::Binary(op, left, right) => {
                binary(*op, &self.in_python(left), &self.in_python(right))
            }
        }
    }

    /// The runtime's function of a list, and its further arguments.
    fn call(&self, function: &Function) -> String {
        match function {
            Function::Sum => "total".into(),
            Function::Min => "extreme, min".into(),
            Function::Max => "extreme, max".into(),
            Function::Items => "list".into(),
            Function::Different => "different".into(),
            Function::Distinct => "is_distinct".into(),
            Function::Sorted { sign, gap } => format!("is_sorted, {sign}, {gap}"),
            Function::Permutation { first } => format!("is_permutation, {first}"),
            Function::Subset { of } => format!("is_subset, c{of}.value(frozenset)"),
            Function::Simple => "is_simple".into(),
            Function::Acyclic => "is_acyclic".into(),
            Function::Connected { vertices, first, is_tree } => {
                format!("is_connected, {}, {first}, {}", self.in_python(vertices), truth(*is_tree))
            }
            Function::Path { from, to } => {
                format!("has_path, {}, {}", self.in_python(from), self.in_python(to))
            }
        }
    }
}

fn binary(op: Op, left: &str, right: &str) -> String {
    let infix = |function: &str, sign: &str| format!("{function}({left} {sign} {right})");
    let call = |function: &str| format!("{function}({left}, {right})");
    match op {
        Op::Add => infix("fit", "+"),
        Op::Subtract => infix("fit", "-"),
        Op::Multiply => infix("fit", "*"),
        Op::Divide => call("divide"),
        Op::Remainder => call("remainder"),
        Op::Power => call("power"),
        Op::Min => call("min"),
        Op::Max => call("max"),
        Op::Gcd => call("gcd"),
        Op::Distance => format!("fit({})", infix("abs", "-")),
        Op::Prime => format!("is_prime({left})"),
        Op::Less => infix("", "<"),
        Op::AtMost => infix("", "<="),
        Op::Equal => infix("", "=="),
        Op::Unequal => infix("", "!="),
        Op::AtLeast => infix("", ">="),
        Op::Greater => infix("", ">"),
        Op::And => infix("", "and"),
        Op::Or => infix("", "or"),
    }
}
