//! One column's part in a quadratic statistic `T = Σ A_ij B_ij`, reduced to a few numbers.
//!
//! `A` is positive semi-definite with zero row sums: a projection on a basis for `hgr`, centred
//! distances for `dcor`. Write `a` for its centred diagonal and `Ã` for its U-centred form, which
//! has a zero diagonal too. Then `T - E[T] = n/(n-2) Σ a_i b_i + Σ Ã_ij B̃_ij`. Counting the ways
//! in which indices can coincide gives each cumulant of `T`, over all permutations, as a short
//! sum of (a number from `A`) × (the same from `B`) × (a factor in `n`).

/// Rows that have the same entries in `A`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    /// How many rows.
    pub rows: f64,
    /// `A_ii`.
    pub diagonal: f64,
    /// `Σ_j A_ij²`.
    pub row_squares: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Form {
    pub(super) n: u32,
    /// The traces of `A`, `A²` and `A³`, which give the cumulants for very many rows.
    pub(super) traces: [f64; 3],
    /// Two terms of the variance, then five of the third cumulant.
    pub(super) terms: [f64; 7],
    /// The same terms, times their factors.
    pub(super) weighted_terms: [f64; 7],
    pub(super) spikes: Vec<Spike>,
}

/// A class of small sets of rows that each hold an eigenvector of `A`, as a rare level does.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spike {
    /// The rows in a set.
    pub rows: u32,
    pub eigenvalue: f64,
    /// The log of the number of such sets, which need not be whole.
    pub ln_count: f64,
    /// From 0 for sets of tied rows to 1 for stretches of a continuous column.
    pub graded: f64,
}

impl Form {
    /// Takes the rows of `A`, then `aᵀAa`, `Σ A_ij³` and the trace of `A³`.
    pub fn new(entries: &[Entry], diagonal_form: f64, cubes: f64, trace_of_cube: f64) -> Self {
        let [n, trace, squares] = entries.iter().fold([0.0; 3], |[n, trace, squares], e| {
            [n + e.rows, trace + e.rows * e.diagonal, squares + e.rows * e.row_squares]
        });
        let mean = trace / n;
        let [a2, a3, aq] = entries.iter().fold([0.0; 3], |[a2, a3, aq], entry| {
            let a = entry.diagonal - mean;
            let weight = entry.rows * a;
            [a2 + weight * a, a3 + weight * a * a, aq + weight * entry.row_squares]
        });

        // Ã = A - H diag(e) H for the centring matrix H, with e = slope · a + level.
        // Off the diagonal that adds z_i + z_j, with z = (slope · a + level / 2) / n.
        let (slope, level) = (n / (n - 2.0).max(1.0), mean * n / (n - 1.0));
        let e2 = slope * slope * a2 + n * level * level;
        let e3 = slope.powi(3) * a3 + 3.0 * slope * slope * level * a2 + n * level.powi(3);
        let ae2 = slope * slope * a3 + 2.0 * slope * level * a2;
        let (z_slope, z_level) = (slope / n, level / (2.0 * n));
        let z2 = z_slope * z_slope * a2 + n * z_level * z_level;
        let z3 =
            z_slope.powi(3) * a3 + 3.0 * z_slope * z_slope * z_level * a2 + n * z_level.powi(3);

        let u_squares = squares - slope * a2 - level * trace;
        let u_form = diagonal_form - slope * a3 - level * a2;
        let u_rows =
            aq + 2.0 * z_slope * diagonal_form + n * z_slope * (z_slope * a3 + 4.0 * z_level * a2)
                - ae2;
        let u_cubes = cubes
            + 6.0 * (z_slope * aq + z_level * squares + z_slope * z_slope * diagonal_form)
            + 2.0 * n * (z3 + 3.0 * z2 * z_level)
            - e3;
        let u_trace = trace_of_cube - 3.0 * (slope * aq + level * squares)
            + 3.0 * (ae2 + mean * e2 - slope * slope * diagonal_form / n)
            - (e3 * (1.0 - 3.0 / n) + 3.0 * e2 * level / n - level.powi(3));

        let terms = [a2, u_squares, a3, u_form, u_rows, u_cubes, u_trace];
        Self {
            n: n as u32,
            traces: [trace, squares, trace_of_cube],
            terms,
            weighted_terms: weigh(terms, n, slope),
            spikes: spikes(entries, n),
        }
    }
}

fn weigh([a2, squares, a3, form, rows, cubes, trace]: [f64; 7], n: f64, slope: f64) -> [f64; 7] {
    // A pattern of k distinct indices is averaged over n (n-1) … (n-k+1) placements, if it has any.
    let mut placements = n;
    let [p2, p3, p4, p5, p6] = [1.0, 2.0, 3.0, 4.0, 5.0].map(|taken| {
        placements *= n - taken;
        if placements > 0.0 { 1.0 / placements } else { 0.0 }
    });
    let pairs = 2.0 * p2 + 4.0 * p3 + 4.0 * p4;
    let mixed = -(24.0 * p4 + 96.0 * p5 + 128.0 * p6);
    [
        a2 * slope * slope * n * p2,
        squares * pairs,
        a3 * slope.powi(3) * n * n * p3,
        form * 3.0 * slope * slope * pairs,
        rows * 3.0 * slope * (4.0 * p2 + 20.0 * p3 + 52.0 * p4 + 64.0 * p5),
        cubes * (4.0 * p2 + 24.0 * p3 + 80.0 * p4 + 192.0 * p5 + 256.0 * p6) + trace * mixed,
        trace * (8.0 * p3 + 24.0 * p4 + 48.0 * p5 + 64.0 * p6) + cubes * mixed,
    ]
}

/// Classes the rows by the size of the set they seem to belong to, in octaves.
///
/// A set of `r` rows with eigenvalue `w` gives each `A_ii = w (1/r - 1/n)` and `Σ_j A_ij² = w A_ii`.
/// Solving those for any row gives its apparent `r` and `w`.
fn spikes(entries: &[Entry], n: f64) -> Vec<Spike> {
    let set_rows = |diagonal: f64, eigenvalue: f64| 1.0 / (diagonal / eigenvalue + 1.0 / n);
    let mut classes = [[0.0; 4]; u32::BITS as usize];
    for entry in entries.iter().filter(|entry| entry.diagonal > 0.0 && entry.row_squares > 0.0) {
        let rows = set_rows(entry.diagonal, entry.row_squares / entry.diagonal);
        // The larger side of a cut describes the same eigenvector as the smaller.
        if rows <= 0.501 * n {
            let sums = &mut classes[((rows + 0.49) as u32).max(1).ilog2() as usize];
            sums[0] += entry.rows * entry.diagonal;
            sums[1] += entry.rows * entry.diagonal * entry.diagonal;
            sums[2] += entry.rows * entry.row_squares;
            sums[3] += entry.rows * entry.diagonal * (entry.rows / rows).min(1.0);
        }
    }
    let spike = |&[trace, diagonals, squares, tied]: &[f64; 4]| {
        let (diagonal, eigenvalue) = (diagonals / trace, squares / trace);
        let rows = set_rows(diagonal, eigenvalue).round().clamp(1.0, n - 1.0);
        let eigenvalue = diagonal / (1.0 / rows - 1.0 / n);
        Spike {
            rows: rows as u32,
            eigenvalue,
            ln_count: (trace / eigenvalue).ln(),
            graded: 1.0 - tied / trace,
        }
    };
    classes.iter().filter(|sums| sums[0] > 0.0).map(spike).collect()
}
