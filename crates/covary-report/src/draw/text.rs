//! A plot as lines of text. It uses no colour, so it survives a pipe.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::plot::{Axis, Density, Marks, Plot, Quartiles, to_place, to_unit};
use crate::series::shorten;
use crate::words;

const WIDEST: usize = 76;
const NARROWEST: usize = 32;
/// The lines of a scatter plot.
const HEIGHT: usize = 14;

impl Plot {
    /// Draws the plot in at most `width` columns of a terminal, though in no fewer than 32.
    pub fn text(&self, width: usize) -> String {
        let width = width.clamp(NARROWEST, WIDEST);
        let mut lines = match &self.marks {
            Marks::Points { points } => self.framed(width, |across| dots(&points.0, across)),
            Marks::Density(density) => self.framed(width, |across| shades(density, across)),
            Marks::Split { groups, .. } => {
                let points = Vec::from_iter(groups.iter().flat_map(|g| g.points.0.iter().copied()));
                self.framed(width, |across| dots(&points, across))
            }
            Marks::Boxes { boxes } if self.x.levels => box_plot(&self.x, &self.y, boxes, width),
            Marks::Boxes { boxes } => box_plot(&self.y, &self.x, boxes, width),
            Marks::Mosaic { counts, .. } | Marks::Counts { counts } => self.table(counts, width),
        };
        lines.extend(self.caveats.iter().map(|caveat| fit(caveat, width)));
        lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
    }

    /// Puts axes round the lines that `fill` draws, bottom first, in a given number of columns.
    fn framed(&self, width: usize, fill: impl Fn(usize) -> Vec<String>) -> Vec<String> {
        let margin = label_width(&self.y, width);
        let mut lines = vec![fit(&self.y.heading(), width)];
        for (line, marks) in fill(width - margin - 2).into_iter().enumerate().rev() {
            lines.push(match self.y.ticks.iter().find(|tick| cell(tick.0, HEIGHT) == line) {
                Some((_, label)) => format!("{} ┤{marks}", right(label, margin)),
                None => format!("{:margin$} │{marks}", ""),
            });
        }
        lines.extend(ruler(&self.x, margin, width));
        lines
    }

    fn table(&self, counts: &[Vec<usize>], width: usize) -> Vec<String> {
        let margin = label_width(&self.y, width);
        let digits = counts.iter().flatten().map(|&n| words::count(n).len()).max().unwrap_or(1);
        let (levels, room) = (self.x.ticks.len(), width - margin - 2);
        let wide = label_width(&self.x, width).min((room / levels).saturating_sub(1).max(4));
        let wide = wide.max(digits);
        let shown = levels.min(room / (wide + 1));
        let row = |label: &str, cells: &mut dyn Iterator<Item = String>| {
            let cells: String = cells.take(shown).map(|text| right(&text, wide + 1)).collect();
            format!("{} │{cells}", right(label, margin))
        };
        let mut lines = vec![
            format!("{:margin$}   {}", "", fit(&self.x.heading(), room - 1)),
            row(&self.y.title, &mut self.x.ticks.iter().map(|(_, name)| fit(name, wide))),
            format!("{}┼{}", "─".repeat(margin + 1), "─".repeat(shown * (wide + 1))),
        ];
        for ((_, name), counts) in self.y.ticks.iter().zip(counts).rev() {
            let text = |&count: &usize| if count == 0 { "·".into() } else { words::count(count) };
            lines.push(row(name, &mut counts.iter().map(text)));
        }
        lines.extend(self.y.remark.iter().map(|_| fit(&self.y.heading(), width)));
        if shown < levels {
            lines.push(format!("No room for {} more across", levels - shown));
        }
        lines
    }
}

/// Draws points as Braille, which has two by four dots to a character.
fn dots(points: &[[u16; 2]], across: usize) -> Vec<String> {
    const BITS: [[u32; 4]; 2] = [[0x40, 0x04, 0x02, 0x01], [0x80, 0x20, 0x10, 0x08]];
    let mut lines = vec![vec![0; across]; HEIGHT];
    for &[x, y] in points {
        let (x, y) = (cell(x, 2 * across), cell(y, 4 * HEIGHT));
        lines[y / 4][x / 2] |= BITS[x % 2][y % 4];
    }
    let braille = |&bits: &u32| char::from_u32(0x2800 + bits).filter(|_| bits > 0).unwrap_or(' ');
    lines.iter().map(|line| line.iter().map(braille).collect()).collect()
}

/// Gives each character the darkest shade that it covers.
fn shades(density: &Density, across: usize) -> Vec<String> {
    const INK: [char; Density::SHADES as usize + 1] = [' ', '·', '·', '░', '░', '▒', '▒', '▓', '█'];
    let covered = |bins: crate::plot::Bins, at: usize, cells: usize| {
        let bin = |share: f64| bins.holding(to_place((at as f64 + share) / cells as f64));
        bin(0.15)..=bin(0.85)
    };
    let ink = |column: usize, line: usize| {
        let rows = covered(density.up, line, HEIGHT);
        let row = |y: usize| &density.shades[y * density.across.count..];
        let under = rows.flat_map(|y| &row(y)[covered(density.across, column, across)]);
        INK[usize::from(under.copied().max().unwrap_or(0))]
    };
    (0..HEIGHT).map(|line| (0..across).map(|column| ink(column, line)).collect()).collect()
}

fn box_plot(levels: &Axis, numbers: &Axis, boxes: &[Quartiles], width: usize) -> Vec<String> {
    let margin = label_width(levels, width);
    let across = width - margin - 2;
    let mut lines = vec![fit(&levels.heading(), width)];
    for ((_, name), quartiles) in levels.ticks.iter().zip(boxes).rev() {
        let mut marks = vec![' '; across];
        quartiles.beyond.iter().for_each(|&place| marks[cell(place, across)] = '·');
        let [low, first, median, third, high] = quartiles.at.map(|place| cell(place, across));
        for (cells, mark) in [(low..=high, '─'), (first..=third, '▒'), (median..=median, '█')]
        {
            cells.for_each(|at| marks[at] = mark);
        }
        lines.push(format!("{} ┤{}", right(name, margin), String::from_iter(marks)));
    }
    lines.extend(ruler(numbers, margin, width));
    lines
}

/// Draws the x axis: its line, its labels and its title.
fn ruler(axis: &Axis, margin: usize, width: usize) -> [String; 3] {
    let across = width - margin - 2;
    let (mut line, mut labels) = (vec!['─'; across], String::new());
    for (place, label) in &axis.ticks {
        let at = cell(*place, across);
        let start = (margin + 2 + at).saturating_sub(label.width() / 2);
        let start = start.min(width.saturating_sub(label.width()));
        if start > labels.width() {
            line[at] = '┬';
            labels += &format!("{:1$}{label}", "", start - labels.width());
        }
    }
    let title = fit(&axis.heading(), across);
    let indent = margin + 2 + (across - title.width()) / 2;
    [
        format!("{:margin$} └{}", "", String::from_iter(line)),
        labels,
        format!("{:indent$}{title}", ""),
    ]
}

fn cell(place: u16, cells: usize) -> usize {
    ((to_unit(place) * cells as f64) as usize).min(cells - 1)
}

fn label_width(axis: &Axis, width: usize) -> usize {
    let longest = axis.ticks.iter().map(|(_, label)| label.width()).max().unwrap_or(0);
    longest.max(if axis.levels { axis.title.width().min(12) } else { 1 }).min(width / 3)
}

fn right(text: &str, width: usize) -> String {
    let text = fit(text, width);
    format!("{:1$}{text}", "", width - text.width())
}

/// Shortens text to a number of columns, in which some characters count twice.
fn fit(text: &str, width: usize) -> String {
    let columns = |text: &String| text.chars().filter_map(UnicodeWidthChar::width).sum::<usize>();
    let mut tries = (1..=width).rev().map(|most| shorten(text, most));
    tries.find(|text| columns(text).max(text.width()) <= width).unwrap_or_default()
}
