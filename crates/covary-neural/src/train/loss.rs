//! Each head's loss, as burn operations.

use burn::tensor::Tensor;
use burn::tensor::activation::{log_sigmoid, log_softmax, sigmoid};

use crate::network::{Graph, Images, Size};
use crate::{Head, Output};

/// Returns the sum of a head's losses over the pairs that have an answer.
pub(super) fn total_loss(
    graph: &Graph<'_>,
    head: &Head,
    sums: Tensor<4>,
    answers: &[Option<f32>],
) -> Tensor<1> {
    let size = Size { batch: answers.len(), side: 1, channels: head.width() };
    let constant = |entry: &dyn Fn(f32, usize) -> f32| {
        let row = |answer: Option<f32>| {
            (0..size.channels).map(move |class| answer.map_or(0.0, |answer| entry(answer, class)))
        };
        graph.constant(Images { values: answers.iter().copied().flat_map(row).collect(), size })
    };
    let squared_error = |scores: Tensor<4>| {
        (scores - constant(&|answer, _| answer)).square() * constant(&|_, _| 1.0)
    };
    let losses = match head.output {
        Output::Classes(_) => {
            log_softmax(sums, 3) * constant(&|answer, class| -f32::from(answer as usize == class))
        }
        Output::Probability => {
            log_sigmoid(sums.clone()) * constant(&|answer, _| -answer)
                + log_sigmoid(-sums) * constant(&|answer, _| answer - 1.0)
        }
        Output::Unit => squared_error(sigmoid(sums)),
        Output::Signed => squared_error(sums.tanh()),
        Output::Real => squared_error(sums),
    };
    losses.sum()
}
