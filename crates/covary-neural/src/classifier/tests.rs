use rand::{RngExt, SeedableRng};

use super::*;
use crate::train::tests::{assert_kernels_match, finish};
use crate::{Device, Network, Optimizer, Rng, Trainer};

const CNN: Architecture = Architecture::Cnn { features: 4 };
const RESNET: Architecture = Architecture::Resnet18 { width: 4, features: None };

/// Noisy 9 × 9 images of a level, an upright or a slanted stroke.
fn strokes(count: usize, seed: u64) -> Samples {
    let mut rng = Rng::seed_from_u64(seed);
    let labels: Vec<u32> = (0..count as u32).map(|at| at % 3).collect();
    let mut pixels = Vec::new();
    for &label in &labels {
        let place = rng.random_range(3..6);
        let is_inked = |at: usize| [at / 9, at % 9, (at / 9 + at % 9) / 2][label as usize] == place;
        pixels.extend((0..81).map(|at| rng.random_range(0..60) + 190 * u8::from(is_inked(at))));
    }
    Samples::images(pixels, 9, 1).unwrap().labelled(labels).unwrap()
}

fn task(network: Architecture, loss: Loss, steps: u64) -> Classification {
    let mut task = Classification::new(network, strokes(60, 0));
    (task.loss, task.training.steps, task.training.batch_size) = (loss, steps, 16);
    task.held_out.push(("test".into(), strokes(60, 1)));
    task
}

fn start(task: Classification) -> Trainer<Classifier> {
    Trainer::for_classifier(task, Device::Cpu).unwrap()
}

#[test]
fn every_network_and_every_loss_learns() {
    let mlp = Architecture::Mlp { hidden: vec![24], features: 4 };
    let cases =
        [(CNN, Loss::Joint), (CNN, Loss::Softmax), (mlp, Loss::OneSided), (RESNET, Loss::Joint)];
    for (network, loss) in cases {
        let mut task = task(network, loss, 60);
        task.training.learning_rate = 0.01;
        let (model, metrics) = finish(start(task)).finish().unwrap();
        assert_eq!((&*metrics[3].head, metrics[3].name), ("test", "accuracy"));
        assert!(metrics[3].value > 0.95, "{model:?}: {metrics:?}");

        let (read, test) = (Classifier::from_bytes(&model.to_bytes()).unwrap(), strokes(60, 1));
        let all = model.classify(&test, &Control::default()).unwrap();
        let alone = read.classify(&test.part(59..60).unwrap(), &Control::default()).unwrap();
        assert_eq!(alone.probabilities, all.probabilities[3 * 59..]);
    }
}

#[test]
fn the_cpu_kernels_match_burns_own_operations() {
    // Softmax, since an H-score gives the last bias no gradient but rounding.
    for network in [CNN, RESNET] {
        let mut task = task(network, Loss::Softmax, 3);
        (task.training.dropout, task.training.shards) = (0.2, 1);
        assert_kernels_match(finish(start(task)));
    }
}

#[test]
fn shards_share_one_h_score() {
    let losses = [1, 4].map(|shards| {
        let mut task = task(CNN, Loss::Joint, 9);
        (task.training.shards, task.training.optimizer) =
            (shards, Optimizer::Sgd { momentum: 0.9 });
        task.training.learning_rate = 1.0;
        finish(start(task)).step().unwrap()
    });
    assert!(losses[0] < -1e-3 && (losses[0] / losses[1] - 1.0).abs() < 1e-3, "{losses:?}");
}

#[test]
fn neither_resuming_nor_threads_change_the_model() {
    for optimizer in [Optimizer::Sgd { momentum: 0.9 }, Optimizer::Adadelta { decay: 0.95 }] {
        let mut task = task(RESNET, Loss::Joint, 6);
        task.training.optimizer = optimizer;
        task.augmentation = Augmentation { padding: 1, flip: true, rotation: 15.0 };
        let bytes = |trainer| finish::<Classifier>(trainer).finish().unwrap().0.to_bytes();
        let (mut killed, mut resumed) = (start(task.clone()), start(task.clone()));
        (0..3).for_each(|_| drop(killed.step()));
        resumed.resume(&killed.checkpoint()).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        assert!(bytes(resumed) == pool.install(|| bytes(start(task.clone()))));

        assert!(matches!(
            Classifier::from_bytes(&killed.checkpoint()),
            Err(Error::OtherKind { .. })
        ));
        task.samples = strokes(60, 2);
        assert!(matches!(start(task).resume(&killed.checkpoint()), Err(Error::ForeignCheckpoint)));
    }
}

#[test]
fn bad_tasks_name_their_cause() {
    let fails = |change: fn(&mut Classification), cause: &str| {
        let mut task = task(RESNET, Loss::Joint, 1);
        change(&mut task);
        let message = Trainer::for_classifier(task, Device::Cpu).err().unwrap().to_string();
        assert!(message.contains(cause), "{message}");
    };
    fails(|task| task.loss = Loss::OneSided, "above its 32 features, not of 16");
    fails(|task| task.augmentation.padding = 9, "padding must be less");
    fails(|task| task.samples = strokes(1, 0), "two or more");
    fails(|task| task.samples = Samples::rows(vec![0.0; 8], 2).unwrap(), "not 9 × 9 × 1");
    let error = Classifier::from_bytes(&Network::shipped().to_bytes()).unwrap_err();
    assert_eq!(error.to_string(), "this is a dependence model, and a classifier is needed");
}

#[test]
fn the_papers_networks_have_their_sizes() {
    let parameters = |network, side, channels| {
        let (loss, spreads) = (Loss::Softmax, Vec::new());
        let design =
            Design { side, channels, spreads, network, loss, classes: 10, closed_form: None };
        design.layout().unwrap().parameters
    };
    assert_eq!(parameters(Architecture::Cnn { features: 10 }, 28, 1), 320 + 18_496 + 92_170 + 110);
    assert_eq!(parameters(Architecture::Resnet18 { width: 64, features: None }, 32, 3), 11_173_962);
}
