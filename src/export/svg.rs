//! A flame graph as a picture without scripts. Each box has its name and weight as a tooltip.

use std::fmt::Write;

use super::printable;
use crate::base::text::{byte_size, grouped};
use crate::profile::Unit;
use crate::profile::analysis::{FlameBox, Weight};

const WIDTH: f64 = 1200.0;
const ROW_HEIGHT: u32 = 18;
const HEADING_HEIGHT: u32 = 26;
const TEXT_PADDING: f64 = 4.0;

/// Of the monospaced font, whose width is known without measuring.
const LETTER_WIDTH: f64 = 6.7;

/// The page's colours, in its order, so that a name has the same one in both.
const PALETTE: [u32; 12] = [
    0x77aadd, 0xee8866, 0xeedd88, 0xffaabb, 0x99ddff, 0x44bb99, 0xbbcc33, 0xc2b94a, 0xa9b8ee, 0xf5b98a, 0x9ad8bd,
    0xc9a6d8,
];
const NEUTRAL: u32 = 0xdde0e4;
const GREW: u32 = 0xee6655;
const SHRANK: u32 = 0x5599dd;

pub struct Picture<'a> {
    pub measure: &'a str,
    pub unit: Unit,
    /// Colours the boxes by their change.
    pub compares: bool,
    pub bottom_up: bool,
    /// Each with its name. The first stands for everything.
    pub boxes: &'a [(&'a str, FlameBox)],
    pub focused: usize,
}

impl Picture<'_> {
    pub fn svg(&self) -> String {
        let rows = self.boxes.last().map_or(0, |(_, last)| last.depth + 1);
        let height = HEADING_HEIGHT + rows * ROW_HEIGHT;
        let direction = if self.bottom_up { "bottom up" } else { "top down" };
        let legend = if self.compares { "; red grew, blue shrank" } else { "" };
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
             viewBox=\"0 0 {WIDTH} {height}\" font-family=\"monospace\" font-size=\"11\" fill=\"#101418\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n\
             <text x=\"{TEXT_PADDING}\" y=\"17\" font-size=\"13\">{}, {direction}{legend}</text>\n",
            escaped(&printable(self.measure)),
        );
        self.boxes.iter().for_each(|(name, shown)| self.draw(name, shown, &mut svg));
        svg + "</svg>\n"
    }

    fn draw(&self, name: &str, shown: &FlameBox, svg: &mut String) {
        let scale = WIDTH / self.boxes[self.focused].1.width;
        let fills_row = shown.depth as usize <= self.focused;
        let (x, width) = if fills_row { (0.0, WIDTH) } else { (shown.offset * scale, shown.width * scale) };
        let (y, color) = (HEADING_HEIGHT + shown.depth * ROW_HEIGHT, self.color(name, shown));
        let before = if self.compares { format!(", before {}", self.amount(shown.total.base)) } else { String::new() };
        let name = printable(if shown.depth == 0 { "All" } else { name });
        let caption = format!("{name}: {}{before}", self.amount(shown.total.value));
        _ = write!(
            svg,
            "<g><title>{}</title><rect x=\"{x:.1}\" y=\"{y}\" width=\"{:.1}\" height=\"{}\" fill=\"#{color:06x}\"/>",
            escaped(&caption),
            if width > 3.0 { width - 1.0 } else { width },
            ROW_HEIGHT - 1,
        );
        let room = ((width - 2.0 * TEXT_PADDING) / LETTER_WIDTH) as usize;
        let label = match [caption.as_str(), &name].into_iter().find(|text| text.chars().count() <= room) {
            Some(text) => text.to_owned(),
            None if room > 2 => name.chars().take(room - 1).chain(['…']).collect(),
            None => String::new(),
        };
        if !label.is_empty() {
            _ = write!(svg, "<text x=\"{:.1}\" y=\"{}\">{}</text>", x + TEXT_PADDING, y + 12, escaped(&label));
        }
        svg.push_str("</g>\n");
    }

    fn color(&self, name: &str, shown: &FlameBox) -> u32 {
        let Weight { value, base, .. } = shown.total;
        if self.compares && value != base {
            let strength = ((value - base).abs() / value.abs().max(base.abs())).min(1.0);
            let [from, to] = [NEUTRAL, if value > base { GREW } else { SHRANK }].map(u32::to_be_bytes);
            let mix = |at: usize| f64::from(from[at]) + strength * (f64::from(to[at]) - f64::from(from[at]));
            return u32::from_be_bytes(std::array::from_fn(|at| mix(at) as u8));
        } else if self.compares || shown.key.is_none() {
            return NEUTRAL;
        }
        let hash = name.bytes().fold(0x811c_9dc5, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        PALETTE[(hash ^ hash >> 15) as usize % PALETTE.len()]
    }

    fn amount(&self, amount: f64) -> String {
        let (sign, size) = (if amount < 0.0 { "-" } else { "" }, amount.abs());
        let text = match self.unit {
            Unit::Bytes => byte_size(size as u64),
            Unit::Count if size.fract() == 0.0 => grouped(size as u64),
            Unit::Count => format!("{size:.2}"),
            Unit::Nanoseconds => match [(1e9, "s"), (1e6, "ms"), (1e3, "µs")].into_iter().find(|unit| size >= unit.0) {
                Some((ns, unit)) => format!("{:.2} {unit}", size / ns),
                None => format!("{size:.0} ns"),
            },
        };
        format!("{sign}{text}")
    }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
