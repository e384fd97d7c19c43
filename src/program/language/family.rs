//! The built-in languages, for what settings cannot say about them.

/// A built-in language, with those that are `like` it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    C,
    Cpp,
    Python,
    Java,
    Kotlin,
    JavaScript,
    Rust,
    Go,
    Shell,
    Other,
}

impl Family {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "c" => Self::C,
            "cpp" => Self::Cpp,
            "python" => Self::Python,
            "java" => Self::Java,
            "kotlin" => Self::Kotlin,
            "javascript" => Self::JavaScript,
            "rust" => Self::Rust,
            "go" => Self::Go,
            "shell" => Self::Shell,
            _ => return None,
        })
    }

    pub fn is_c(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }

    /// Whether its programs run from their source, with no `main` function.
    pub fn is_scripted(self) -> bool {
        matches!(self, Self::Python | Self::JavaScript | Self::Shell | Self::Other)
    }

    /// Whether its compiler is given all sources, since none says which others it uses.
    pub fn links_all(self) -> bool {
        matches!(self, Self::C | Self::Cpp | Self::Go | Self::Kotlin | Self::Other)
    }

    /// The commonest headers or modules of those that come with the language.
    pub fn standard_names(self) -> impl Iterator<Item = &'static str> {
        let names = match self {
            Self::C | Self::Cpp => {
                "assert.h ctype.h errno.h fcntl.h float.h inttypes.h limits.h locale.h malloc.h \
                 math.h memory.h pthread.h signal.h stdarg.h stdbool.h stddef.h stdint.h stdio.h \
                 stdlib.h string.h strings.h time.h unistd.h wchar.h bits/stdc++.h algorithm array \
                 bitset cassert cctype chrono climits cmath cstdint cstdio cstdlib cstring ctime \
                 deque fstream functional iomanip iostream iterator limits list map memory numeric \
                 queue random set sstream stack stdexcept string tuple unordered_map unordered_set \
                 utility vector"
            }
            Self::Python => {
                "abc argparse array ast bisect calendar cmath code collections contextlib copy csv \
                 dataclasses datetime decimal enum fileinput fractions functools heapq inspect io \
                 itertools json keyword logging math numbers operator os pathlib pickle pprint \
                 queue random re select signal statistics string struct sys textwrap threading \
                 time token tokenize traceback types typing"
            }
            _ => "",
        };
        names.split_whitespace()
    }
}
