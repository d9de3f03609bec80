//! Seeded data for the tests.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::rows::rng;

pub fn normals(count: usize, seed: u64) -> Vec<f64> {
    let mut rng = rng(seed, 77);
    (0..count).map(|_| rng.sample(StandardNormal)).collect()
}
