//! Draws a line plot with error bars as SVG.

use std::fmt::{Display, Formatter, Result};

use quick_xml::escape::escape;

use super::Estimate;

const WIDTH: f64 = 760.0;
const HEIGHT: f64 = 440.0;
const LEFT: f64 = 76.0;
const RIGHT: f64 = 580.0;
const TOP: f64 = 78.0;
const BOTTOM: f64 = 380.0;

/// The room between the ends of the x axis and its outermost marks.
const INSET: f64 = 20.0;
/// Series are drawn this far apart, so that their error bars do not hide each other.
const DODGE: f64 = 4.0;

/// Colours that stay apart under colour blindness, each with a marker of its own as well.
const STYLES: [(&str, &str); 6] = [
    ("#0072b2", "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0"),
    ("#d55e00", "m-4-4h8v8h-8z"),
    ("#e69f00", "m0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z"),
    ("#009e73", "m0-5.5l5 9h-10z"),
    ("#cc79a7", "m0 5.5l5-9h-10z"),
    ("#555555", "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z"),
];

pub(super) struct Plot<'a> {
    pub title: &'a str,
    pub caption: &'a str,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// Whether to draw the line on which x equals y.
    pub diagonal: bool,
}

pub(super) struct Series {
    pub label: &'static str,
    /// Its place in [`STYLES`].
    pub style: usize,
    pub points: Vec<(f64, Estimate)>,
}

/// An axis that runs from its first mark to its last.
pub(super) struct Axis {
    label: &'static str,
    marks: Vec<f64>,
    warp: fn(f64) -> f64,
    text: fn(f64) -> String,
}

impl Axis {
    pub(super) fn linear(label: &'static str, marks: Vec<f64>) -> Self {
        Self { label, marks, warp: |value| value, text: |value| (value as f32).to_string() }
    }

    pub(super) fn percent(label: &'static str, marks: Vec<f64>) -> Self {
        Self { text: |share| format!("{}%", (share * 100.0) as f32), ..Self::linear(label, marks) }
    }

    pub(super) fn logarithmic(label: &'static str, marks: Vec<f64>) -> Self {
        Self { warp: f64::ln, ..Self::linear(label, marks) }
    }

    /// Where `value` lies between `start` and `end`; halfway, on an axis of one mark.
    fn place(&self, value: f64, start: f64, end: f64) -> f64 {
        let [first, .., last] = self.marks[..] else { return start.midpoint(end) };
        let [first, last, value] = [first, last, value].map(self.warp);
        start + (end - start) * ((value - first) / (last - first)).clamp(0.0, 1.0)
    }
}

impl Display for Plot<'_> {
    fn fmt(&self, svg: &mut Formatter) -> Result {
        let (title, caption) = (escape(self.title), escape(self.caption));
        writeln!(
            svg,
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" font-family="sans-serif" font-size="13" fill="#222">
<title>{title}</title>
<rect width="100%" height="100%" fill="#fff"/>
<text x="20" y="30" font-size="17" font-weight="bold">{title}</text>
<text x="20" y="52" font-size="12" fill="#555">{caption}</text>"##
        )?;
        self.draw_axes(svg)?;
        // The first series is drawn last, so that it lies on top.
        for (place, series) in self.series.iter().enumerate().rev() {
            self.draw_series(svg, place, series)?;
        }
        writeln!(svg, "</svg>")
    }
}

impl Plot<'_> {
    fn across(&self, x: f64) -> f64 {
        self.x.place(x, LEFT + INSET, RIGHT - INSET)
    }

    fn down(&self, y: f64) -> f64 {
        self.y.place(y, BOTTOM, TOP)
    }

    fn draw_axes(&self, svg: &mut Formatter) -> Result {
        for &mark in &self.y.marks {
            let y = self.down(mark);
            writeln!(svg, r##"<path d="M{LEFT} {y:.1}H{RIGHT}" stroke="#ddd"/>"##)?;
            text(svg, (LEFT - 8.0, y + 4.0), "end", &(self.y.text)(mark))?;
        }
        for &mark in &self.x.marks {
            text(svg, (self.across(mark), BOTTOM + 22.0), "middle", &(self.x.text)(mark))?;
        }
        if self.diagonal {
            let line = format!("M{} {BOTTOM}L{} {TOP}", self.across(0.0), self.across(1.0));
            writeln!(svg, r##"<path d="{line}" stroke="#888" stroke-dasharray="5 4"/>"##)?;
        }
        text(svg, (LEFT.midpoint(RIGHT), BOTTOM + 46.0), "middle", self.x.label)?;
        writeln!(svg, r#"<g transform="rotate(-90)">"#)?;
        text(svg, (-TOP.midpoint(BOTTOM), 24.0), "middle", self.y.label)?;
        writeln!(svg, "</g>")
    }

    fn draw_series(&self, svg: &mut Formatter, place: usize, series: &Series) -> Result {
        let (colour, marker) = STYLES[series.style];
        let dodge = DODGE * (place as f64 - (self.series.len() - 1) as f64 / 2.0);
        let key = (RIGHT + 28.0, TOP + 8.0 + 24.0 * place as f64);
        let (mut line, mut bars) = (String::new(), String::new());
        let mut markers = format!("M{} {}{marker}", key.0, key.1);
        for &(x, Estimate { value, low, high }) in &series.points {
            let x = self.across(x) + dodge;
            let [y, low, high] = [value, low, high].map(|y| self.down(y));
            line += &format!("{x:.1},{y:.1} ");
            bars += &format!("M{x:.1} {low:.1}V{high:.1}");
            markers += &format!("M{x:.1} {y:.1}{marker}");
        }
        writeln!(
            svg,
            r#"<path d="{bars}" stroke="{colour}" stroke-opacity="0.55"/>
<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>
<path d="{markers}" fill="{colour}"/>"#
        )?;
        text(svg, (key.0 + 14.0, key.1 + 4.0), "start", series.label)
    }
}

fn text(svg: &mut Formatter, (x, y): (f64, f64), anchor: &str, text: &str) -> Result {
    writeln!(svg, r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{}</text>"#, escape(text))
}
