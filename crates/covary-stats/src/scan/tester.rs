//! Testing pairs with `hgr`: all of them quickly, or a few of them in full.

use crate::engine::{Pairs, Tile, for_each_tile, summarise_all, with_pair};
use crate::hgr::{Binned, Cross, Hgr, Panels, Scratch};
use crate::prepare::Prepared;
use crate::simd::Isa;
use crate::{Control, Error};

/// Prepared columns with their bases.
pub(super) struct Tester<'a> {
    hgr: Hgr,
    prepared: &'a [Prepared],
    binned: Vec<Option<Binned>>,
    rows: usize,
    control: &'a Control,
}

/// What a full test of a pair finds.
#[derive(Clone, Copy)]
pub(super) struct Assessment {
    pub n: usize,
    pub ln_p: f64,
    pub strength: f64,
}

impl<'a> Tester<'a> {
    pub fn new(prepared: &'a [Prepared], rows: usize, control: &'a Control) -> Result<Self, Error> {
        let hgr = Hgr::new(Isa::best());
        let binned = summarise_all(&hgr, prepared, |_| true, control)?;
        Ok(Self { hgr, prepared, binned, rows, control })
    }

    /// Tests `count` pairs in double precision, as a test of one pair alone does.
    pub fn assess(
        &self,
        count: usize,
        pair: impl Fn(usize) -> (usize, usize) + Sync,
    ) -> Result<Vec<Option<Assessment>>, Error> {
        self.control.stage(count, self.rows + 2000, |scratch, index| {
            let (x, y) = pair(index);
            with_pair(&self.hgr, self.column(x), self.column(y), |x, y| {
                let (cross, joint) = self.hgr.cross(x, y, scratch)?;
                Some(Assessment {
                    n: cross.rows(),
                    ln_p: cross.ln_p_value(),
                    strength: cross.strength(&joint),
                })
            })?
        })
    }

    /// Shows `visit` the cross-moments of every pair that can be tested, and returns each thread's
    /// state. They are in single precision wherever a tile's pairs can be one matrix product.
    pub fn screen<S: Default + Send>(
        &self,
        pairs: Pairs,
        visit: impl Fn(&mut S, usize, usize, &Cross) + Sync,
    ) -> Result<Vec<S>, Error> {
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
            let [(x_columns, xs), (y_columns, ys)]: [(Vec<_>, Vec<_>); 2] = [&tile.xs, &tile.ys]
                .map(|range| {
                    range.clone().filter_map(|column| Some((column, suits(column)?))).unzip()
                });
            panels.multiply(&xs, &ys);
            for (i, &x) in x_columns.iter().enumerate() {
                for (j, &y) in y_columns.iter().enumerate().filter(|&(_, &y)| x < y) {
                    visit(state, x, y, &panels.cross(&xs, &ys, i, j, self.hgr.isa));
                }
            }
            if xs.len() * ys.len() == tile.area() {
                return Ok(());
            }
            for (x, y) in tile.pairs().filter(|&(x, y)| x != y && suits(x).and(suits(y)).is_none())
            {
                self.control.check()?;
                with_pair(&self.hgr, self.column(x), self.column(y), |x_side, y_side| {
                    self.hgr
                        .cross(x_side, y_side, scratch)
                        .map(|(cross, _)| visit(state, x, y, &cross))
                });
            }
            Ok(())
        };
        let states = for_each_tile(pairs, side, self.rows, self.control, visit_tile)?;
        Ok(states.into_iter().map(|(state, ..)| state).collect())
    }

    fn column(&self, index: usize) -> (&Prepared, Option<&Binned>) {
        (&self.prepared[index], self.binned[index].as_ref())
    }
}
