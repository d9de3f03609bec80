//! A plot as an SVG file.

use unicode_width::UnicodeWidthStr;

use crate::plot::{END, Marks, Plot, Quartiles, to_unit};
use crate::series::shorten;

const WIDTH: f64 = 640.0;
const PLOT_HEIGHT: f64 = 360.0;
/// The width allowed for a character of 12-pixel text.
const CHARACTER: f64 = 7.0;
const LONGEST_LABEL: usize = 24;

// The colours of the page's light theme.
const INK: &str = "#1c2430";
const GRID: &str = "#e6e9ee";
const MARK: &str = "#1f6fb2";
const SHADES: [&str; 8] =
    ["#d3e6f0", "#add3e4", "#82bad8", "#589cca", "#3277b4", "#265b9d", "#1d3c78", "#13214d"];
const LEVELS: [&str; 6] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];

/// The drawing so far, and the edges of the area inside the axes.
struct Canvas {
    svg: String,
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
}

impl Plot {
    /// Returns the plot as an SVG document, which refers to nothing outside itself.
    pub fn svg(&self) -> String {
        let longest = |ticks: &[(u16, String)]| {
            let widths = ticks.iter().map(|(_, label)| shorten(label, LONGEST_LABEL).width());
            CHARACTER * widths.max().unwrap_or(0) as f64
        };
        let is_mosaic = matches!(self.marks, Marks::Mosaic { .. });
        let (left, top) = (longest(&self.y.ticks) + 24.0, 36.0);
        let (right, bottom) = (WIDTH - 28.0, top + PLOT_HEIGHT);
        let mut canvas = Canvas { svg: String::new(), left, right, top, bottom };
        let room = (right - left) / self.x.ticks.len().max(1) as f64;
        let slanted = self.x.levels && !is_mosaic && longest(&self.x.ticks) > room;

        canvas.text(12.0, 20.0, r#"font-weight="600""#, &shorten(&self.y.heading(), 84));
        for (place, label) in &self.y.ticks {
            let y = canvas.y(*place);
            if !is_mosaic {
                canvas.line([left, y, right, y], GRID, 1.0);
            }
            canvas.text(left - 8.0, y + 4.0, END_ANCHOR, &shorten(label, LONGEST_LABEL));
        }
        for (at, (place, label)) in self.x.ticks.iter().enumerate() {
            let (x, y) = (canvas.x(*place), bottom + 18.0);
            if is_mosaic {
                let x = left + at as f64 * room;
                canvas.rect([x, y - 10.0, x + 11.0, y + 1.0], LEVELS[at % LEVELS.len()]);
                canvas.text(x + 15.0, y, "", &shorten(label, (room / CHARACTER - 3.0) as usize));
                continue;
            }
            canvas.line([x, top, x, bottom], GRID, 1.0);
            let slant = format!(r#"{END_ANCHOR} transform="rotate(-40 {x:.1} {y:.1})""#);
            canvas.text(
                x,
                y,
                if slanted { &slant } else { MIDDLE },
                &shorten(label, LONGEST_LABEL),
            );
        }
        self.draw_marks(&mut canvas);

        let mut y = bottom + 42.0 + if slanted { 0.6 * longest(&self.x.ticks) } else { 0.0 };
        let title = format!(r#"{MIDDLE} font-weight="600""#);
        canvas.text((left + right) / 2.0, y, &title, &shorten(&self.x.heading(), 64));
        for caveat in &self.caveats {
            y += 18.0;
            canvas.text(12.0, y, r#"opacity="0.7""#, caveat);
        }
        let (height, name) = (y + 14.0, escape(&format!("{} and {}", self.x.title, self.y.title)));
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{WIDTH}\" \
             height=\"{height:.0}\" viewBox=\"0 0 {WIDTH} {height:.0}\" fill=\"{INK}\" \
             font-family=\"system-ui, sans-serif\" font-size=\"12\">\n<title>{name}</title>\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}</svg>\n",
            canvas.svg
        )
    }

    fn draw_marks(&self, canvas: &mut Canvas) {
        match &self.marks {
            Marks::Points { points } => canvas.points(&points.0, MARK),
            Marks::Split { groups, .. } => {
                groups.iter().zip(LEVELS).for_each(|(g, fill)| canvas.points(&g.points.0, fill));
            }
            Marks::Density(density) => {
                canvas.svg += "<g shape-rendering=\"crispEdges\">\n";
                for (i, j, shade) in density.cells() {
                    let (across, up) = (density.across, density.up);
                    let places = [across.edge(i), up.edge(j), across.edge(i + 1), up.edge(j + 1)];
                    canvas.rect(canvas.at(places), SHADES[usize::from(shade) - 1]);
                }
                canvas.svg += "</g>\n";
            }
            Marks::Boxes { boxes } => {
                let levels = if self.x.levels { &self.x } else { &self.y };
                let half = (0.3 * f64::from(END) / boxes.len() as f64).min(300.0) as u16;
                for ((centre, _), quartiles) in levels.ticks.iter().zip(boxes) {
                    canvas.quartiles(quartiles, *centre, half, self.x.levels);
                }
            }
            Marks::Mosaic { counts, bands } => {
                for (row, &[low, high]) in counts.iter().zip(bands) {
                    let (total, mut before) = (row.iter().sum::<usize>().max(1), 0);
                    let place = |rows: usize| (rows * usize::from(END) / total) as u16;
                    for (&count, fill) in row.iter().zip(LEVELS) {
                        let places = [place(before), low, place(before + count), high];
                        canvas.rect(canvas.at(places), fill);
                        before += count;
                    }
                }
            }
            Marks::Counts { counts } => {
                let fullest = counts.iter().flatten().copied().max().unwrap_or(0) as f64;
                let levels = self.x.ticks.len().max(self.y.ticks.len()) as f64;
                for (row, (y, _)) in counts.iter().zip(&self.y.ticks) {
                    for (&count, (x, _)) in row.iter().zip(&self.x.ticks).filter(|c| *c.0 > 0) {
                        let radius = (count as f64 / fullest).sqrt() * 0.48 * PLOT_HEIGHT / levels;
                        canvas.circle([*x, *y], radius.max(1.2), MARK, 0.85);
                    }
                }
            }
        }
    }
}

const END_ANCHOR: &str = r#"text-anchor="end""#;
const MIDDLE: &str = r#"text-anchor="middle""#;

impl Canvas {
    fn x(&self, place: u16) -> f64 {
        self.left + to_unit(place) * (self.right - self.left)
    }

    fn y(&self, place: u16) -> f64 {
        self.bottom - to_unit(place) * (self.bottom - self.top)
    }

    fn at(&self, [x1, y1, x2, y2]: [u16; 4]) -> [f64; 4] {
        [self.x(x1), self.y(y1), self.x(x2), self.y(y2)]
    }

    fn points(&mut self, points: &[[u16; 2]], fill: &str) {
        let (radius, opacity) = if points.len() > 500 { (2.0, 0.4) } else { (3.0, 0.6) };
        points.iter().for_each(|&point| self.circle(point, radius, fill, opacity));
    }

    fn quartiles(&mut self, quartiles: &Quartiles, centre: u16, half: u16, upright: bool) {
        let turn = |level: u16, value: u16| if upright { [level, value] } else { [value, level] };
        let span = |canvas: &Self, half: u16, from: u16, to: u16| {
            let ([x1, y1], [x2, y2]) = (turn(centre - half, from), turn(centre + half, to));
            canvas.at([x1, y1, x2, y2])
        };
        let [low, first, median, third, high] = quartiles.at;
        self.line(span(self, 0, low, high), MARK, 1.5);
        self.rect(span(self, half, first, third), SHADES[2]);
        self.line(span(self, half, median, median), INK, 2.0);
        for &value in &quartiles.beyond {
            self.circle(turn(centre, value), 2.0, MARK, 0.6);
        }
    }

    fn circle(&mut self, [x, y]: [u16; 2], radius: f64, fill: &str, opacity: f64) {
        let place = format!(r#"cx="{:.1}" cy="{:.1}" r="{radius:.1}""#, self.x(x), self.y(y));
        self.svg += &format!("<circle {place} fill=\"{fill}\" opacity=\"{opacity}\"/>\n");
    }

    fn rect(&mut self, [x1, y1, x2, y2]: [f64; 4], fill: &str) {
        let path = format!("M{x1:.1} {y1:.1}H{x2:.1}V{y2:.1}H{x1:.1}z");
        self.svg += &format!("<path d=\"{path}\" fill=\"{fill}\"/>\n");
    }

    fn line(&mut self, [x1, y1, x2, y2]: [f64; 4], stroke: &str, width: f64) {
        let path = format!("M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}");
        self.svg += &format!("<path d=\"{path}\" stroke=\"{stroke}\" stroke-width=\"{width}\"/>\n");
    }

    fn text(&mut self, x: f64, y: f64, attributes: &str, text: &str) {
        self.svg +=
            &format!("<text x=\"{x:.1}\" y=\"{y:.1}\" {attributes}>{}</text>\n", escape(text));
    }
}

/// Makes text safe in XML and HTML, between tags or in a quoted attribute.
pub(crate) fn escape(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => safe += "&amp;",
            '<' => safe += "&lt;",
            '>' => safe += "&gt;",
            '"' => safe += "&quot;",
            // XML has no way to write these two.
            '\u{fffe}' | '\u{ffff}' => safe.push(char::REPLACEMENT_CHARACTER),
            c => safe.push(c),
        }
    }
    safe
}
