//! One measure for one pair of columns, or for all pairs.

use crate::simd::Isa;
use crate::{Column, Control, Error, Measure};

/// The outcome of a test of independence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    /// The measure's value, if it is defined.
    pub statistic: Option<f64>,
    /// How often independent columns would look this dependent; defined with the statistic.
    pub p_value: Option<f64>,
    /// The rows that both columns hold.
    pub n: usize,
}

/// Returns a measure of the dependence between `x` and `y`, or `None` where it is undefined.
///
/// # Errors
/// [`Error::LengthMismatch`] when the columns differ in length.
///
/// # Examples
/// ```
/// use covary_stats::{Column, Control, Measure, measure};
///
/// let x = Column::numeric("x", vec![1.0, 3.0, 4.0, 8.0, 9.0, 12.0]);
/// let y = Column::numeric("y", vec![5.0, 2.0, 7.0, 6.0, 11.0, 9.0]);
/// let dcor = measure(&x, &y, Measure::Dcor, &Control::default())?;
/// assert!(dcor.is_some_and(|dcor| (dcor - 0.7974790573).abs() < 1e-9));
/// # Ok::<(), covary_stats::Error>(())
/// ```
pub fn measure(
    x: &Column,
    y: &Column,
    measure: Measure,
    control: &Control,
) -> Result<Option<f64>, Error> {
    Column::common_len(&[x, y])?;
    measure.with_method(Isa::best(), control, |method| method.measure(x, y, control))
}

/// Tests whether `x` and `y` are independent, taking the rows to be independent of each other.
///
/// # Errors
/// [`Error::LengthMismatch`] when the columns differ in length.
///
/// # Examples
/// ```
/// use covary_stats::{Column, Control, Measure, independence_test};
///
/// let x: Vec<f64> = (-50..=50).map(f64::from).collect();
/// let y = Column::numeric("y", x.iter().map(|x| x * x).collect::<Vec<_>>());
/// let test = independence_test(&Column::numeric("x", x), &y, Measure::Hgr, &Control::default())?;
/// assert!(test.p_value.is_some_and(|p| p < 1e-9));
/// # Ok::<(), covary_stats::Error>(())
/// ```
pub fn independence_test(
    x: &Column,
    y: &Column,
    measure: Measure,
    control: &Control,
) -> Result<Test, Error> {
    Column::common_len(&[x, y])?;
    measure.with_method(Isa::best(), control, |method| method.test(x, y, control))
}

/// Returns a measure for every pair of `p` columns, as `p` rows of `p` values.
///
/// Entry `i * p + j` has column `i` as its x and column `j` as its y, and is NaN where the measure
/// is undefined.
///
/// # Errors
/// [`Error::LengthMismatch`], [`Error::MatrixTooLarge`] or [`Error::Cancelled`].
pub fn matrix(columns: &[Column], measure: Measure, control: &Control) -> Result<Vec<f64>, Error> {
    let columns: Vec<&Column> = columns.iter().collect();
    Column::common_len(&columns)?;
    measure.with_method(Isa::best(), control, |method| method.matrix(&columns, control))
}
