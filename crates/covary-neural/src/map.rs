//! Comparing vectors, and laying them out on a plane.

use covary_stats::sum_terms;
use faer::{Mat, Side};
use rayon::prelude::*;

/// Returns the cosine of the angle between two vectors, or 0 if either is zero.
pub fn cosine_similarity(a: &[f32], b: &[f32]) -> f64 {
    let wide = |a: f32, b: f32| f64::from(a) * f64::from(b);
    let dot = |a, b| sum_terms(a, b, |a, b| [wide(a, b)])[0];
    let lengths = (dot(a, a) * dot(b, b)).sqrt();
    if lengths > 0.0 { (dot(a, b) / lengths).clamp(-1.0, 1.0) } else { 0.0 }
}

/// Returns the first two principal components of vectors of one length.
///
/// Each axis points the way of its largest loading. An axis that the vectors lack is all zeros.
pub fn pca(vectors: &[Vec<f32>]) -> Vec<[f64; 2]> {
    let (n, dimension) = (vectors.len(), vectors.first().map_or(0, Vec::len));
    let mean = |j: usize| vectors.iter().map(|v| f64::from(v[j])).sum::<f64>() / n as f64;
    let means: Vec<f64> = (0..dimension).map(mean).collect();
    let centred = Mat::from_fn(n, dimension, |i, j| f64::from(vectors[i][j]) - means[j]);
    let mut points = vec![[0.0; 2]; n];
    let Ok(eigen) = (centred.transpose() * &centred).self_adjoint_eigen(Side::Lower) else {
        return points;
    };
    // Eigenvalues come in ascending order.
    for (axis, loadings) in eigen.U().col_iter().rev().take(n.saturating_sub(1).min(2)).enumerate()
    {
        let largest = loadings.iter().max_by(|a, b| a.abs().total_cmp(&b.abs()));
        let sign = largest.map_or(1.0, |loading| loading.signum());
        let scores = &centred * loadings;
        points.iter_mut().zip(scores.iter()).for_each(|(point, score)| point[axis] = sign * score);
    }
    points
}

/// Returns Barnes-Hut t-SNE coordinates, started from [`pca`] so that nothing is random.
///
/// The perplexity is 30, or less for fewer than 91 vectors. Fewer than five vectors have no
/// neighbourhoods to keep, and get their principal components.
///
/// # Complexity
/// `O(n²)` to find the neighbours, in parallel, then `O(n log n)` for each of 750 steps.
pub fn tsne(vectors: &[Vec<f32>]) -> Vec<[f64; 2]> {
    let start = pca(vectors);
    let n = vectors.len();
    let spread = (start.iter().map(|point| point[0].powi(2)).sum::<f64>() / n as f64).sqrt();
    // The library's parallel sums depend on how the work is split, so it gets one thread.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    let (true, Ok(pool)) = (n >= 5 && spread > 0.0, pool) else { return start };

    let perplexity = ((n - 1) / 3).min(30);
    let neighbours: Vec<_> =
        (0..n).into_par_iter().map(|index| nearest(vectors, index, 3 * perplexity)).collect();
    let start: Vec<f32> = start.as_flattened().iter().map(|v| (1e-4 * v / spread) as f32).collect();
    let points = pool.install(|| {
        bhtsne::tSNE::<f32, Vec<f32>>::new(vectors)
            .perplexity(perplexity as f32)
            .epochs(750)
            .initial_embedding(start)
            .barnes_hut_with_neighbors(0.5, &neighbours)
            .embedding()
    });
    points.as_chunks::<2>().0.iter().map(|point| point.map(f64::from)).collect()
}

/// Returns the `count` other vectors closest to one, the closest first.
fn nearest(vectors: &[Vec<f32>], to: usize, count: usize) -> Vec<bhtsne::Neighbor<f32>> {
    let squared = |other: &[f32]| {
        // Eight running sums, so that the additions can share a vector instruction.
        let mut sums = [0.0_f32; 8];
        for (a, b) in other.chunks(8).zip(vectors[to].chunks(8)) {
            sums.iter_mut().zip(a).zip(b).for_each(|((sum, a), b)| *sum += (a - b) * (a - b));
        }
        sums.iter().sum::<f32>()
    };
    let others = vectors.iter().enumerate().filter(|&(index, _)| index != to);
    // The bits of a float that is not negative have the float's order.
    let mut found: Vec<(u32, usize)> = others.map(|(i, v)| (squared(v).to_bits(), i)).collect();
    found.select_nth_unstable(count - 1);
    found[..count].sort_unstable();
    let neighbour = |&(bits, index): &(u32, usize)| bhtsne::Neighbor {
        index,
        distance: f32::from_bits(bits).sqrt(),
    };
    found[..count].iter().map(neighbour).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pca_orders_the_axes_by_variance() {
        let vectors = [[5.0, 1.0, 3.0], [5.0, 1.0, -3.0], [5.0, 2.0, 0.0], [5.0, 0.0, 0.0]];
        let points = pca(&vectors.map(Vec::from));
        let expected = [3.0, 0.0, -3.0, 0.0, 0.0, 1.0, 0.0, -1.0];
        assert!(points.as_flattened().iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9));
    }

    #[test]
    fn tsne_keeps_groups_apart_and_repeats_itself() {
        let vector = |i: u8| vec![f32::from(i % 2) * 9.0, f32::from(i).sin(), f32::from(i).cos()];
        let vectors: Vec<Vec<f32>> = (0..40).map(vector).collect();
        let points = tsne(&vectors);
        assert_eq!(points, tsne(&vectors));
        let points: Vec<Vec<f32>> = points.iter().map(|p| p.map(|v| v as f32).into()).collect();
        assert!((0..40).all(|i| nearest(&points, i, 1)[0].index % 2 == i % 2));
    }

    #[test]
    fn few_or_equal_vectors_get_finite_coordinates() {
        for n in 0..12 {
            for distinct in [1, 2, 12] {
                let vectors: Vec<_> = (0..n).map(|i| vec![(i % distinct) as f32, 1.0]).collect();
                let points = tsne(&vectors);
                assert_eq!(points.len(), n);
                assert!(points.as_flattened().iter().all(|v| v.is_finite()));
            }
        }
    }
}
