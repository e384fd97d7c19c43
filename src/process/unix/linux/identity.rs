//! The user that sandboxed programs run as, and the capabilities that they lose.
//!
//! An ordinary user stays who they are. Root does not, because the kernel never limits root's
//! processes: each launcher takes a user id that nobody else has. That id keeps one capability,
//! to pass file permissions, so that toolchains below `/root` work. The sandbox, not permissions,
//! decides which files exist for it.

use std::fs;

use rustix::process::{Gid, Pid, Uid, getegid, geteuid};
use rustix::thread::{
    CapabilitiesSecureBits, CapabilitySet, CapabilitySets, capabilities,
    clear_ambient_capability_set, configure_capability_in_ambient_set, set_capabilities,
    set_capabilities_secure_bits, set_no_new_privs, set_thread_groups, set_thread_res_gid,
    set_thread_res_uid,
};

use crate::error::{Context, Result};

/// Far above the ids that systems and container tools hand out.
const FIRST_STAND_IN: u32 = 0x7F00_0000;

/// One more than the highest process id that Linux can have.
const PROCESS_IDS: u64 = 1 << 22;

/// The ids that launchers can have.
pub struct Identities {
    /// Each launcher can take an id of its own.
    stand_ins: bool,
    /// `uid_map` and `gid_map` for a launcher's user namespace.
    maps: [(&'static str, String); 2],
}

pub struct Identity {
    stand_in: Option<u32>,
}

impl Identities {
    pub fn find() -> Self {
        let needed = CapabilitySet::SETUID
            | CapabilitySet::SETGID
            | CapabilitySet::SETPCAP
            | CapabilitySet::DAC_OVERRIDE;
        let own = [("uid_map", geteuid().as_raw()), ("gid_map", getegid().as_raw())];
        let may_switch = geteuid().is_root()
            && capabilities(None).is_ok_and(|held| held.effective.contains(needed));
        let ranges = own.map(|(map, _)| if may_switch { id_ranges(map) } else { Vec::new() });
        let wanted = u64::from(FIRST_STAND_IN);
        let has_room =
            |&(first, count): &(u64, u64)| first <= wanted && wanted + PROCESS_IDS <= first + count;
        let stand_ins = ranges.iter().all(|ranges| ranges.iter().any(has_room));
        let line = |&(first, count): &(u64, u64)| format!("{first} {first} {count}\n");
        let maps = [0, 1].map(|kind| match own[kind] {
            (map, _) if stand_ins => (map, ranges[kind].iter().map(line).collect()),
            (map, id) => (map, line(&(id.into(), 1))),
        });
        Self { stand_ins, maps }
    }

    pub fn of_launcher(&self, process_id: u32) -> Identity {
        Identity { stand_in: self.stand_ins.then_some(FIRST_STAND_IN + process_id) }
    }

    /// Makes ids mean in `child`'s new user namespace what they mean here.
    pub fn map_ids(&self, child: Pid) -> Result<()> {
        let write = |file: &str, text: &str| {
            fs::write(format!("/proc/{child}/{file}"), text).cannot("map user ids")
        };
        if !self.stand_ins {
            write("setgroups", "deny")?;
        }
        self.maps.iter().try_for_each(|(map, text)| write(map, text))
    }
}

impl Identity {
    /// Whether no process outside this launcher has its user id.
    pub fn is_private(&self) -> bool {
        self.stand_in.is_some()
    }

    /// Takes on the identity. The launcher keeps its capabilities, and `execve` drops them.
    pub fn assume(&self) -> Result<()> {
        let assume = || {
            set_no_new_privs(true)?;
            clear_ambient_capability_set()?;
            let bits = CapabilitiesSecureBits::NO_ROOT | CapabilitiesSecureBits::NO_SETUID_FIXUP;
            if set_capabilities_secure_bits(bits).is_err() {
                let none = CapabilitySet::empty();
                return set_capabilities(
                    None,
                    CapabilitySets { effective: none, permitted: none, inheritable: none },
                );
            }
            let Some(id) = self.stand_in else { return Ok(()) };
            let (user, group) = (Uid::from_raw(id), Gid::from_raw(id));
            set_thread_groups(&[])?;
            set_thread_res_gid(group, group, group)?;
            set_thread_res_uid(user, user, user)?;
            let inheritable = CapabilitySet::DAC_OVERRIDE;
            set_capabilities(None, CapabilitySets { inheritable, ..capabilities(None)? })?;
            configure_capability_in_ambient_set(inheritable, true)
        };
        assume().cannot("drop privileges")
    }
}

/// The first id and the length of each range of ids that exists in this user namespace.
fn id_ranges(map: &str) -> Vec<(u64, u64)> {
    let range = |line: &str| {
        let mut numbers = line.split_whitespace().map(str::parse);
        Some((numbers.next()?.ok()?, numbers.nth(1)?.ok()?))
    };
    let lines = fs::read_to_string(format!("/proc/self/{map}")).unwrap_or_default();
    lines.lines().filter_map(range).collect()
}
