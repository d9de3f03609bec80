use std::sync::Arc;

use rand::RngExt;

use super::validation::Validation;
use super::*;
use crate::model::Design;
use crate::network::Role;
use crate::synthetic::Shapes;
use crate::{DenseNet, Head, Output, PictureKind, Symmetry};

fn task(steps: u64) -> Task {
    let network = DenseNet {
        stem: 6,
        blocks: vec![1, 1],
        growth: 4,
        bottleneck: 2,
        compression: 0.5,
        hidden: vec![8],
        ..DenseNet::default()
    };
    Task {
        network,
        targets: vec![Target::shape(), Target::dcor(), Target::pearson()],
        sources: vec![(Arc::new(Shapes::default()), 1.0)],
        training: Training { steps, batch_size: 8, validation_pairs: 16, ..Training::default() },
        ..Task::default()
    }
}

pub(crate) fn finish<M>(mut trainer: Trainer<M>) -> Trainer<M> {
    while !trainer.is_done() {
        trainer.step().unwrap();
    }
    trainer
}

fn start(task: Task) -> Trainer {
    Trainer::new(task, Device::Cpu).unwrap()
}

fn assert_close(found: &[f32], expected: &[f32]) {
    let scale = expected.iter().fold(0.0, |most: f32, value| most.max(value.abs()));
    assert!(scale > 0.0 && found.len() == expected.len());
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-3 * scale));
}

/// Checks the next step's loss, moments and gradient against those of burn's own operations.
pub(crate) fn assert_kernels_match<M>(mut trainer: Trainer<M>) {
    for frozen in [false, true] {
        let [fast, plain] =
            [false, true].map(|portable| trainer.shards(portable, frozen).unwrap().remove(0));
        assert!((fast.loss - plain.loss).abs() < 1e-4);
        if !plain.moments.is_empty() {
            assert_close(&fast.moments, &plain.moments);
        }
        // Tensor by tensor, or the heads' large gradients would hide the others'.
        let (fast, plain) = (floats(fast.gradient), floats(plain.gradient));
        for slot in trainer.weights.layout.slots.iter().filter(|slot| slot.role != Role::Moments) {
            assert_close(&fast[slot.range.clone()], &plain[slot.range.clone()]);
        }
    }
}

#[test]
fn the_cpu_kernels_match_burns_own_operations() {
    for (picture, stem_stride) in [(PictureKind::Detailed, 2), (PictureKind::Paper, 1)] {
        let mut task = Task { picture, ..task(5) };
        (task.network.stem_stride, task.training.dropout, task.training.shards) =
            (stem_stride, 0.2, 1);
        assert_kernels_match(finish(start(task)));
    }
}

#[test]
fn prediction_has_the_loss_of_training_with_frozen_norms() {
    let own = |name: &str, output| {
        let head = Head { name: name.into(), output, symmetry: Symmetry::Invariant };
        Target::computed(head, |pair| Some(Label::Score((pair.x.len() % 2) as f64)))
    };
    let mut task = task(5);
    task.targets.extend([own("odd", Output::Probability), own("parity", Output::Real)]);
    let trainer = finish(start(task.clone()));
    let model = Network::new(trainer.calibrated_network().design, trainer.current_weights());
    let mut lessons = task.lessons(Split::Training, 9, 8).unwrap();
    lessons.iter_mut().for_each(|lesson| lesson.turn = lesson.picture.canonical);
    let (mode, rng) = (
        Mode { portable: true, frozen: true, dropout: 0.0 },
        task.training.rng(Stream::Dropout, 0, 0),
    );
    let graph = Graph::new(trainer.parameters, &model.weights.moments, mode, rng);
    let trained = task.shard(&model.design, graph, &lessons);

    let metrics = Validation::new(lessons).measure(&model);
    let losses = metrics.iter().filter(|metric| metric.name == "loss");
    let predicted: f64 = losses.zip(&task.targets).map(|(m, t)| m.value * t.weight).sum();
    assert!((trained.loss - predicted).abs() < 1e-4);
}

#[test]
fn neither_resuming_nor_threads_change_the_model() {
    let mut task = task(6);
    (task.training.dropout, task.training.frozen_norms) = (0.1, 0.3);
    let on_threads = |count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap();
        pool.install(|| finish(start(task.clone())).calibrated_network().to_bytes())
    };
    let mut killed = start(task.clone());
    (0..3).for_each(|_| drop(killed.step()));
    let mut resumed = start(task.clone());
    resumed.resume(&killed.checkpoint()).unwrap();
    let resumed = finish(resumed).calibrated_network().to_bytes();
    assert!(resumed == on_threads(1) && resumed == on_threads(3));

    task.training.seed = 1;
    assert!(matches!(start(task).resume(&killed.checkpoint()), Err(Error::ForeignCheckpoint)));
}

#[test]
fn a_users_directed_target_is_learned_from_the_shipped_network() {
    let output = Output::Classes(vec!["falling".into(), "rising".into()]);
    let lines = |rng: &mut Rng, _: Split| {
        let (slope, class) = [(-1.0, "falling"), (1.0, "rising")][rng.random_range(0..2)];
        let x: Vec<f64> = (0..60).map(|_| rng.random()).collect();
        let y = x.iter().map(|x| slope * x + 0.3 * rng.random::<f64>()).collect();
        Example::new(x, y).labelled("trend", Label::Class(class.into()))
    };
    let head = Head { name: "trend".into(), output, symmetry: Symmetry::Directed };
    let task = Task {
        network: DenseNet::default(),
        targets: vec![Target::labelled(head)],
        sources: vec![(Arc::new(lines), 1.0)],
        start_from: Some(Network::shipped()),
        ..task(30)
    };
    let metrics = finish(start(task)).validate();
    assert_eq!((metrics[1].name, metrics[1].value), ("accuracy", 1.0));
}

#[test]
fn bad_tasks_name_their_cause() {
    let fails = |change: fn(&mut Task), cause: &str| {
        let mut task = task(1);
        change(&mut task);
        let message = Trainer::new(task, Device::Cpu).err().unwrap().to_string();
        assert!(message.contains(cause), "{message}");
    };
    fails(|task| task.training.dropout = 1.0, "dropout must be");
    fails(|task| task.network.blocks = vec![1; 5], "number of blocks must be from 1 to 4");
    fails(|task| task.targets.push(Target::dcor()), "same name");
    fails(|task| task.sources[0].0 = Arc::new(crate::synthetic::PaperTypes), "target \"shape\"");
    fails(|task| task.targets[0].head.output = Output::Unit, "takes numbers from 0 to 1");
    fails(|task| task.start_from = Some(Network::shipped()), "another picture or network");

    let mut wild = task(9);
    wild.training.learning_rate = 1e30;
    let mut trainer = start(wild);
    assert!((0..9).any(|_| matches!(trainer.step(), Err(Error::Diverged { .. }))));
}

#[test]
fn the_papers_network_has_its_size() {
    let design = Design {
        picture: PictureKind::Paper,
        network: DenseNet::paper(),
        heads: vec![],
        taught: None,
    };
    assert_eq!(design.layout().unwrap().parameters / 100_000, 153);
}
