//! A matrix that can be stored, and the few products that MCR needs.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};
use serde::{Deserialize, Serialize};

use crate::Error;

/// Values stored column after column.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Dense {
    rows: usize,
    columns: usize,
    values: Vec<f64>,
}

impl Dense {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, columns, values: vec![0.0; rows * columns] }
    }

    pub fn from_fn(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(rows * columns);
        for column in 0..columns {
            values.extend((0..rows).map(|row| entry(row, column)));
        }
        Self { rows, columns, values }
    }

    /// Returns `left` times `right`.
    pub fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Self {
        let mut product = Self::zeros(left.nrows(), right.ncols());
        matmul(product.view_mut(), Accum::Replace, left, right, 1.0, Par::Seq);
        product
    }

    /// Puts equally wide matrices one below another.
    pub fn stacked(parts: &[&Self]) -> Self {
        let (rows, columns) = (parts.iter().map(|part| part.rows).sum(), parts[0].columns);
        let mut values = Vec::with_capacity(rows * columns);
        for column in 0..columns {
            parts.iter().for_each(|part| values.extend_from_slice(part.column(column)));
        }
        Self { rows, columns, values }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Returns whether a stored matrix really has this shape.
    pub fn is(&self, rows: usize, columns: usize) -> bool {
        (self.rows, self.columns) == (rows, columns)
            && rows.checked_mul(columns) == Some(self.values.len())
    }

    /// Changes the shape, keeping the memory. The values are then arbitrary.
    pub fn reshape(&mut self, rows: usize, columns: usize) {
        (self.rows, self.columns) = (rows, columns);
        self.values.resize(rows * columns, 0.0);
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    pub fn column(&self, column: usize) -> &[f64] {
        &self.values[column * self.rows..][..self.rows]
    }

    pub fn column_mut(&mut self, column: usize) -> &mut [f64] {
        &mut self.values[column * self.rows..][..self.rows]
    }

    pub fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.values, self.rows, self.columns)
    }

    pub fn view_mut(&mut self) -> MatMut<'_, f64> {
        MatMut::from_column_major_slice_mut(&mut self.values, self.rows, self.columns)
    }

    pub fn transposed(&self) -> Self {
        Self::from_fn(self.columns, self.rows, |row, column| self[(column, row)])
    }

    /// Multiplies each row by its own factor.
    pub fn scaled_by_row(&self, factor: impl Fn(usize) -> f64) -> Self {
        let factors: Vec<f64> = (0..self.rows).map(factor).collect();
        Self::from_fn(self.rows, self.columns, |row, column| self[(row, column)] * factors[row])
    }

    pub fn add(&mut self, other: &Self) {
        self.values.iter_mut().zip(&other.values).for_each(|(sum, term)| *sum += term);
    }

    pub fn squared_lengths(&self) -> Vec<f64> {
        let mut lengths = vec![0.0; self.rows];
        for column in 0..self.columns {
            lengths
                .iter_mut()
                .zip(self.column(column))
                .for_each(|(sum, value)| *sum += value * value);
        }
        lengths
    }

    /// Returns the products of the rows with one another, in the lower triangle.
    pub fn gram_of_rows(&self) -> Self {
        let mut gram = Self::zeros(self.rows, self.rows);
        lower_gram(gram.view_mut(), Accum::Replace, self.view().transpose());
        gram
    }

    /// Copies the lower triangle onto the upper.
    pub fn mirror(&mut self) {
        for column in 1..self.columns {
            for row in 0..column {
                self[(row, column)] = self[(column, row)];
            }
        }
    }
}

impl std::ops::Index<(usize, usize)> for Dense {
    type Output = f64;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.values[column * self.rows + row]
    }
}

impl std::ops::IndexMut<(usize, usize)> for Dense {
    #[inline]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.values[column * self.rows + row]
    }
}

/// Adds or writes the products of the columns of `block` to the lower triangle of `out`.
pub(crate) fn lower_gram(out: MatMut<'_, f64>, accumulate: Accum, block: MatRef<'_, f64>) {
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(out, lower, accumulate, block.transpose(), full, block, full, 1.0, Par::Seq);
}

/// Returns the ascending eigenvalues of a symmetric matrix, and its eigenvectors as columns. Only
/// the lower triangle is read.
pub(crate) fn eigen(matrix: &Dense) -> Result<(Vec<f64>, Mat<f64>), Error> {
    if !matrix.values.iter().all(|value| value.is_finite()) {
        return Err(Error::NotFinite);
    }
    if matrix.rows == 0 {
        return Ok((Vec::new(), Mat::new()));
    }
    let eigen = matrix.view().self_adjoint_eigen(Side::Lower).map_err(|_| Error::NotFinite)?;
    Ok((eigen.S().column_vector().iter().copied().collect(), eigen.U().to_owned()))
}
