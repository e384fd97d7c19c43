//! What a language is allowed on top of a problem's limits.

use std::time::Duration;

use super::settings::LanguageSettings;
use crate::base::units::{Bytes, show_limit};
use crate::process::Limits;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Allowance {
    time_factor: f64,
    time_extra: Duration,
    memory_factor: f64,
    memory_extra: Bytes,
}

impl Allowance {
    pub fn of(settings: &LanguageSettings) -> Self {
        Self {
            time_factor: settings.time_factor.unwrap_or(1.0),
            time_extra: settings.time_extra.unwrap_or_default(),
            memory_factor: settings.memory_factor.unwrap_or(1.0),
            memory_extra: settings.memory_extra.unwrap_or_default(),
        }
    }

    /// With room for the sanitizers' checks, shadow memory and quarantine.
    pub fn sanitized(self) -> Self {
        Self {
            time_factor: self.time_factor * 3.0,
            memory_factor: self.memory_factor * 2.0,
            memory_extra: self.memory_extra + Bytes::mib(64),
            ..self
        }
    }

    /// The memory that is the program's own, without the extra for its runtime.
    pub fn heap(&self, base: Bytes) -> Bytes {
        Bytes((base.0 as f64 * self.memory_factor) as u64)
    }

    pub fn apply(&self, base: Limits) -> Limits {
        let cpu = base.cpu.mul_f64(self.time_factor) + self.time_extra;
        let wall = base.wall + cpu.saturating_sub(base.cpu) * 2;
        Limits { cpu, wall, memory: self.heap(base.memory) + self.memory_extra, ..base }
    }

    /// `time x3 + 2 s, memory + 128 MiB`, or nothing if the limits stay as they are.
    pub fn describe(&self) -> Option<String> {
        let part = |what: &str, factor: f64, extra: Option<String>| {
            let factor = if factor == 1.0 { String::new() } else { format!(" x{factor}") };
            let extra = extra.map(|extra| format!(" + {extra}")).unwrap_or_default();
            (!factor.is_empty() || !extra.is_empty()).then(|| format!("{what}{factor}{extra}"))
        };
        let time = (!self.time_extra.is_zero()).then(|| show_limit(self.time_extra));
        let memory = (self.memory_extra.0 > 0).then(|| self.memory_extra.to_string());
        [part("time", self.time_factor, time), part("memory", self.memory_factor, memory)]
            .into_iter()
            .flatten()
            .reduce(|time, memory| format!("{time}, {memory}"))
    }
}
