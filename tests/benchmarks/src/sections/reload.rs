//! How soon a save is in force, and what a reload or a large filter costs other callers. With 1,000 rules.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Result, anyhow};
use assent_client::Client;
use assent_policy::{Call, Decision};

use super::filter;
use crate::report::{alone, beside, time};
use crate::site::Site;
use crate::timing::Times;
use crate::workload::{Workload, rules_file};

const RULES: usize = 1000;

pub async fn run(workload: &Workload) -> Result<()> {
    let site = Site::with_rules(RULES)?;
    let _daemon = site.daemon(workload)?;
    let rules = rules_file(RULES);
    let save = async |client: &mut Client, nth: usize| {
        site.write(site.places.user_files().agents, &format!("{rules}'saved{nth}' = 'deny'\n"))?;
        let probe = Call { workspace: workload.workspace(), ..Call::on_path("Read", format!("saved{nth}")) };
        while client.evaluate(probe.clone()).await?.decision != Decision::Deny {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        Ok(())
    };
    let (mut client, mut saves) = (Client::connect(&site.places).await?, Times::default());
    saves.each(0..100, async |nth| save(&mut client, nth).await).await?;
    alone("A save in force, p50 and slowest", format!("{}, {}", time(saves.median()), time(saves.percentile(100))));

    let quiet = latency_beside(&site, workload, async |_, _| {
        tokio::time::sleep(Duration::from_millis(10)).await;
        Ok(())
    })?;
    let reloading = latency_beside(&site, workload, save)?;
    let filtering = latency_beside(&site, workload, async |client, _| filter::everything(client, workload).await)?;
    beside("`Evaluate` during constant saves, p50", reloading.median(), "at rest", quiet.median());
    beside("`Evaluate` during constant saves, p99", reloading.percentile(99), "at rest", quiet.percentile(99));
    beside("`Evaluate` during constant large filters, p99", filtering.percentile(99), "at rest", quiet.percentile(99));
    Ok(())
}

/// Times calls while another client, on a thread of its own, does `work` again and again.
fn latency_beside(
    site: &Site,
    workload: &Workload,
    work: impl AsyncFn(&mut Client, usize) -> Result<()> + Sync,
) -> Result<Times> {
    let (is_over, calls) = (AtomicBool::new(false), workload.runs(30_000));
    let measure = async || {
        let (mut client, mut times) = (Client::connect(&site.places).await?, Times::default());
        times.each(calls, async |call| Ok(client.evaluate(call).await?)).await.map(|()| times)
    };
    let keep_working = async || {
        let mut client = Client::connect(&site.places).await?;
        for nth in (0..).take_while(|_| !is_over.load(Relaxed)) {
            work(&mut client, nth).await?;
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let worker = scope.spawn(|| block_on(keep_working()));
        let times = scope.spawn(|| block_on(measure())).join();
        is_over.store(true, Relaxed);
        worker.join().and_then(|worked| Ok(worked.and(times?))).map_err(|_| anyhow!("a thread panicked"))?
    })
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}
