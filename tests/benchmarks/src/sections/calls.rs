//! `Evaluate` and `EvaluateStream`, with 1,000 rules.

use std::time::Instant;

use anyhow::{Result, ensure};
use assent_policy::Call;
use assent_proto::v1;
use tokio::task::JoinSet;

use crate::floor;
use crate::peers::check_agreement;
use crate::peers::opa::{self, Opa};
use crate::report::{beside, rates};
use crate::site::{Server, Service, Site};
use crate::timing::{Times, rounds};
use crate::workload::Workload;

const RULES: usize = 1000;

pub fn on_the_wire(calls: &[Call]) -> Vec<v1::Call> {
    calls.iter().cloned().map(Into::into).collect()
}

pub async fn round_trips(workload: &Workload) -> Result<()> {
    let site = Site::with_rules(RULES)?;
    let servers = (site.daemon(workload)?, floor::start(&site)?, opa::start(&site, RULES)?);
    let (mut assent, mut empty, mut opa) =
        (servers.0.connect().await?, servers.1.connect().await?, Opa::connect(&servers.2).await?);
    for call in workload.reads(1000).into_iter().chain(workload.plain_runs(RULES)) {
        let verdict = assent.evaluate(v1::Call::from(call.clone())).await?.into_inner().try_into()?;
        check_agreement("OPA", &call, &verdict, opa.decide(&call).await?)?;
    }
    for (kind, calls) in [("paths", workload.reads(20_000)), ("real commands", workload.runs(20_000))] {
        let [mut ours, mut floor, mut theirs] = <[Times; 3]>::default();
        for calls in rounds(&calls) {
            ours.each(on_the_wire(calls), async |call| Ok(assent.evaluate(call).await?)).await?;
            floor.each(calls, async |_| Ok(empty.evaluate(v1::Call::default()).await?)).await?;
            theirs.each(&calls[..calls.len() / 10], async |call| opa.decide(call).await).await?;
        }
        for percent in [50, 99] {
            let measure = format!("`Evaluate`, {kind}, p{percent}");
            beside(&measure, ours.percentile(percent), "empty call", floor.percentile(percent));
        }
        beside(&format!("`Evaluate`, {kind}, p50"), ours.median(), "OPA", theirs.median());
    }
    Ok(())
}

pub async fn throughput(workload: &Workload) -> Result<()> {
    let site = Site::with_rules(RULES)?;
    let (daemon, opa) = (site.daemon(workload)?, opa::start(&site, RULES)?);
    let (mut assent, calls) = (daemon.connect().await?, workload.runs(100_000));
    let (mut ours, mut best) = (Times::default(), 0f64);
    for connections in [1, 2, 4, 8, 16] {
        ours.each([on_the_wire(&calls)], async |calls| stream(&mut assent, calls).await).await?;
        best = best.max(opa_rate(&opa, &calls[..20_000], connections).await?);
    }
    rates("`EvaluateStream`, real commands", calls.len() as f64 / ours.median(), "OPA at its best", best);
    Ok(())
}

pub async fn stream(service: &mut Service, calls: Vec<v1::Call>) -> Result<()> {
    let mut unanswered = calls.len();
    let mut verdicts = service.evaluate_stream(tokio_stream::iter(calls)).await?.into_inner();
    while verdicts.message().await?.is_some() {
        unanswered -= 1;
    }
    ensure!(unanswered == 0, "{unanswered} calls got no verdict");
    Ok(())
}

async fn opa_rate(server: &Server, calls: &[Call], connections: usize) -> Result<f64> {
    let mut callers = JoinSet::new();
    let started = Instant::now();
    for share in calls.chunks(calls.len() / connections).map(<[Call]>::to_vec) {
        let mut opa = Opa::connect(server).await?;
        callers.spawn(async move {
            for call in share {
                opa.decide(&call).await?;
            }
            Ok(())
        });
    }
    callers.join_all().await.into_iter().collect::<Result<()>>()?;
    Ok(calls.len() as f64 / started.elapsed().as_secs_f64())
}
