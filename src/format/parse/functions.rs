//! The notation's functions, most of which take lists.

use super::Parser;
use super::resolve::{Type, Typed};
use super::syntax::{Node, Syntax};
use crate::error::Result;
use crate::format::expr::{Expr, Op};
use crate::format::model::{FieldId, Form, Function, List, ListId, ScopeId, ScopeKind};
use crate::format::state::MAX_ITEM_PARTS;

const USES: &str = "abs(x), len(s), char(s, i), min(x, y), max(x, y), gcd(x, y), prime(x), sum(a), min(a), \
    max(a), count(a), count(a, x), different(a), subset(a, b), distinct(a), distinct(a, b), increasing(a), \
    nondecreasing(a), decreasing(a), nonincreasing(a), permutation(a), tree(n, u, v), \
    connected(n, u, v), simple(u, v), acyclic(u, v), path(s, t, u, v), index(x), line(x), prev(x), \
    running(x), balanced(s, \"()\")";

impl Parser<'_> {
    pub(super) fn call(&mut self, at: &Syntax, name: &str, scope: ScopeId) -> Result<Typed> {
        let sorted = |sign, gap| Function::Sorted { sign, gap };
        let (function, operands) = match (name, &at.operands[..]) {
            ("abs", [operand]) => {
                let value = self.resolve(operand, scope)?;
                return self.combine(at, Op::Distance, value, (Expr::Const(0), Type::Number(0)));
            }
            ("min" | "max", [first, rest @ ..]) if !rest.is_empty() => {
                let op = if name == "min" { Op::Min } else { Op::Max };
                let mut result = self.resolve(first, scope)?;
                for operand in rest {
                    let next = self.resolve(operand, scope)?;
                    result = self.combine(at, op, result, next)?;
                }
                return Ok(result);
            }
            ("gcd", [one, other]) => {
                let (one, other) = (self.integer(one, scope)?, self.integer(other, scope)?);
                return Ok((self.binary(at, Op::Gcd, one, other)?, Type::Number(0)));
            }
            ("prime", [operand]) => {
                let number = self.integer(operand, scope)?;
                return Ok((self.binary(at, Op::Prime, number, Expr::Const(0))?, Type::Truth));
            }
            ("different", all @ [_]) => (Function::Different, all),
            ("subset", [_, other]) => {
                let (of, _) =
                    self.over_list(other, Function::Different, &at.operands[1..], scope)?;
                (Function::Subset { of }, &at.operands[..1])
            }
            ("path", [from, to, ends @ ..]) if ends.len() == 2 => {
                let (from, to) = (self.integer(from, scope)?, self.integer(to, scope)?);
                (Function::Path { from, to }, ends)
            }
            ("char", [text, index]) => return self.character(text, index, scope),
            ("len", [operand]) => return self.length(at, operand, scope),
            ("prev", [Syntax { node: Node::Name(_), .. }]) | ("running", [_]) => {
                return self.along_list(at, name == "prev", scope);
            }
            ("balanced", [text, Syntax { node: Node::Word(pair), .. }])
                if pair.len() == 2 && pair[0] != pair[1] =>
            {
                let (Expr::Text(field), _) = self.resolve(text, scope)? else {
                    let advice = "for a list of numbers, write running(a) >= 0 and sum(a) == 0";
                    return Err(self.error(text, "balanced() takes the name of a text", advice));
                };
                return Ok((Expr::Balanced(field, pair[0], pair[1]), Type::Truth));
            }
            (function @ ("index" | "line"), [operand @ Syntax { node: Node::Name(name), .. }]) => {
                let home = self.format.fields[self.field_named(operand, name, scope)?].scope;
                let around = self.format.outwards(home).find(|&scope| {
                    let scope = &self.format.scopes[scope];
                    scope.is_loop() && (function == "index" || scope.kind != ScopeKind::Array)
                });
                let Some(around) = around.filter(|&around| self.format.encloses(around, scope))
                else {
                    let cause = format!("`{name}` is no item of a list here");
                    let advice = "name a value of a block, lines or array that this stands in";
                    return Err(self.error(operand, cause, advice));
                };
                return Ok((Expr::Round(around), Type::Number(0)));
            }
            ("count", all @ [_]) => {
                let feed = self.feed_of(at, all, scope)?;
                let list = self.add_list(at, Function::Sum, vec![Expr::Const(1)], feed, scope)?;
                return Ok((Expr::List(list), Type::Number(0)));
            }
            ("count", [list, value]) => return self.count(at, list, value, scope),
            ("sum", all @ [_]) => (Function::Sum, all),
            ("min", all @ [_]) => (Function::Min, all),
            ("max", all @ [_]) => (Function::Max, all),
            ("distinct", all) if all.len() <= MAX_ITEM_PARTS => (Function::Distinct, all),
            ("increasing", all @ [_]) => (sorted(1, 1), all),
            ("nondecreasing", all @ [_]) => (sorted(1, 0), all),
            ("decreasing", all @ [_]) => (sorted(-1, 1), all),
            ("nonincreasing", all @ [_]) => (sorted(-1, 0), all),
            ("permutation", all @ [_]) => {
                (Function::Permutation { first: self.least_declared(at, all, scope)? }, all)
            }
            ("simple", all @ [_, _]) => (Function::Simple, all),
            ("acyclic", all @ [_, _]) => (Function::Acyclic, all),
            ("tree" | "connected", [vertices, ends @ ..]) if ends.len() == 2 => {
                let vertices = self.integer(vertices, scope)?;
                let first = self.least_declared(at, ends, scope)?;
                (Function::Connected { vertices, first, is_tree: name == "tree" }, ends)
            }
            _ => {
                let cause = format!("`{}` is no function that the notation has", at.text);
                return Err(self.error(at, cause, format!("there are {USES}")));
            }
        };
        let (list, kind) = self.over_list(at, function, operands, scope)?;
        Ok((Expr::List(list), kind))
    }

    fn over_list(
        &mut self,
        at: &Syntax,
        function: Function,
        operands: &[Syntax],
        scope: ScopeId,
    ) -> Result<(ListId, Type)> {
        let feed = self.feed_of(at, operands, scope)?;
        let home = self.format.fields[feed].scope;
        let (mut item, mut places) = (Vec::new(), 0);
        for operand in operands {
            item.push(match function {
                Function::Different
                | Function::Subset { .. }
                | Function::Distinct
                | Function::Simple
                | Function::Acyclic => self.resolve(operand, home)?.0,
                Function::Permutation { .. }
                | Function::Connected { .. }
                | Function::Path { .. } => self.integer(operand, home)?,
                _ => {
                    let (expr, own) = self.number(operand, home)?;
                    places = own;
                    expr
                }
            });
        }
        let kind = match function {
            Function::Sum | Function::Min | Function::Max | Function::Different => {
                Type::Number(places)
            }
            _ => Type::Truth,
        };
        let list = self.add_list(at, function, item, feed, scope)?;
        self.format.lists[list].places = places;
        Ok((list, kind))
    }

    /// `prev(x)` or `running(x)`, which stand beside the present item of a list.
    fn along_list(&mut self, at: &Syntax, is_previous: bool, scope: ScopeId) -> Result<Typed> {
        let feed = self.feed_of(at, &at.operands, scope)?;
        let home = self.format.fields[feed].scope;
        let is_inside = self.format.scopes[home].is_loop() && self.format.encloses(home, scope);
        let (Some(outside), true) = (self.format.scopes[home].parent, is_inside) else {
            let advice = "name a value that each round of a block, lines or array has, in a \
                condition on single values";
            return Err(self.error(
                at,
                format!("`{}` is beside no item of a list", at.text),
                advice,
            ));
        };
        if is_previous {
            let (value, kind) = self.resolve(&at.operands[0], home)?;
            let list = self.add_list(at, Function::Items, vec![value], feed, outside)?;
            return Ok((Expr::Previous(list, home), kind));
        }
        let (term, places) = self.number(&at.operands[0], home)?;
        if term.any(|part| matches!(part, Expr::Previous(..))) {
            return Err(self.error(
                at,
                "running() takes no prev()",
                "compare the items themselves",
            ));
        }
        let list = self.add_list(at, Function::Sum, vec![term.clone()], feed, outside)?;
        self.format.lists[list].places = places;
        Ok((Expr::Running(list, term.into()), Type::Number(places)))
    }

    fn length(&mut self, at: &Syntax, operand: &Syntax, scope: ScopeId) -> Result<Typed> {
        let feed = self.feed_of(at, std::slice::from_ref(operand), scope)?;
        let length = if self.format.fields[feed].is_number() {
            Expr::List(self.add_list(at, Function::Sum, vec![Expr::Const(1)], feed, scope)?)
        } else {
            let keeps_text = self.format.fields[feed].keeps_text;
            if self.resolve(operand, scope)?.0 != Expr::Text(feed) {
                return Err(self.error(at, "len() takes a name", "write it as in len(s)"));
            }
            self.format.fields[feed].keeps_text = keeps_text;
            Expr::Field(feed)
        };
        Ok((length, Type::Number(0)))
    }

    fn count(
        &mut self,
        at: &Syntax,
        list: &Syntax,
        value: &Syntax,
        scope: ScopeId,
    ) -> Result<Typed> {
        let feed = self.feed_of(at, std::slice::from_ref(list), scope)?;
        let home = self.format.fields[feed].scope;
        let item = self.resolve(list, home)?;
        let is_string = matches!(self.format.fields[feed].form, Form::Text(_));
        let term = match &value.node {
            Node::Word(word) if word.len() == 1 && is_string && item.0 == Expr::Text(feed) => {
                Expr::Occurrences(feed, word[0])
            }
            _ => {
                let value = self.resolve(value, home)?;
                self.combine(at, Op::Equal, item, value)?.0
            }
        };
        let list = self.add_list(at, Function::Sum, vec![term], feed, scope)?;
        Ok((Expr::List(list), Type::Number(0)))
    }

    /// The least value that the names among `operands` are declared to take.
    fn least_declared(&mut self, at: &Syntax, operands: &[Syntax], scope: ScopeId) -> Result<i128> {
        let mut least = None;
        for operand in operands {
            if let Node::Name(name) = operand.node
                && !self.is_round_number(name)
            {
                let low = self.format.declared_limits(self.field_named(operand, name, scope)?).0;
                least = Some(least.map_or(low, |least| low.min(least)));
            }
        }
        let cause = format!("`{}` needs a name, whose range says where numbering starts", at.text);
        least.ok_or_else(|| self.error(at, cause, "write it as in permutation(p) or tree(n, u, v)"))
    }

    /// The last of the fields that make up an item.
    fn feed_of(&self, at: &Syntax, operands: &[Syntax], scope: ScopeId) -> Result<FieldId> {
        let mut uses = Uses::default();
        for operand in operands {
            self.find_uses(operand, scope, &mut uses)?;
        }
        let cause = format!("`{}` names no list", at.text);
        let advice = "a name from an array, a block or `m lines:` is a list after it";
        uses.values.into_iter().max().ok_or_else(|| self.error(at, cause, advice))
    }

    pub(super) fn find_uses(&self, syntax: &Syntax, scope: ScopeId, uses: &mut Uses) -> Result<()> {
        let is_text = |name: &str| {
            self.field_named(syntax, name, scope)
                .is_ok_and(|id| !self.format.fields[id].is_number())
        };
        let (values, lists) = match (&syntax.node, &syntax.operands[..]) {
            (Node::Name(name), _) if !self.is_round_number(name) => {
                uses.values.push(self.field_named(syntax, name, scope)?);
                return Ok(());
            }
            // Of a text, this is a character.
            (Node::Item(name), index) => {
                let kept = if is_text(name) { &mut uses.values } else { &mut uses.lists };
                kept.push(self.field_named(syntax, name, scope)?);
                (index, &[][..])
            }
            (Node::Cell(name), indices) => {
                uses.lists.push(self.field_named(syntax, name, scope)?);
                (indices, &[][..])
            }
            (Node::Call("len"), all @ [Syntax { node: Node::Name(name), .. }]) if is_text(name) => {
                (all, &[][..])
            }
            (Node::Call("abs" | "gcd" | "prime" | "index" | "char"), all)
            | (Node::Call("line" | "prev" | "running" | "balanced"), all)
            | (Node::Call("min" | "max"), all @ [_, _, ..]) => (all, &[][..]),
            (Node::Call("tree" | "connected"), all) => all.split_at(1),
            (Node::Call("path"), all) => all.split_at(all.len().min(2)),
            (Node::Call("subset"), [one, _]) => {
                uses.lists.extend(self.feed_of(syntax, std::slice::from_ref(one), scope).ok());
                (&[][..], &syntax.operands[1..])
            }
            (Node::Call("count"), all) => (&[][..], &all[..1]),
            (Node::Call(_), all) => (&[][..], all),
            (_, all) => (all, &[][..]),
        };
        for operand in values {
            self.find_uses(operand, scope, uses)?;
        }
        if !lists.is_empty() {
            uses.lists.extend(self.feed_of(syntax, lists, scope).ok());
        }
        Ok(())
    }

    /// Adds a list that gets an item after each `feed`, and whose function is used in `used_in`.
    pub(super) fn add_list(
        &mut self,
        at: &Syntax,
        function: Function,
        item: Vec<Expr>,
        feed: FieldId,
        used_in: ScopeId,
    ) -> Result<ListId> {
        let format = &self.format;
        let field = &format.fields[feed];
        let scope = format.common_scope(field.scope, used_in);
        let outermost = format.outwards(field.scope).take_while(|&inner| inner != scope).last();
        let mut ready = match outermost {
            Some(outermost) => format.scopes[outermost].end,
            None if matches!(item[0], Expr::Occurrences(..)) => field.position,
            None => {
                let cause = format!("`{}` is one value here, and no list", field.name);
                let advice = match format.loop_around(field.scope) {
                    Some(_) if !field.is_number() => {
                        "it is a list after its array, block or lines, unless the condition also \
                         takes single items, as len() does; count() gives the number of texts"
                    }
                    _ => "a name from an array, a block or `m lines:` is a list after it",
                };
                return Err(self.error(at, cause, advice));
            }
        };
        if item.iter().any(|part| format.ready(part) > field.position) {
            let cause = format!("`{}` needs a value that comes after `{}`", at.text, field.name);
            return Err(self.error(at, cause, "move that value out of the parentheses"));
        }
        match &function {
            Function::Subset { of } => ready = ready.max(format.lists[*of].ready),
            Function::Connected { vertices, .. } => ready = ready.max(format.ready(vertices)),
            Function::Path { from, to } => {
                ready = ready.max(format.ready(from)).max(format.ready(to))
            }
            _ => {}
        }
        let is_same = |list: &List| {
            (list.feed, list.scope, &list.function, &list.item) == (feed, scope, &function, &item)
        };
        if let Some(same) = format.lists.iter().position(is_same) {
            return Ok(same);
        }
        let id = format.lists.len();
        self.format.fields[feed].feeds.push(id);
        self.format.scopes[scope].resets.push(id);
        self.format.lists.push(List {
            function,
            item,
            feed,
            scope,
            ready,
            text: at.text.into(),
            places: 0,
            is_required: false,
            at_least: Vec::new(),
            at_most: Vec::new(),
        });
        Ok(id)
    }
}

/// The fields that an expression uses one value at a time, and those that it uses as lists.
#[derive(Default)]
pub(super) struct Uses {
    pub values: Vec<FieldId>,
    pub lists: Vec<FieldId>,
}
