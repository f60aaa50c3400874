//! A seccomp filter that stops a process from typing into its terminal.
//!
//! Bubblewrap's own answer, a new session, would cost the command `/dev/tty`, Ctrl-C and window sizes.

/// The audit code of each instruction set, with its number for `ioctl`. A 64-bit system also runs 32-bit programs.
const IOCTLS: [(u32, u32); 7] = [
    (0xc000_003e, 16),          // x86-64
    (0xc000_003e, 0x4000_0202), // x32
    (0x4000_0003, 54),          // x86
    (0xc000_00b7, 29),          // AArch64
    (0x4000_0028, 54),          // Arm
    (0xc000_00f3, 29),          // RISC-V 64
    (0x4000_00f3, 29),          // RISC-V 32
];
const TIOCSTI: u32 = 0x5412;
const TIOCLINUX: u32 = 0x541c;

/// Offsets in `struct seccomp_data`. The kernel reads only the low half of a request, so only that is compared.
const NUMBER: u32 = 0;
const ARCHITECTURE: u32 = 4;
const REQUEST: u32 = 24;

const LOAD: u16 = 0x20;
const JUMP_IF_EQUAL: u16 = 0x15;
const RETURN: u16 = 0x06;
const ALLOW: u32 = 0x7fff_0000;
const FAIL_WITH_EPERM: u32 = 0x0005_0001;

/// Whether the table covers the system that this was built for.
pub(super) const IS_SUPPORTED: bool = cfg!(all(
    target_endian = "little",
    any(
        target_arch = "x86_64",
        target_arch = "x86",
        target_arch = "aarch64",
        target_arch = "arm",
        target_arch = "riscv64"
    )
));

/// Classic BPF, in which a jump says how many instructions to skip if the values are equal, and if they are not.
pub(super) fn filter() -> Vec<u8> {
    let mut program = Vec::new();
    for (nth, (architecture, ioctl)) in IOCTLS.into_iter().enumerate() {
        let to_request = (4 * (IOCTLS.len() - 1 - nth) + 1) as u8;
        program.extend([
            (LOAD, 0, 0, ARCHITECTURE),
            (JUMP_IF_EQUAL, 0, 2, architecture),
            (LOAD, 0, 0, NUMBER),
            (JUMP_IF_EQUAL, to_request, 0, ioctl),
        ]);
    }
    program.extend([
        (RETURN, 0, 0, ALLOW),
        (LOAD, 0, 0, REQUEST),
        (JUMP_IF_EQUAL, 2, 0, TIOCSTI),
        (JUMP_IF_EQUAL, 1, 0, TIOCLINUX),
        (RETURN, 0, 0, ALLOW),
        (RETURN, 0, 0, FAIL_WITH_EPERM),
    ]);
    let encode = |(code, yes, no, value): (u16, u8, u8, u32)| {
        [&code.to_ne_bytes()[..], &[yes, no], &value.to_ne_bytes()].concat()
    };
    program.into_iter().flat_map(encode).collect()
}
