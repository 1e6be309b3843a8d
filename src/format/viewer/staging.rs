//! How a pattern asks to be shown and played: its labels, its views and its speed.

use super::words::{self, Word};
use crate::Point;
use crate::format::origins::Origins;
use crate::rule::colour::Colour;
use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

const MOST_LABELS: usize = 10_000;
const MOST_BOOKMARKS: usize = 100;

/// Somewhere in the world: so many cells from the corner of a cell.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub cell: Point,
    pub offset: [f64; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Viewpoint {
    pub middle: Place,
    /// Points for a cell. Without it, the pattern is fitted.
    pub scale: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Align {
    Left,
    Centre,
    Right,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Label {
    pub text: String,
    pub place: Place,
    /// The scale at which it has its `size`, in points.
    scale: f64,
    size: f64,
    is_size_fixed: bool,
    pub colour: Option<Colour>,
    alpha: f64,
    /// Clockwise, in degrees.
    pub angle: f64,
    pub align: Align,
    pub has_shadow: bool,
    /// The first and the last generation in which it shows, and how many it takes to fade in and out.
    time: Option<[f64; 3]>,
    /// Cells a generation.
    velocity: [f64; 2],
    scales: Option<RangeInclusive<f64>>,
    /// The most cells from the middle of the view.
    pub distance: Option<f64>,
    /// Its whole command, and its text, among the script's words.
    pub(super) words: [Range<usize>; 2],
}

impl Label {
    const PLAIN: Self = Self {
        text: String::new(),
        place: Place { cell: Point { x: crate::BigInt::ZERO, y: crate::BigInt::ZERO }, offset: [0.0; 2] },
        scale: 1.0,
        size: 18.0,
        is_size_fixed: false,
        colour: None,
        alpha: 1.0,
        angle: 0.0,
        align: Align::Centre,
        has_shadow: true,
        time: None,
        velocity: [0.0; 2],
        scales: None,
        distance: None,
        words: [0..0, 0..0],
    };

    /// So many generations after the pattern's first.
    pub(crate) fn offset_at(&self, age: f64) -> [f64; 2] {
        let elapsed = age - self.time.map_or(0.0, |[first, ..]| first);
        [0, 1].map(|axis| self.place.offset[axis] + self.velocity[axis] * elapsed)
    }

    /// About the cells that it covers at first, at the scale that it was made for.
    pub(crate) fn room(&self) -> crate::Rect {
        let columns = self.text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
        let halves = [0.3 * columns as f64, 0.6 * self.text.lines().count() as f64]
            .map(|heights| heights * self.size / self.scale);
        let [first, last] = [-1.0, 1.0].map(|side| {
            let [x, y] = [0, 1].map(|axis| (self.place.offset[axis] + side * halves[axis]).floor() as i64);
            self.place.cell.offset(x, y)
        });
        crate::Rect::spanning(&first, &last)
    }

    /// Its height in points, kept readable, and its opacity. `None` while it does not show.
    pub(crate) fn look_at(&self, age: f64, scale: f64) -> Option<(f32, f32)> {
        let fade = |[first, last, fade]: [f64; 3]| (((age - first).min(last - age) + 1.0) / fade.max(1.0)).min(1.0);
        let alpha = self.alpha * self.time.map_or(1.0, fade);
        let is_in_range = self.scales.as_ref().map_or(scale >= self.scale / 8.0, |scales| scales.contains(&scale));
        let size = if self.is_size_fixed { self.size } else { self.size * scale / self.scale };
        (is_in_range && alpha > 0.0).then_some((size.clamp(11.0, 64.0) as f32, alpha as f32))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bookmark {
    pub name: String,
    pub view: Viewpoint,
    pub(super) words: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Staging {
    pub labels: Vec<Label>,
    /// LifeViewer's points of interest.
    pub bookmarks: Vec<Bookmark>,
    pub opening_view: Option<Viewpoint>,
    pub(super) opening_words: Vec<usize>,
    pub steps_a_second: Option<f64>,
    pub step: Option<f64>,
    pub starts_running: bool,
    /// In generations after the pattern's first.
    pub stop: Option<u64>,
    pub repeat: Option<u64>,
    /// The cells that the view moves in a generation.
    pub track: Option<[f64; 2]>,
    pub has_grid_lines: Option<bool>,
    /// The commands that are not acted on.
    pub ignored: BTreeSet<String>,
}

/// What the commands for the camera apply to.
#[derive(Clone, Copy, PartialEq)]
enum Shot {
    Opening,
    Bookmark,
    /// One that comes later in an animation, or a bookmark too many.
    Other,
}

struct Parser<'a> {
    words: &'a [Word<'a>],
    at: usize,
    origins: &'a Origins,
    staging: Staging,
    /// The options for the labels to come.
    style: Label,
    shot: Shot,
}

/// LifeViewer writes 1/4 as -4.
fn scale_of(zoom: f64) -> f64 {
    if zoom < 0.0 { -1.0 / zoom } else { zoom.max(1e-300) }
}

pub(super) fn number(word: &Word) -> Option<f64> {
    let value = match word.text.split_once('/') {
        Some((above, below)) => above.parse::<f64>().ok()? / below.parse::<f64>().ok()?,
        None => word.text.parse().ok()?,
    };
    Some(value).filter(|value| value.is_finite())
}

impl Parser<'_> {
    fn numbers<const COUNT: usize>(&mut self) -> Option<[f64; COUNT]> {
        let numbers: Vec<f64> = self.words.get(self.at..self.at + COUNT)?.iter().map(number).collect::<Option<_>>()?;
        self.at += COUNT;
        numbers.try_into().ok()
    }

    fn number(&mut self) -> Option<f64> {
        self.numbers().map(|[number]| number)
    }

    fn takes(&mut self, wanted: &str) -> bool {
        let is_there = self.words.get(self.at).is_some_and(|word| word.text == wanted);
        self.at += usize::from(is_there);
        is_there
    }

    /// A number, or `OFF` for none.
    fn optional(&mut self) -> Option<Option<f64>> {
        if self.takes("OFF") { Some(None) } else { self.number().map(Some) }
    }

    fn quoted(&mut self) -> Option<Range<usize>> {
        let (start, rest) = (self.at, &self.words[self.at..]);
        rest.first().filter(|word| word.is_quoted)?;
        self.at += rest.iter().position(|word| word.closes).map_or(rest.len(), |last| last + 1);
        Some(start..self.at)
    }

    fn label(&mut self) -> Option<()> {
        let (start, [x, y, zoom]) = (self.at - 1, self.numbers()?);
        self.takes("FIXED");
        let text = self.quoted().filter(|_| self.staging.labels.len() < MOST_LABELS)?;
        self.staging.labels.push(Label {
            text: words::unquote(&self.words[text.clone()]),
            place: Place { cell: self.origins.labels.clone(), offset: [x + 0.5, y + 0.5] },
            scale: scale_of(zoom),
            words: [start..self.at, text],
            ..self.style.clone()
        });
        Some(())
    }

    fn label_option(&mut self, option: &str) -> Option<()> {
        match option {
            "SIZE" => (self.style.size, self.style.is_size_fixed) = (self.number()?, self.takes("FIXED")),
            "ALPHA" => self.style.alpha = self.number()?.clamp(0.0, 1.0),
            "ANGLE" => (self.style.angle, _) = (self.number()?, self.takes("FIXED")),
            "T" if self.takes("ALL") => self.style.time = None,
            "T" => self.style.time = Some(self.numbers()?),
            "TRACK" if self.takes("FIXED") => self.style.velocity = [0.0; 2],
            "TRACK" => self.style.velocity = self.numbers()?,
            "VIEWDIST" => self.style.distance = self.optional()?,
            "ZOOMRANGE" if self.takes("OFF") => self.style.scales = None,
            "ZOOMRANGE" => self.style.scales = self.numbers().map(|[least, most]| scale_of(least)..=scale_of(most)),
            "SHADOW" => self.style.has_shadow = !self.takes("OFF"),
            "ALIGN" if self.takes("LEFT") => self.style.align = Align::Left,
            "ALIGN" if self.takes("RIGHT") => self.style.align = Align::Right,
            "ALIGN" if self.takes("CENTER") || self.takes("CENTRE") => self.style.align = Align::Centre,
            _ => return None,
        }
        Some(())
    }

    fn central_view(&self) -> Viewpoint {
        Viewpoint { middle: Place { cell: self.origins.camera.clone(), offset: [0.0; 2] }, scale: None }
    }

    fn camera(&mut self, command: &str) -> Option<()> {
        let (value, central) = (self.number()?, self.central_view());
        let (view, words) = match self.shot {
            Shot::Opening => (self.staging.opening_view.get_or_insert(central), &mut self.staging.opening_words),
            Shot::Bookmark => self.staging.bookmarks.last_mut().map(|mark| (&mut mark.view, &mut mark.words))?,
            Shot::Other => return Some(()),
        };
        words.extend(self.at - 2..self.at);
        match command {
            "X" => view.middle.offset[0] = value,
            "Y" => view.middle.offset[1] = value,
            _ => view.scale = Some(scale_of(value)),
        }
        Some(())
    }

    fn bookmark(&mut self) -> Option<()> {
        self.shot = Shot::Other;
        let count = Some(self.staging.bookmarks.len()).filter(|&count| count < MOST_BOOKMARKS)?;
        let view = self.staging.opening_view.clone().unwrap_or_else(|| self.central_view());
        self.staging.bookmarks.push(Bookmark { name: format!("View {}", count + 1), view, words: vec![self.at - 1] });
        self.shot = Shot::Bookmark;
        Some(())
    }

    /// `None` for one that is not acted on.
    fn command(&mut self, command: &str) -> Option<()> {
        let generations = |count: Option<f64>| count.filter(|&count| count >= 1.0).map(|count| count as u64);
        match command {
            "LABEL" => self.label()?,
            _ if let Some(option) = command.strip_prefix("LABEL") => self.label_option(option)?,
            "COLOR" | "COLOUR" if self.takes("LABEL") => {
                self.style.colour = Some(self.numbers()?.map(|channel| channel as u8));
            }
            "COLOR" | "COLOUR" => {
                // What it colours may have a command's name.
                self.at = (self.at + 1).min(self.words.len());
                return None;
            }
            "X" | "Y" | "Z" | "ZOOM" => self.camera(command)?,
            "POI" => self.bookmark()?,
            "T" | "PAUSE" => {
                self.shot = Shot::Other;
                return None;
            }
            "GPS" | "STEP" if self.shot != Shot::Opening => return None,
            "GPS" => self.staging.steps_a_second = self.number().map(|rate| rate.clamp(1.0, 1000.0)),
            "STEP" => self.staging.step = self.number().map(|step| step.clamp(1.0, 1e9)),
            "AUTOSTART" => self.staging.starts_running = !self.takes("OFF"),
            "STOP" => self.staging.stop = generations(self.optional()?),
            "LOOP" => self.staging.repeat = generations(self.optional()?),
            "TRACK" => self.staging.track = Some(self.numbers()?),
            "TRACKLOOP" => {
                let [period, dx, dy] = self.numbers()?;
                (self.staging.repeat, self.staging.track) = (generations(Some(period)), Some([dx, dy]));
            }
            "GRID" => self.staging.has_grid_lines = Some(!self.takes("OFF")),
            _ => return None,
        }
        Some(())
    }
}

impl Staging {
    pub(super) fn of(words: &[Word], origins: &Origins) -> Self {
        let mut parser =
            Parser { words, at: 0, origins, staging: Self::default(), style: Label::PLAIN, shot: Shot::Opening };
        while let Some(word) = words.get(parser.at) {
            if let Some(text) = parser.quoted() {
                if let Some(bookmark) = parser.staging.bookmarks.last_mut().filter(|_| parser.shot == Shot::Bookmark) {
                    bookmark.name = words::unquote(&words[text.clone()]);
                    bookmark.words.extend(text);
                }
                continue;
            }
            parser.at += 1;
            let is_keyword = word.text.len() <= 20 && word.text.bytes().all(|byte| byte.is_ascii_uppercase());
            // Pastes are carried out, or warned of, when the file is read.
            let is_paste = word.text.starts_with("PASTE") || matches!(word.text, "RLE" | "OFF" | "FIXED");
            if parser.command(word.text).is_none() && is_keyword && !is_paste {
                parser.staging.ignored.insert(word.text.into());
            }
        }
        parser.staging
    }

    /// For people.
    pub(crate) fn ignored_in_words(&self) -> Option<String> {
        let names: Vec<&str> = self.ignored.iter().map(String::as_str).take(8).collect();
        let more = if self.ignored.len() > names.len() { " and more" } else { "" };
        (!names.is_empty()).then(|| format!("LifeViewer's {}{more}: kept, but not acted on", names.join(", ")))
    }
}
