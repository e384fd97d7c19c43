//! The languages in force: the built-in ones with the user's tables laid over them.

mod allowance;
mod family;
mod names;
mod settings;
mod template;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use self::allowance::Allowance;
pub use self::family::Family;
pub use self::names::language_name;
pub use self::settings::{LanguageSettings, Scalar, Strings};
pub use self::template::Values;
use crate::base::text::LegacyEncoding;
use crate::error::{Context, Error, Result};

/// The folders on every program's `PATH`.
pub const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

/// The CPU time of a build, unless the language says otherwise.
const BUILD_TIME: Duration = Duration::from_secs(30);

/// One language, with a value for every key. [`LanguageSettings`] describes the fields.
#[derive(Debug, Clone)]
pub struct Language {
    pub name: String,
    pub family: Family,
    pub aliases: Vec<String>,
    pub extensions: Vec<String>,
    pub companions: Vec<String>,
    pub tools: Vec<String>,
    pub flags: Vec<String>,
    /// The user set the flags, so a standard among them outranks the one that a source declares.
    pub has_own_flags: bool,
    pub link_static: bool,
    pub sanitize: Vec<String>,
    pub build: Vec<String>,
    pub run: Vec<String>,
    pub build_files: Vec<String>,
    pub fallback: Vec<String>,
    pub imports: Option<String>,
    pub resolve: Vec<String>,
    pub libraries: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub allowance: Allowance,
    pub build_time: Duration,
    pub encoding: Option<LegacyEncoding>,
    pub out_of_memory: Vec<String>,
    pub sample: Option<String>,
    pub install: Option<String>,
    /// A source chose the tool, so the tool is never started outside the sandbox.
    pub is_ad_hoc: bool,
    /// The source's `#!` line named the tool, in place of the settings.
    pub from_shebang: bool,
}

impl Language {
    pub fn new(name: &str, family: Family, settings: LanguageSettings) -> Self {
        let undotted = |list: Option<Vec<String>>| {
            list.iter().flatten().map(|item| item.trim_start_matches('.').to_owned()).collect()
        };
        let mut language = Self {
            name: name.to_owned(),
            family,
            allowance: Allowance::of(&settings),
            aliases: settings.aliases.unwrap_or_default(),
            extensions: undotted(settings.extensions),
            companions: undotted(settings.companions),
            tools: settings.tool.unwrap_or_default(),
            flags: settings.flags.unwrap_or_default(),
            has_own_flags: false,
            link_static: settings.link_static.unwrap_or_default(),
            sanitize: settings.sanitize.unwrap_or_default(),
            build: settings.build.unwrap_or_default(),
            run: settings.run.unwrap_or_default(),
            build_files: settings.build_files.unwrap_or_default(),
            fallback: settings.fallback.unwrap_or_default(),
            imports: settings.imports,
            resolve: settings.resolve.unwrap_or_default(),
            libraries: settings.libraries.unwrap_or_default(),
            env: settings.env.unwrap_or_default(),
            build_time: settings.build_time.filter(|time| !time.is_zero()).unwrap_or(BUILD_TIME),
            encoding: settings.encoding,
            out_of_memory: settings.out_of_memory.unwrap_or_default(),
            sample: settings.sample,
            install: settings.install,
            is_ad_hoc: false,
            from_shebang: false,
        };
        language.adopt_tool();
        language
    }

    /// A language with no name in the settings, made for one program.
    pub fn ad_hoc(name: &str, build: &[&str], run: &[&str]) -> Self {
        let words = |list: &[&str]| Some(list.iter().map(|&word| word.to_owned()).collect());
        let settings = LanguageSettings { build: words(build), run: words(run), ..<_>::default() };
        Self { is_ad_hoc: true, ..Self::new(name, Family::Other, settings) }
    }

    /// Where the commands name their program outright, that program is the tool.
    pub fn adopt_tool(&mut self) {
        let asks = |word: &String| word.contains("{tool}") || word.contains("{bin}");
        let first = if self.build.is_empty() { &self.run } else { &self.build }.first();
        let Some(first) = first.filter(|word| !word.contains('{')).cloned() else { return };
        if self.tools.is_empty() || !self.build.iter().chain(&self.run).any(asks) {
            for word in [self.build.first_mut(), self.run.first_mut()].into_iter().flatten() {
                if *word == first {
                    *word = "{tool}".to_owned();
                }
            }
            if !self.tools.contains(&first) {
                self.install = None;
            }
            self.tools = vec![first];
        }
    }

    /// Whether its build is one such as `make`, which finds the sources by itself.
    pub fn finds_its_sources(&self) -> bool {
        let asks = |word: &String| word.contains("{sources}") || word.contains("{entry}");
        !self.build.is_empty() && !self.build.iter().any(asks)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.name].into_iter().chain(&self.aliases)
    }

    pub fn is_source(&self, name: &str) -> bool {
        self.extensions.iter().any(|known| known.eq_ignore_ascii_case(extension(name)))
    }

    pub fn is_build_file(&self, name: &str) -> bool {
        let whole = name.rsplit('/').next().unwrap_or(name);
        self.build_files.iter().any(|known| known.eq_ignore_ascii_case(whole))
    }

    /// Whether an import is one of the well-known `libraries`, or a part of one.
    pub fn is_library(&self, import: &str) -> bool {
        let mut rests = self.libraries.iter().filter_map(|library| import.strip_prefix(library));
        rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
    }

    /// Whether a file of this name belongs to a program in this language.
    pub fn needs(&self, name: &str) -> bool {
        let whole = name.rsplit('/').next().unwrap_or(name);
        let matches =
            |known: &String| known == whole || known.eq_ignore_ascii_case(extension(name));
        self.is_source(name) || self.companions.iter().any(matches)
    }
}

/// Every language, those whose extensions the user chose first.
#[derive(Debug)]
pub struct Languages(Vec<Language>);

impl Languages {
    /// `encoding` is for the languages that declare none of their own.
    pub fn new(
        user: &BTreeMap<String, LanguageSettings>,
        encoding: Option<LegacyEncoding>,
    ) -> Result<Self> {
        let built_in: BTreeMap<String, LanguageSettings> =
            toml::from_str(include_str!("languages.toml")).cannot("read the built-in languages")?;
        let (claims, rest): (Vec<_>, Vec<_>) =
            user.keys().partition(|name| user[*name].extensions.is_some());
        let untouched = built_in.keys().filter(|name| !user.contains_key(*name));
        let names = claims.into_iter().chain(rest).chain(untouched);
        let mut languages = Vec::new();
        for name in names {
            let language = resolve(name, user.get(name), &built_in)?;
            let has_own_flags = user.get(name).is_some_and(|table| table.flags.is_some());
            let encoding = language.encoding.or(encoding);
            languages.push(Language { has_own_flags, encoding, ..language });
        }
        Ok(Self(languages))
    }

    pub fn all(&self) -> &[Language] {
        &self.0
    }

    pub fn named(&self, name: &str) -> Result<&Language> {
        let answers = |language: &&Language| language.names().any(|n| n.eq_ignore_ascii_case(name));
        self.0.iter().find(answers).ok_or_else(|| {
            let known: Vec<_> = self.0.iter().map(|language| language.name.as_str()).collect();
            Error::new(format_args!("there is no language `{name}`")).advise(format_args!(
                "choose from {}, or define [language.{name}] in grader.toml",
                known.join(", ")
            ))
        })
    }

    /// Whether a file is a source or a companion in any language.
    pub fn is_code(&self, name: &str) -> bool {
        self.0.iter().any(|language| language.needs(name))
    }

    pub fn is_build_file(&self, name: &str) -> bool {
        self.0.iter().any(|language| language.is_build_file(name))
    }

    /// The language that a file's extension stands for. Case matters only to tell `.C` from `.c`.
    pub fn of_file(&self, name: &str) -> Option<&Language> {
        let exact = |language: &&Language| language.extensions.iter().any(|e| e == extension(name));
        self.0
            .iter()
            .find(exact)
            .or_else(|| self.0.iter().find(|language| language.is_source(name)))
    }
}

pub fn extension(name: &str) -> &str {
    Path::new(name).extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

fn resolve(
    name: &str,
    user: Option<&LanguageSettings>,
    built_in: &BTreeMap<String, LanguageSettings>,
) -> Result<Language> {
    let fault = |cause: &str| Error::new(format_args!("[language.{name}] {cause}"));
    let known = || built_in.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
    let own = built_in.get(name).cloned().unwrap_or_default();
    let mut settings = user.cloned().unwrap_or_default().over(own);
    let mut family = Family::named(name);
    let mut like = settings.like.clone();
    while let Some(model) = like {
        let base = built_in.get(&model).ok_or_else(|| {
            fault(&format!("is like `{model}`, which is not built in"))
                .advise(format_args!("choose from {}", known()))
        })?;
        family = family.or(Family::named(&model));
        like = base.like.clone();
        settings =
            settings.over(LanguageSettings { extensions: None, aliases: None, ..base.clone() });
    }
    let language = Language::new(name, family.unwrap_or(Family::Other), settings);
    if language.run.is_empty() {
        return Err(fault("has no `run` command").advise(format_args!(
            "a new language needs `run` or `like`; the built-in ones are {}",
            known()
        )));
    }
    if language.tools.is_empty() {
        return Err(fault("has no `tool`").advise("name its compiler or interpreter"));
    }
    Ok(language)
}
