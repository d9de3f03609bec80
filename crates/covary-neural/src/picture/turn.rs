//! The eight ways to flip and swap a picture's axes, and the choice of one as canonical.

/// Flips of either axis, and then perhaps a swap of the two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Turn {
    pub flip_x: bool,
    pub flip_y: bool,
    pub swap: bool,
}

/// What each moment `E[x^a y^b]` adds to an orientation's score. The large terms prefer a rising
/// trend with its mass at the lower left; the small, unequal ones break ties.
const PREFERENCE: [[f64; 4]; 4] = [
    [0.0, -0.61, 0.0, -0.013],
    [-1.0, 0.0, 0.17, 0.0071],
    [0.11, 0.29, 0.0, 0.0037],
    [-0.019, 0.023, 0.0053, 0.031],
];
const PREFERENCE_FOR_COVARIANCE: f64 = 8.0;

impl Turn {
    /// Returns one of the eight turns, by its three lowest bits.
    pub fn numbered(bits: u8) -> Self {
        Self { flip_x: bits & 1 != 0, flip_y: bits & 2 != 0, swap: bits & 4 != 0 }
    }

    /// Returns the turn that scores best. The moments are exact integers, so all eight
    /// orientations of a grid see the same eight scores and reach the same picture.
    #[inline(always)]
    pub fn canonical<const N: usize>(weights: &[[u32; N]; N]) -> Self {
        let place = |node: usize| 2 * node as i64 - (N as i64 - 1);
        let mut over_x = [[0_i64; N]; 4];
        for (i, line) in weights.iter().enumerate() {
            for (a, sums) in over_x.iter_mut().enumerate() {
                let power = place(i).pow(a as u32);
                sums.iter_mut().zip(line).for_each(|(sum, &w)| *sum += power * i64::from(w));
            }
        }
        let mut moments = [[0.0; 4]; 4];
        let total = over_x[0].iter().sum::<i64>().max(1) as f64;
        for (a, b) in powers() {
            let sum: i64 = (0..N).map(|j| over_x[a][j] * place(j).pow(b as u32)).sum();
            moments[a][b] = sum as f64 / (total * (N as i64 - 1).pow((a + b) as u32) as f64);
        }
        let scores = (0..8).map(Self::numbered).map(|turn| (turn, turn.score(&moments)));
        scores.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default().0
    }

    /// Returns −1 if the turn reverses the sign of a correlation, and 1 otherwise.
    pub fn sign(self) -> f32 {
        if self.flip_x == self.flip_y { 1.0 } else { -1.0 }
    }

    /// Returns the cell of a square that the turn brings to `(i, j)`.
    pub fn source(self, i: usize, j: usize, side: usize) -> (usize, usize) {
        let (i, j) = if self.swap { (j, i) } else { (i, j) };
        let flipped = |flip: bool, index: usize| if flip { side - 1 - index } else { index };
        (flipped(self.flip_x, i), flipped(self.flip_y, j))
    }

    fn score(self, moments: &[[f64; 4]; 4]) -> f64 {
        let turned = |a: usize, b: usize| {
            let (a, b) = if self.swap { (b, a) } else { (a, b) };
            let negated = (self.flip_x && a % 2 == 1) != (self.flip_y && b % 2 == 1);
            if negated { -moments[a][b] } else { moments[a][b] }
        };
        PREFERENCE_FOR_COVARIANCE * (turned(1, 1) - turned(1, 0) * turned(0, 1))
            + powers().map(|(a, b)| PREFERENCE[a][b] * turned(a, b)).sum::<f64>()
    }
}

fn powers() -> impl Iterator<Item = (usize, usize)> {
    (0..16).map(|index| (index / 4, index % 4))
}
