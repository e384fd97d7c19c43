//! A problem: its cases, groups, limits and roles.
