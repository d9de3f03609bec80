//! Testing pairs with `hgr`: all of them quickly, or a few of them in full.

use super::Share;
use crate::adjust::Adjuster;
use crate::engine::{Pairs, Tile, for_each_tile, summarise_all, with_pair};
use crate::hgr::{Binned, Cross, Hgr, LN_UNREMARKABLE, Panels, Scratch};
use crate::prepare::Prepared;
use crate::simd::Isa;
use crate::{Control, Error};

/// Prepared columns with their bases.
pub(super) struct Tester<'a> {
    hgr: Hgr,
    prepared: &'a [Prepared],
    binned: Vec<Option<Binned>>,
    rows: usize,
    adjuster: Option<Adjuster<'a>>,
    /// The first of the columns that are not tested against each other.
    first_mark: usize,
    control: &'a Control,
}

/// Returns a bound on a pair's strength, which need not be tight if it is below the argument.
pub(super) type Bound<'a> = &'a dyn Fn(f64) -> f64;

/// What a full test of a pair finds.
#[derive(Clone, Copy)]
pub(super) struct Assessment {
    pub n: usize,
    pub ln_p: f64,
    pub strength: f64,
}

impl<'a> Tester<'a> {
    pub fn new(
        prepared: &'a [Prepared],
        adjuster: Option<Adjuster<'a>>,
        first_mark: usize,
        control: &'a Control,
    ) -> Result<Self, Error> {
        let (hgr, rows) = (
            Hgr::new(Isa::best()),
            prepared.first().map_or(0, |column| column.aligned_levels().len()),
        );
        let is_plain = !adjuster.as_ref().is_some_and(Adjuster::has_given);
        let binned = summarise_all(&hgr, prepared, |_| is_plain, control)?;
        Ok(Self { hgr, prepared, binned, rows, adjuster, first_mark, control })
    }

    /// Tests `count` pairs in double precision, as a test of one pair alone does.
    pub fn assess(
        &self,
        count: usize,
        pair: impl Fn(usize) -> (usize, usize) + Sync,
    ) -> Result<Vec<Option<Assessment>>, Error> {
        self.control.stage(count, self.rows + 2000, |scratch, index| {
            let (x, y) = pair(index);
            if x.min(y) >= self.first_mark {
                return None;
            }
            if let Some(adjuster) = self.with_given() {
                return adjuster.with_pair(&self.hgr, [x, y], |pair| Assessment {
                    n: pair.rows(),
                    ln_p: pair.ln_p_value(),
                    strength: pair.partial().strength(),
                });
            }
            let pair = [x, y];
            with_pair(&self.hgr, self.column(x), self.column(y), |x, y| {
                let (cross, joint) = self.hgr.cross(x, y, scratch)?;
                Some(Assessment {
                    n: cross.rows(),
                    ln_p: self.ln_p_value(pair, &cross),
                    strength: cross.strength(&joint),
                })
            })?
        })
    }

    /// Shows `visit` the log p-value of every pair in a share that can be tested, and returns each
    /// thread's
    /// state. It is from single precision wherever a tile's pairs can be one matrix product.
    pub fn screen<S: Default + Send>(
        &self,
        pairs: Pairs,
        share: Share,
        visit: impl Fn(&mut S, usize, usize, f64, Bound) + Sync,
    ) -> Result<Vec<S>, Error> {
        let visit_cross = |state: &mut S, x: usize, y: usize, cross: &Cross| {
            let bound = |of_no_use| cross.strength_bound(of_no_use);
            visit(state, x, y, self.ln_p_value([x, y], cross), &bound);
        };
        let suits = |column: usize| {
            let binned = self.binned[column].as_ref();
            binned.filter(|b| {
                pairs.target.is_none() && self.prepared[column].gaps.is_empty() && Panels::suit(b)
            })
        };
        // Products want large tiles; pairs taken one by one only want enough tiles to share out.
        let suited = (0..pairs.columns).filter_map(suits).count();
        let most = if 2 * suited > pairs.columns {
            pairs.columns.div_ceil(3)
        } else {
            pairs.columns.div_ceil(16)
        };
        let side = most.clamp(1, Panels::SIDE);
        let visit_tile = |(state, panels, scratch): &mut (S, Panels, Scratch), tile: &Tile| {
            let owner = (tile.xs.start / side + tile.ys.start / side) % share.count;
            if owner != share.index || tile.xs.start.min(tile.ys.start) >= self.first_mark {
                return Ok(());
            }
            let [(x_columns, xs), (y_columns, ys)]: [(Vec<_>, Vec<_>); 2] = [&tile.xs, &tile.ys]
                .map(|range| {
                    range.clone().filter_map(|column| Some((column, suits(column)?))).unzip()
                });
            panels.multiply(&xs, &ys);
            for (i, &x) in x_columns.iter().enumerate() {
                self.control.check()?;
                for (j, &y) in
                    y_columns.iter().enumerate().filter(|&(_, &y)| x < y.min(self.first_mark))
                {
                    visit_cross(state, x, y, &panels.cross(&xs, &ys, i, j, self.hgr.isa));
                }
            }
            if xs.len() * ys.len() == tile.area() {
                return Ok(());
            }
            for (x, y) in tile.pairs().filter(|&(x, y)| x != y && suits(x).and(suits(y)).is_none())
            {
                self.control.check()?;
                if x.min(y) >= self.first_mark {
                    continue;
                }
                if let Some(adjuster) = self.with_given() {
                    adjuster.with_pair(&self.hgr, [x, y], |pair| {
                        visit(state, x, y, pair.ln_p_value(), &|_| pair.partial().strength_bound());
                    });
                    continue;
                }
                with_pair(&self.hgr, self.column(x), self.column(y), |x_side, y_side| {
                    self.hgr
                        .cross(x_side, y_side, scratch)
                        .map(|(cross, _)| visit_cross(state, x, y, &cross))
                });
            }
            Ok(())
        };
        let states = for_each_tile(pairs, side, self.rows, self.control, visit_tile)?;
        Ok(states.into_iter().map(|(state, ..)| state).collect())
    }

    /// Returns the log of the plain p-value or, if it is larger, that for dependent rows.
    #[inline]
    fn ln_p_value(&self, pair: [usize; 2], cross: &Cross) -> f64 {
        let plain = cross.ln_p_value();
        let adjuster = self.adjuster.as_ref().filter(|_| plain < LN_UNREMARKABLE);
        let adjusted =
            adjuster.and_then(|a| a.with_pair(&self.hgr, pair, |pair| pair.ln_p_value()));
        adjusted.map_or(plain, |adjusted| adjusted.max(plain))
    }

    fn with_given(&self) -> Option<&Adjuster<'a>> {
        self.adjuster.as_ref().filter(|adjuster| adjuster.has_given())
    }

    fn column(&self, index: usize) -> (&Prepared, Option<&Binned>) {
        (&self.prepared[index], self.binned[index].as_ref())
    }
}
