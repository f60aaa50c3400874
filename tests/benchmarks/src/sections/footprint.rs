//! The daemon's resident memory and idle processor time, with 1,000 rules.

use std::time::Duration;

use anyhow::Result;
use assent_policy::Call;
use assent_proto::v1;

use super::calls::{on_the_wire, stream};
use crate::report::{alone, time};
use crate::site::{Service, Site};
use crate::timing::Times;
use crate::workload::{Workload, rules_file};

pub async fn memory(workload: &Workload) -> Result<()> {
    let site = Site::with_rules(1000)?;
    let daemon = site.daemon(workload)?;
    let mut service = daemon.connect().await?;
    let calls = on_the_wire(&[workload.reads(50_000), workload.runs(50_000)].concat());
    let mut sizes = Vec::new();
    for _ in 0..100 {
        stream(&mut service, calls.clone()).await?;
        sizes.push(daemon.resident_megabytes()?);
    }
    let figure = format!("{:.1} MB, {:.1} MB, {:.1} MB", sizes[0], sizes[9], sizes[99]);
    alone("Memory after 100,000, 1 million and 10 million decisions", figure);
    let first_calls = open_workspaces(&site, &mut service, 200).await?;
    alone("Memory with 200 more workspaces, each with 100 rules", format!("{:.1} MB", daemon.resident_megabytes()?));
    alone("The first call in such a workspace, p50", time(first_calls.median()));
    Ok(())
}

pub async fn idle(workload: &Workload) -> Result<()> {
    const REST: Duration = Duration::from_secs(60);
    let site = Site::with_rules(1000)?;
    let daemon = site.daemon(workload)?;
    open_workspaces(&site, &mut daemon.connect().await?, 10).await?;
    // By then its spare threads have ended.
    tokio::time::sleep(Duration::from_secs(15)).await;
    let before = daemon.processor_time()?;
    tokio::time::sleep(REST).await;
    let share = (daemon.processor_time()? - before).div_duration_f64(REST);
    alone("Idle, with 10 workspaces", format!("{:.3}% of a core", share * 100.0));
    Ok(())
}

async fn open_workspaces(site: &Site, service: &mut Service, count: usize) -> Result<Times> {
    let mut calls = Vec::new();
    for nth in 0..count {
        let workspace = site.places.home.join(format!("project{nth}"));
        site.write(workspace.join(".bcode/bcode.toml"), &format!("{}'own{nth}' = 'deny'\n", rules_file(100)))?;
        calls.push(v1::Call::from(Call { workspace: workspace.to_string_lossy().into(), ..Call::shell("ls src") }));
    }
    let mut times = Times::default();
    times.each(calls, async |call| Ok(service.evaluate(call).await?)).await?;
    Ok(times)
}
