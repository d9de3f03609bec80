use covary_stats::Control;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::synthetic::Shapes;
use crate::{Example, Label, Source, Split};

/// A noisy figure of eight or letter Z.
fn figure(name: &str, rng: &mut Rng) -> Example {
    let (rows, noise) = (rng.random_range(150..600), rng.random_range(0.02..0.1));
    let point = |_| {
        let t = rng.random_range(-1.0..1.0_f64);
        let (x, y) = match name {
            "eight" => ((3.15 * t).sin(), (6.3 * t).sin()),
            _ => (t, [-1.0, t, 1.0][rng.random_range(0..3)]),
        };
        (x + noise * rng.random_range(-1.0..1.0), y + noise * rng.random_range(-1.0..1.0))
    };
    let (x, y) = (0..rows).map(point).unzip();
    Example::new(x, y).labelled("shape", Label::Class(name.into()))
}

fn chances(model: &Network, x: &[f64], y: &[f64]) -> Vec<f32> {
    model.predict(&[model.picture(x, y)])[0].values("shape").unwrap().to_vec()
}

fn named(model: &Network, pair: &Example) -> String {
    model.predict(&[model.picture(&pair.x, &pair.y)])[0].class("shape").unwrap().0.to_owned()
}

#[test]
fn shapes_taught_in_turn_are_named_whichever_way_they_lie() {
    let (mut rng, shipped) = (Rng::seed_from_u64(0), Network::shipped());
    let mut model = shipped.clone();
    for name in ["eight", "zed"] {
        let examples: Vec<Example> = (0..8).map(|_| figure(name, &mut rng)).collect();
        let taught = model.teach(&examples, &Control::default()).unwrap();
        model = Network::from_bytes(&taught.to_bytes()).unwrap();
    }
    assert!(model.taught_shapes().eq(["eight", "zed"]));
    for name in ["eight", "zed"].repeat(10) {
        let pair = figure(name, &mut rng);
        assert_eq!(named(&model, &pair), name);
        let flipped: Vec<f64> = pair.x.iter().map(|x| -x).collect();
        let (drawn, turned) =
            (chances(&model, &pair.x, &pair.y), chances(&model, &pair.y, &flipped));
        assert!(drawn.iter().zip(turned).all(|(a, b)| (a - b).abs() < 1e-3));
        assert!((drawn.iter().sum::<f32>() - 1.0).abs() < 1e-5);
        let pictures = [model.picture(&pair.x, &pair.y)];
        assert_eq!(model.embed(&pictures), shipped.embed(&pictures));
    }
    let others = (0..300).map(|_| Shapes::default().draw(&mut rng, Split::Validation));
    assert!(others.filter(|pair| named(&model, pair) != named(&shipped, pair)).count() <= 5);
}

#[test]
fn bad_examples_name_their_cause() {
    let good = figure("zed", &mut Rng::seed_from_u64(0));
    let renamed = |name: &str| {
        Example::new(good.x.clone(), good.y.clone()).labelled("shape", Label::Class(name.into()))
    };
    for (example, cause) in [
        (renamed("none"), "example 2: the name \"none\" is reserved"),
        (renamed(" "), "no name"),
        (Example::new(good.x.clone(), vec![1.0; good.x.len()]), "both columns vary"),
    ] {
        let error = Network::shipped().teach(&[good.clone(), example], &Control::default());
        assert!(error.unwrap_err().to_string().contains(cause), "{cause}");
    }
}
