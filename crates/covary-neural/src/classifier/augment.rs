//! Random changes to a training image that leave its class alone.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::network::Size;
use crate::{Error, Rng};

/// How training images are varied. The default leaves them as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Augmentation {
    /// Black pixels added on each side, before a random crop to the first size.
    pub padding: u8,
    /// Whether half the images are mirrored from left to right.
    pub flip: bool,
    /// The most degrees, either way, by which the crop is then turned.
    pub rotation: f32,
}

impl Augmentation {
    pub(super) fn check(self, size: Size) -> Result<(), Error> {
        require(usize::from(self.padding) < size.side, || {
            format!("the padding must be less than the side, {}, not {}", size.side, self.padding)
        })?;
        require((0.0..=180.0).contains(&self.rotation), || {
            format!("the rotation must be from 0 to 180 degrees, not {}", self.rotation)
        })
    }

    /// Changes one image. Each pixel is taken from the nearest one, or is black.
    pub(super) fn apply(self, image: &mut [f32], size: Size, rng: &mut Rng) {
        if self == Self::default() {
            return;
        }
        let (side, padding) = (size.side as isize, i32::from(self.padding));
        let [down, right] = [0; 2].map(|_| rng.random_range(-padding..=padding) as isize);
        let flipped = self.flip && rng.random();
        let (sin, cos) = (self.rotation * rng.random_range(-1.0..=1.0_f32)).to_radians().sin_cos();
        let (source, middle) = (image.to_vec(), (side - 1) as f32 / 2.0);
        for (at, pixel) in image.chunks_exact_mut(size.channels).enumerate() {
            let [i, j] = [at / size.side, at % size.side].map(|index| index as f32 - middle);
            let [i, j] =
                [cos * i - sin * j, sin * i + cos * j].map(|v| (v + middle).round() as isize);
            let (row, column) = (i + down, if flipped { side - 1 - j } else { j } + right);
            if [i, j, row, column].iter().all(|index| (0..side).contains(index)) {
                pixel.copy_from_slice(
                    &source[(row * side + column) as usize * size.channels..][..size.channels],
                );
            } else {
                pixel.fill(0.0);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::SeedableRng;

    use super::*;

    /// Returns the places that the pixel at row 10, column 2 of 21 × 21 is moved to.
    fn places(augmentation: Augmentation) -> BTreeSet<(usize, usize)> {
        let mut rng = Rng::seed_from_u64(0);
        let moved = |_| {
            let mut image = [0.0; 441];
            image[10 * 21 + 2] = 1.0;
            augmentation.apply(&mut image, Size { batch: 1, side: 21, channels: 1 }, &mut rng);
            image.iter().position(|&value| value == 1.0).map(|at| (at / 21, at % 21))
        };
        (0..300).filter_map(moved).collect()
    }

    #[test]
    fn a_pixel_goes_everywhere_it_may_and_nowhere_else() {
        let cropped = (9..=11).flat_map(|row| [1, 2, 3, 17, 18, 19].map(|column| (row, column)));
        assert_eq!(
            places(Augmentation { padding: 1, flip: true, rotation: 0.0 }),
            cropped.collect()
        );
        let turned = places(Augmentation { rotation: 15.0, ..Augmentation::default() });
        assert_eq!(turned, (8..=12).map(|row| (row, 2)).collect());
    }
}
