//! Links the executable statically where glibc's archives are installed. A hook runs before every tool call, and
//! loading shared libraries and relocating itself would take a third of its time.
//!
//! `-C target-feature=+crt-static` does the same, but a package cannot ask for it.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let target = env::var("TARGET")?;
    let is_usual_build = target == env::var("HOST")? && env::var("CARGO_ENCODED_RUSTFLAGS")?.is_empty();
    if !(is_usual_build
        && target.ends_with("linux-gnu")
        && ["libc.a", "libm.a", "libgcc_eh.a"].iter().all(is_installed))
    {
        return Ok(());
    }
    // rustc asks for these as shared libraries, so linker scripts of their names stand in for them.
    let scripts = env::var("OUT_DIR")?;
    for library in ["c", "gcc_s", "m"] {
        fs::write(format!("{scripts}/lib{library}.so"), "GROUP(-l:libm.a -l:libc.a -l:libgcc_eh.a -l:libgcc.a)")?;
    }
    println!("cargo::rustc-link-arg-bins=-L{scripts}");
    println!("cargo::rustc-link-arg-bins=-static");
    println!("cargo::rustc-link-arg-bins=-no-pie");
    Ok(())
}

fn is_installed(archive: &&str) -> bool {
    let answer = Command::new("cc").arg(format!("-print-file-name={archive}")).output();
    answer.is_ok_and(|answer| Path::new(String::from_utf8_lossy(&answer.stdout).trim()).is_absolute())
}
