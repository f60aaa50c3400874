//! The evaluator alone, with no file-system calls. Each verdict comes with its explanation.

use anyhow::Result;
use assent_config::Loader;
use assent_policy::{Call, Context, NoFiles, Policy, evaluate};

use crate::peers::cedar::Cedar;
use crate::peers::check_agreement;
use crate::report::beside;
use crate::site::Site;
use crate::timing::{ROUNDS, Times};
use crate::workload::Workload;

pub fn run(workload: &Workload) -> Result<()> {
    let load = |rules| {
        let site = Site::with_rules(rules)?;
        anyhow::Ok(Loader::new(site.places.clone()).pass().load(&workload.workspace()).policy)
    };
    let (small, large, cedar) = (load(100)?, load(10_000)?, Cedar::with_rules(100)?);
    let decide = |policy: &Policy, call: &Call| evaluate(Context::new(policy, &NoFiles), call);
    let (reads, runs) = (workload.reads(20_000), workload.runs(workload.commands.len()));
    let requests = reads[..1000].iter().map(|call| Cedar::request(&call.paths[0])).collect::<Result<Vec<_>>>()?;
    for (call, request) in reads.iter().zip(&requests) {
        check_agreement("Cedar", call, &decide(&small, call)?, cedar.decide(request))?;
    }

    let [mut path, mut path_large, mut by_cedar, mut shell, mut shell_large, mut parse] = <[Times; 6]>::default();
    for _ in 0..ROUNDS {
        path.mean(&reads, |call| decide(&small, call));
        path_large.mean(&reads, |call| decide(&large, call));
        by_cedar.mean(&requests, |request| cedar.decide(request));
        shell.mean(&runs, |call| decide(&small, call));
        shell_large.mean(&runs, |call| decide(&large, call));
        parse.mean(&runs, |call| assent_shell::parses(&call.command));
    }
    beside("In-process path decision, 100 rules", path.median(), "Cedar", by_cedar.median());
    beside("In-process path decision, 10,000 rules", path_large.median(), "100 rules", path.median());
    beside("In-process shell decision, 100 rules", shell.median(), "bare parse", parse.median());
    beside("In-process shell decision, 10,000 rules", shell_large.median(), "100 rules", shell.median());
    Ok(())
}
