//! Plugs the CPU kernels into burn as differentiable operations.

use std::sync::{Arc, OnceLock};

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::tensor::FloatTensor;
use burn::backend::{Autodiff, Backend, Dispatch, Flex, backend_extension};
use burn::tensor::{Tensor, TensorData};

use super::pointwise::{self, Norm};
use super::{Convolution, Size, rectify};

/// A layer with two inputs: images `x`, and `other`.
#[derive(Clone, Debug)]
pub(super) enum Kernel {
    /// `other` holds the weights.
    Convolve(Convolution),
    /// `other` holds the gains and shifts. Unless `frozen`, the kernel fills in the `moments`.
    Normalize { moments: Arc<OnceLock<Vec<f32>>>, frozen: bool, rectified: bool },
    /// `other` is not used.
    Pool { window: usize },
    /// `other` is not used.
    MaxPool,
    /// `other` holds biases, or images to add.
    Rectify,
    /// `other` holds the channels to append.
    Concatenate,
}

impl Kernel {
    /// Runs the kernel on tensors of the CPU backend.
    pub fn apply(self, x: Tensor<4>, other: Tensor<4>) -> Tensor<4> {
        Tensor::from_dispatch(Dispatch::run(x.into_dispatch(), other.into_dispatch(), self))
    }

    fn forward(&self, x: &Operand, other: &Operand) -> FloatTensor<Flex> {
        let size = x.size();
        let (values, size) = match self {
            Self::Convolve(step) => {
                (step.forward(x.values(), size, other.values()), step.output_size(size))
            }
            Self::Normalize { moments, rectified, .. } => {
                let moments = moments.get_or_init(|| pointwise::moments(x.values(), size.channels));
                (Norm::new(other.values(), moments, *rectified).forward(x.values()), size)
            }
            &Self::Pool { window } => {
                let pooled = Size { side: size.side / window, ..size };
                (pointwise::pool(x.values(), size, window), pooled)
            }
            Self::MaxPool => {
                (rectify::max_pool(x.values(), size), Size { side: size.side / 2, ..size })
            }
            Self::Rectify => (rectify::sum(x.values(), other.values()), size),
            Self::Concatenate => {
                let joined = Size { channels: size.channels + other.size().channels, ..size };
                (pointwise::concatenate(x.values(), other.values(), size.pixels()), joined)
            }
        };
        tensor(values, size.shape())
    }

    /// Returns the gradients of `x` and `other`; that of `x` may be empty if it is not wanted.
    fn backward(
        &self,
        [x, other]: &[Operand; 2],
        gradient: &[f32],
        wants_x: bool,
    ) -> [Vec<f32>; 2] {
        let size = x.size();
        match self {
            Self::Convolve(step) => {
                step.backward(x.values(), size, other.values(), gradient, wants_x)
            }
            Self::Normalize { moments, frozen, rectified } => {
                let moments = moments.get().expect("the forward pass ran first");
                Norm::new(other.values(), moments, *rectified)
                    .backward(x.values(), gradient, !frozen)
                    .into()
            }
            &Self::Pool { window } => [pointwise::unpool(gradient, size, window), vec![]],
            Self::MaxPool => [rectify::max_unpool(x.values(), size, gradient), vec![]],
            Self::Rectify => rectify::sum_gradients(x.values(), other.values(), gradient),
            Self::Concatenate => pointwise::separate(gradient, size).into(),
        }
    }
}

/// A contiguous tensor of four dimensions.
#[derive(Clone, Debug)]
struct Operand(FloatTensor<Flex>);

impl Operand {
    fn new(tensor: &FloatTensor<Flex>) -> Self {
        Self(if tensor.is_contiguous() { tensor.clone() } else { tensor.to_contiguous() })
    }

    fn values(&self) -> &[f32] {
        self.0.as_slice().expect("operands are contiguous 32-bit floats")
    }

    fn shape(&self) -> [usize; 4] {
        self.0.layout().shape().dims()
    }

    fn size(&self) -> Size {
        let [batch, side, _, channels] = self.shape();
        Size { batch, side, channels }
    }
}

fn tensor(values: Vec<f32>, shape: [usize; 4]) -> FloatTensor<Flex> {
    <FloatTensor<Flex>>::from_data(TensorData::new(values, shape))
}

#[backend_extension(Autodiff, Flex)]
trait Kernels: Backend {
    fn run(x: FloatTensor<Self>, other: FloatTensor<Self>, kernel: Kernel) -> FloatTensor<Self>;
}

impl Kernels for Flex {
    fn run(x: FloatTensor<Self>, other: FloatTensor<Self>, kernel: Kernel) -> FloatTensor<Self> {
        kernel.forward(&Operand::new(&x), &Operand::new(&other))
    }
}

impl<C: CheckpointStrategy> Kernels for Autodiff<Flex, C> {
    fn run(x: FloatTensor<Self>, other: FloatTensor<Self>, kernel: Kernel) -> FloatTensor<Self> {
        let operands = [Operand::new(x.primitive()), Operand::new(other.primitive())];
        let out = kernel.forward(&operands[0], &operands[1]);
        match Step(kernel).prepare::<C>([x.node(), other.node()]).compute_bound().stateful() {
            OpsKind::Tracked(step) => step.finish(operands, out),
            OpsKind::UnTracked(step) => step.finish(out),
        }
    }
}

#[derive(Debug)]
struct Step(Kernel);

impl Backward<Flex, 2> for Step {
    type State = [Operand; 2];

    fn backward(self, ops: Ops<Self::State, 2>, grads: &mut Gradients, _: &mut Checkpointer) {
        let gradient = Operand::new(&grads.consume::<Flex>(&ops.node));
        let gradients = self.0.backward(&ops.state, gradient.values(), ops.parents[0].is_some());
        for ((parent, operand), values) in ops.parents.into_iter().zip(ops.state).zip(gradients) {
            if let Some(parent) = parent {
                grads.register::<Flex>(parent.id, tensor(values, operand.shape()));
            }
        }
    }
}
