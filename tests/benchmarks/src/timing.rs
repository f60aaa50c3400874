//! Timed samples.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;

/// Contenders take turns this many times, so that a change in the machine's pace reaches them all.
pub const ROUNDS: usize = 20;

/// In seconds.
#[derive(Default)]
pub struct Times(Vec<f64>);

impl Times {
    /// Times `work` on each of `inputs`.
    pub async fn each<I, T>(
        &mut self,
        inputs: impl IntoIterator<Item = I>,
        mut work: impl AsyncFnMut(I) -> Result<T>,
    ) -> Result<()> {
        for input in inputs {
            let started = Instant::now();
            black_box(work(input).await?);
            self.0.push(started.elapsed().as_secs_f64());
        }
        Ok(())
    }

    /// Takes the mean over `inputs` as one sample, for work that is too brief to read the clock for.
    pub fn mean<I, T>(&mut self, inputs: &[I], mut work: impl FnMut(&I) -> T) {
        let started = Instant::now();
        inputs.iter().for_each(|input| drop(black_box(work(input))));
        self.0.push(started.elapsed().as_secs_f64() / inputs.len() as f64);
    }

    pub fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[(sorted.len() - 1) * percent / 100]
    }

    pub fn median(&self) -> f64 {
        self.percentile(50)
    }
}

/// `inputs`, dealt out over the rounds.
pub fn rounds<I>(inputs: &[I]) -> impl Iterator<Item = &[I]> {
    inputs.chunks(inputs.len().div_ceil(ROUNDS))
}
