//! The interpreter that lists a network's tensors.

use std::ops::Range;

use super::{Convolution, Layers, Size};

/// What a tensor is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Weight,
    Bias,
    /// A norm's gains and shifts.
    Norm,
    /// What gradients do not train: a norm's running means and variances, or taught vectors.
    Moments,
}

/// One stored tensor.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub name: String,
    pub role: Role,
    pub shape: Vec<usize>,
    /// Its place among the moments if that is its role, or else among the parameters.
    pub range: Range<usize>,
}

/// A network's tensors, in the order of their use.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub slots: Vec<Slot>,
    pub parameters: usize,
    pub moments: usize,
    scope: String,
    layers: usize,
}

impl Layout {
    /// Names the tensors from here on `scope.1.weight`, `scope.2.norm` and so on.
    pub fn enter(&mut self, scope: String) {
        (self.scope, self.layers) = (scope, 0);
    }

    pub fn add(&mut self, role: Role, shape: &[usize]) {
        self.layers += usize::from(matches!(role, Role::Weight | Role::Norm));
        let (kind, used) = match role {
            Role::Weight => ("weight", &mut self.parameters),
            Role::Bias => ("bias", &mut self.parameters),
            Role::Norm => ("norm", &mut self.parameters),
            Role::Moments => ("moments", &mut self.moments),
        };
        let range = *used..*used + shape.iter().product::<usize>();
        *used = range.end;
        let name = format!("{}.{}.{kind}", self.scope, self.layers);
        self.slots.push(Slot { name, role, shape: shape.to_vec(), range });
    }
}

impl Layers for Layout {
    type Images = Size;

    fn size(images: &Size) -> Size {
        *images
    }

    fn convolve(&mut self, x: &Size, convolution: Convolution) -> Size {
        self.add(Role::Weight, &convolution.weight_shape(*x));
        convolution.output_size(*x)
    }

    fn batch_norm(&mut self, x: &Size, _: bool) -> Size {
        self.add(Role::Norm, &[2, x.channels]);
        self.add(Role::Moments, &[2, x.channels]);
        *x
    }

    fn add_bias(&mut self, x: Size) -> Size {
        self.add(Role::Bias, &[x.channels]);
        x
    }

    fn relu(&mut self, x: Size) -> Size {
        x
    }

    fn pool(&mut self, x: &Size, window: usize) -> Size {
        Size { side: x.side / window, ..*x }
    }

    fn max_pool(&mut self, x: &Size) -> Size {
        self.pool(x, 2)
    }

    fn rectify(&mut self, x: &Size) -> Size {
        self.add_bias(*x)
    }

    fn merge(&mut self, a: &Size, _: &Size) -> Size {
        *a
    }

    fn flatten(&mut self, x: Size) -> Size {
        x.flat()
    }

    fn concatenate(&mut self, a: &Size, b: &Size) -> Size {
        Size { channels: a.channels + b.channels, ..*a }
    }
}
