//! `FilterResults` on every file of the workspace, through the client library.

use anyhow::{Result, ensure};
use assent_client::Client;
use assent_policy::Call;
use assent_proto::v1;

use crate::floor;
use crate::report::beside;
use crate::site::Site;
use crate::timing::{ROUNDS, Times};
use crate::workload::Workload;

pub async fn everything(client: &mut Client, workload: &Workload) -> Result<()> {
    let asker = Call { workspace: workload.workspace(), ..Call::default() };
    let withheld = client.filter(&asker, &workload.files).await?.withheld.len();
    ensure!((1..workload.files.len()).contains(&withheld), "{withheld} results were withheld");
    Ok(())
}

pub async fn run(workload: &Workload) -> Result<()> {
    let (small, large) = (Site::with_rules(100)?, Site::with_rules(10_000)?);
    let (_daemons, floor) = ((small.daemon(workload)?, large.daemon(workload)?), floor::start(&small)?);
    let (mut few, mut many) = (Client::connect(&small.places).await?, Client::connect(&large.places).await?);
    let mut empty = floor.connect().await?;
    let mut echo = async |paths: &[String]| {
        for paths in paths.chunks(10_000) {
            empty.filter_results(v1::FilterRequest { paths: paths.to_vec(), ..Default::default() }).await?;
        }
        Ok(())
    };
    let [mut ours, mut ours_large, mut echoed] = <[Times; 3]>::default();
    for _ in 0..ROUNDS {
        ours.each([workload], async |workload| everything(&mut few, workload).await).await?;
        ours_large.each([workload], async |workload| everything(&mut many, workload).await).await?;
        echoed.each([&workload.files[..]], &mut echo).await?;
    }
    beside("`FilterResults`, 100,000 files, 100 rules", ours.median(), "echo", echoed.median());
    beside("`FilterResults`, 100,000 files, 10,000 rules", ours_large.median(), "100 rules", ours.median());
    Ok(())
}
