//! `assent hook claude`, from spawn to exit, with 100 rules.

use anyhow::{Result, ensure};
use assent_policy::Call;
use serde_json::json;

use crate::peers::safety_net;
use crate::report::beside;
use crate::site::{Site, feed};
use crate::timing::{Times, rounds};
use crate::workload::Workload;

const RULES: usize = 100;

fn event(call: &Call) -> String {
    let input = json!({ "command": call.command });
    json!({ "hook_event_name": "PreToolUse", "session_id": "s", "cwd": call.workspace, "tool_name": "Bash", "tool_input": input })
        .to_string()
}

pub async fn run(workload: &Workload) -> Result<()> {
    let (site, no_daemon) = (Site::with_rules(RULES)?, Site::with_rules(RULES)?);
    let _daemon = site.daemon(workload)?;
    let [mut assent, mut alone] = [&site, &no_daemon].map(|site| site.command(&workload.assent));
    for command in [&mut assent, &mut alone] {
        command.args(["hook", "claude"]);
    }
    let (mut nothing, mut peer) = (site.command("/bin/true"), safety_net::hook(&site, RULES)?);
    for event in workload.plain_runs(RULES).iter().map(event) {
        let denies = |hook| anyhow::Ok(String::from_utf8(feed(hook, &event)?.stdout)?.contains("\"deny\""));
        ensure!(denies(&mut assent)? == denies(&mut peer)?, "cc-safety-net disagrees on {event}");
    }

    let events: Vec<_> = workload.runs(2000).iter().map(event).collect();
    let [mut ours, mut ours_alone, mut floor, mut theirs] = <[Times; 4]>::default();
    for events in rounds(&events) {
        ours.each(events, async |event| feed(&mut assent, event)).await?;
        floor.each(events, async |event| feed(&mut nothing, event)).await?;
        ours_alone.each(events, async |event| feed(&mut alone, event)).await?;
        theirs.each(&events[..5], async |event| feed(&mut peer, event)).await?;
    }
    beside("`assent hook`, p50", ours.median(), "`/bin/true`", floor.median());
    beside("`assent hook`, p50", ours.median(), "cc-safety-net", theirs.median());
    beside("`assent hook` with no daemon, p50", ours_alone.median(), "`/bin/true`", floor.median());
    Ok(())
}
