use std::{env, error::Error, fs, path::Path};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=assent");
    let descriptors = protox::compile(["assent/v1/policy.proto", "assent/v1/control.proto"], ["."])?;
    fs::write(Path::new(&env::var("OUT_DIR")?).join("descriptors.bin"), descriptors.encode_to_vec())?;
    tonic_prost_build::configure()
        .type_attribute(".assent.v1.Status", "#[derive(serde::Serialize)]")
        .type_attribute(".assent.v1.WorkspaceStatus", "#[derive(serde::Serialize)]")
        .boxed(".assent.v1.Event.kind.asked")
        .compile_fds(descriptors)?;
    Ok(())
}
