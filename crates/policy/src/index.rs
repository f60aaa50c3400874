//! Finds the few forms that come close to a subject, by one literal piece of each.

use std::cmp::Reverse;
use std::collections::HashSet;

use aho_corasick::automaton::OverlappingState;
use aho_corasick::{AhoCorasick, AhoCorasickKind, Anchored, Input, StartKind};
use foldhash::HashMap;

use crate::path::Anchor;
use crate::pattern::{Form, Subject};

/// Up to this many forms, trying each is faster than looking them up.
const FEW: usize = 8;
/// How much of a piece is looked for, which bounds the size of the automata.
const MAX_HEAD: usize = 256;
const MAX_INNER: usize = 32;

/// The rank of an entry, and the index of one of its forms.
pub(crate) type Candidate = (u32, u16);

#[derive(Debug, Default)]
pub(crate) struct Index {
    lanes: Vec<Lane>,
    /// These come close to everything.
    pub unindexed: Vec<Candidate>,
}

/// The pieces that are looked for in the same text, and in the same way.
#[derive(Debug)]
struct Lane {
    anchor: Anchor,
    /// The pieces start their forms, so the search ends at the first byte that none of them has.
    are_heads: bool,
    pieces: AhoCorasick,
    by_piece: Vec<Vec<Candidate>>,
    best_rank: u32,
}

impl Index {
    /// `forms` are in the order of their ranks.
    pub fn new(forms: &[(&Form, Candidate)]) -> Self {
        let mut uses = HashMap::<&str, usize>::default();
        for piece in forms.iter().flat_map(|(form, _)| form.outline.pieces()) {
            *uses.entry(piece).or_default() += 1;
        }
        let mut index = Self::default();
        let mut lanes = HashMap::<_, HashMap<&str, Vec<Candidate>>>::default();
        for &(form, candidate) in forms {
            let pieces = form.outline.pieces().enumerate().filter(|(_, piece)| forms.len() > FEW && !piece.is_empty());
            // A head is the cheapest to find and the longest piece the rarest, unless many rules share it.
            match pieces.min_by_key(|(nth, piece)| (uses[piece] / FEW, *nth > 0, Reverse(piece.len()))) {
                Some((nth, piece)) => {
                    // Inside the workspace the two see the same text, and one search is cheaper than two.
                    let anchor = if form.anchor == Anchor::Workspace { Anchor::Anywhere } else { form.anchor };
                    let piece = &piece[..piece.floor_char_boundary(if nth == 0 { MAX_HEAD } else { MAX_INNER })];
                    lanes.entry((anchor, nth == 0)).or_default().entry(piece).or_default().push(candidate);
                }
                None => index.unindexed.push(candidate),
            }
        }
        for ((anchor, are_heads), buckets) in lanes {
            let (pieces, by_piece): (Vec<_>, Vec<_>) = buckets.into_iter().unzip();
            let best_rank = by_piece.iter().map(|candidates| candidates[0].0).min().unwrap_or_default();
            let mut builder = AhoCorasick::builder();
            if are_heads {
                builder.start_kind(StartKind::Anchored).kind(Some(AhoCorasickKind::ContiguousNFA));
            }
            match builder.prefilter(false).build(pieces) {
                Ok(pieces) => index.lanes.push(Lane { anchor, are_heads, pieces, by_piece, best_rank }),
                Err(_) => index.unindexed.extend(by_piece.concat()),
            }
        }
        index.unindexed.sort_unstable();
        index.lanes.sort_by_key(|lane| !lane.are_heads);
        index
    }

    /// The lowest rank among the candidates that `matches` accepts.
    pub fn best(&self, subject: Subject, matches: impl Fn(Candidate) -> bool) -> Option<u32> {
        let best_of = |candidates: &[Candidate], best: u32| {
            let mut better = candidates.iter().take_while(|(rank, _)| *rank < best);
            better.find(|candidate| matches(**candidate)).map_or(best, |(rank, _)| *rank)
        };
        let mut best = u32::MAX;
        for lane in &self.lanes {
            let Some(text) = subject.text(lane.anchor).filter(|_| lane.best_rank < best) else { continue };
            let input = Input::new(text).anchored(if lane.are_heads { Anchored::Yes } else { Anchored::No });
            // Trying a form reads the whole text, so a piece that recurs in a long one would cost its square.
            let mut seen = (!lane.are_heads && text.len() > MAX_HEAD).then(HashSet::new);
            let mut state = OverlappingState::start();
            while let Some(found) = {
                lane.pieces.find_overlapping(input.clone(), &mut state);
                state.get_match()
            } {
                if seen.as_mut().is_none_or(|seen| seen.insert(found.pattern())) {
                    best = best_of(&lane.by_piece[found.pattern()], best);
                }
            }
        }
        Some(best_of(&self.unindexed, best)).filter(|best| *best != u32::MAX)
    }
}
