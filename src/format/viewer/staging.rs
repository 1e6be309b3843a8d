//! Parses the commands that say how a pattern is shown and played: its labels, its views and its speed.

use super::words::{self, Word};
use crate::Point;
use crate::format::origins::Origins;
use crate::rule::colour::Colour;
use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

const MAX_LABELS: usize = 10_000;
const MAX_BOOKMARKS: usize = 100;

/// A position in the world, given as a cell and an offset in cells from that cell's corner.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub cell: Point,
    pub offset: [f64; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Viewpoint {
    pub middle: Place,
    /// The zoom, in points per cell. If it is `None`, the view is fitted to the pattern.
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
    /// The zoom at which the text is `size` points high.
    scale: f64,
    size: f64,
    is_size_fixed: bool,
    pub colour: Option<Colour>,
    alpha: f64,
    /// The clockwise rotation in degrees.
    pub angle: f64,
    pub align: Align,
    pub has_shadow: bool,
    /// The first and the last generation in which the label shows, and the generations that it takes to fade.
    time: Option<[f64; 3]>,
    /// The label's movement, in cells per generation.
    velocity: [f64; 2],
    /// The label is shown only at these zooms.
    scales: Option<RangeInclusive<f64>>,
    /// The label is hidden when it is more than this many cells from the middle of the view.
    pub distance: Option<f64>,
    /// The word indices of the label's whole command, and of its text.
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

    /// Returns the cell that the label starts on.
    pub(crate) fn cell(&self) -> Point {
        let [x, y] = self.place.offset.map(|cells| cells.floor() as i64);
        self.place.cell.offset(x, y)
    }

    /// Returns the label's offset `age` generations after the pattern's first.
    pub(crate) fn offset_at(&self, age: f64) -> [f64; 2] {
        let elapsed = age - self.time.map_or(0.0, |[first, ..]| first);
        [0, 1].map(|axis| self.place.offset[axis] + self.velocity[axis] * elapsed)
    }

    /// Estimates the cells that the label covers at its starting position and its own zoom.
    pub(crate) fn room(&self) -> crate::Rect {
        // Half of a character's width and half of a line's height, as fractions of the font size.
        const HALF_CHARACTER: f64 = 0.3;
        const HALF_LINE: f64 = 0.6;
        let columns = self.text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
        let halves = [HALF_CHARACTER * columns as f64, HALF_LINE * self.text.lines().count() as f64]
            .map(|font_sizes| font_sizes * self.size / self.scale);
        let [first, last] = [-1.0, 1.0].map(|side| {
            let [x, y] = [0, 1].map(|axis| (self.place.offset[axis] + side * halves[axis]).floor() as i64);
            self.place.cell.offset(x, y)
        });
        crate::Rect::spanning(&first, &last)
    }

    /// Returns the font size in points, clamped to stay readable, and the opacity. Returns `None` if the label is
    /// hidden.
    pub(crate) fn look_at(&self, age: f64, scale: f64) -> Option<(f32, f32)> {
        let fade = |[first, last, fade_length]: [f64; 3]| {
            let from_nearer_end = (age - first).min(last - age) + 1.0;
            (from_nearer_end / fade_length.max(1.0)).min(1.0)
        };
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
    /// The indices of the words that define the bookmark.
    pub(super) words: Vec<usize>,
}

/// Everything that a pattern's LifeViewer commands ask for.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Staging {
    pub labels: Vec<Label>,
    /// LifeViewer's points of interest.
    pub bookmarks: Vec<Bookmark>,
    pub opening_view: Option<Viewpoint>,
    pub(super) opening_words: Vec<usize>,
    pub steps_a_second: Option<f64>,
    /// The number of generations in each step of playback.
    pub step: Option<f64>,
    pub starts_running: bool,
    /// Playback pauses this many generations after the pattern's first.
    pub stop: Option<u64>,
    /// Playback starts again after this many generations.
    pub repeat: Option<u64>,
    /// The camera's movement, in cells per generation.
    pub track: Option<[f64; 2]>,
    pub has_grid_lines: Option<bool>,
    /// The commands that Lifeloom does not support.
    pub ignored: BTreeSet<String>,
}

/// The view that the following camera commands change.
#[derive(Clone, Copy, PartialEq)]
enum CameraTarget {
    Opening,
    Bookmark,
    /// A later waypoint of an animation, or a bookmark beyond the limit. Its camera commands are ignored.
    Other,
}

struct Parser<'a> {
    words: &'a [Word<'a>],
    at: usize,
    origins: &'a Origins,
    staging: Staging,
    /// The options that apply to the following labels.
    style: Label,
    camera_target: CameraTarget,
}

/// Converts LifeViewer's zoom to points per cell. It writes a zoom of 1/4 as -4.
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

    /// Consumes the next word if it is `wanted`, and returns whether it was.
    fn accept(&mut self, wanted: &str) -> bool {
        let is_there = self.words.get(self.at).is_some_and(|word| word.text == wanted);
        self.at += usize::from(is_there);
        is_there
    }

    /// Reads a number, or `OFF` as `Some(None)`.
    fn optional(&mut self) -> Option<Option<f64>> {
        if self.accept("OFF") { Some(None) } else { self.number().map(Some) }
    }

    /// Consumes a text in quotation marks if one comes next, and returns the indices of its words.
    fn quoted(&mut self) -> Option<Range<usize>> {
        let start = self.at;
        let rest = &self.words[start..];
        if !rest.first()?.is_quoted {
            return None;
        }
        self.at += rest.iter().position(|word| word.closes).map_or(rest.len(), |last| last + 1);
        Some(start..self.at)
    }

    fn label(&mut self) -> Option<()> {
        let start = self.at - 1;
        let [x, y, zoom] = self.numbers()?;
        self.accept("FIXED");
        let text = self.quoted()?;
        if self.staging.labels.len() >= MAX_LABELS {
            return None;
        }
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
            "SIZE" => {
                self.style.size = self.number()?;
                self.style.is_size_fixed = self.accept("FIXED");
            }
            "ALPHA" => self.style.alpha = self.number()?.clamp(0.0, 1.0),
            "ANGLE" => {
                self.style.angle = self.number()?;
                self.accept("FIXED");
            }
            "T" if self.accept("ALL") => self.style.time = None,
            "T" => self.style.time = Some(self.numbers()?),
            "TRACK" if self.accept("FIXED") => self.style.velocity = [0.0; 2],
            "TRACK" => self.style.velocity = self.numbers()?,
            "VIEWDIST" => self.style.distance = self.optional()?,
            "ZOOMRANGE" if self.accept("OFF") => self.style.scales = None,
            "ZOOMRANGE" => self.style.scales = self.numbers().map(|[least, most]| scale_of(least)..=scale_of(most)),
            "SHADOW" => self.style.has_shadow = !self.accept("OFF"),
            "ALIGN" if self.accept("LEFT") => self.style.align = Align::Left,
            "ALIGN" if self.accept("RIGHT") => self.style.align = Align::Right,
            "ALIGN" if self.accept("CENTER") || self.accept("CENTRE") => self.style.align = Align::Centre,
            _ => return None,
        }
        Some(())
    }

    fn central_view(&self) -> Viewpoint {
        Viewpoint { middle: Place { cell: self.origins.camera.clone(), offset: [0.0; 2] }, scale: None }
    }

    fn camera(&mut self, command: &str) -> Option<()> {
        let value = self.number()?;
        let central = self.central_view();
        let (view, words) = match self.camera_target {
            CameraTarget::Opening => {
                (self.staging.opening_view.get_or_insert(central), &mut self.staging.opening_words)
            }
            CameraTarget::Bookmark => {
                self.staging.bookmarks.last_mut().map(|mark| (&mut mark.view, &mut mark.words))?
            }
            CameraTarget::Other => return Some(()),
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
        self.camera_target = CameraTarget::Other;
        let count = self.staging.bookmarks.len();
        if count >= MAX_BOOKMARKS {
            return None;
        }
        let view = self.staging.opening_view.clone().unwrap_or_else(|| self.central_view());
        self.staging.bookmarks.push(Bookmark { name: format!("View {}", count + 1), view, words: vec![self.at - 1] });
        self.camera_target = CameraTarget::Bookmark;
        Some(())
    }

    /// Reads the arguments of one command. Returns `None` if the command is unsupported or malformed.
    fn command(&mut self, command: &str) -> Option<()> {
        let generations = |count: Option<f64>| count.filter(|&count| count >= 1.0).map(|count| count as u64);
        match command {
            "LABEL" => self.label()?,
            _ if let Some(option) = command.strip_prefix("LABEL") => self.label_option(option)?,
            "COLOR" | "COLOUR" if self.accept("LABEL") => {
                self.style.colour = Some(self.numbers()?.map(|channel| channel as u8));
            }
            "COLOR" | "COLOUR" => {
                // The next word names what is coloured, and must be skipped because it may look like a command.
                self.at = (self.at + 1).min(self.words.len());
                return None;
            }
            "X" | "Y" | "Z" | "ZOOM" => self.camera(command)?,
            "POI" => self.bookmark()?,
            // The first waypoint is at generation 0 already, so `T 0` begins no other.
            "T" if self.number() == Some(0.0) => {}
            "T" | "PAUSE" => {
                self.camera_target = CameraTarget::Other;
                return None;
            }
            "GPS" | "STEP" if self.camera_target != CameraTarget::Opening => return None,
            "GPS" => self.staging.steps_a_second = self.number().map(|rate| rate.clamp(1.0, 1000.0)),
            "STEP" => self.staging.step = self.number().map(|step| step.clamp(1.0, 1e9)),
            "AUTOSTART" => self.staging.starts_running = !self.accept("OFF"),
            "STOP" => self.staging.stop = generations(self.optional()?),
            "LOOP" => self.staging.repeat = generations(self.optional()?),
            "TRACK" => self.staging.track = Some(self.numbers()?),
            "TRACKLOOP" => {
                let [period, dx, dy] = self.numbers()?;
                self.staging.repeat = generations(Some(period));
                self.staging.track = Some([dx, dy]);
            }
            "GRID" => self.staging.has_grid_lines = Some(!self.accept("OFF")),
            _ => return None,
        }
        Some(())
    }
}

impl Staging {
    pub(super) fn of(words: &[Word], origins: &Origins) -> Self {
        let mut parser = Parser {
            words,
            at: 0,
            origins,
            staging: Self::default(),
            style: Label::PLAIN,
            camera_target: CameraTarget::Opening,
        };
        while let Some(word) = words.get(parser.at) {
            if let Some(text) = parser.quoted() {
                if parser.camera_target == CameraTarget::Bookmark
                    && let Some(bookmark) = parser.staging.bookmarks.last_mut()
                {
                    bookmark.name = words::unquote(&words[text.clone()]);
                    bookmark.words.extend(text);
                }
                continue;
            }
            parser.at += 1;
            let is_keyword = word.text.len() <= 20 && word.text.bytes().all(|byte| byte.is_ascii_uppercase());
            // Reading the file has already applied each paste, or warned about it.
            let is_paste = word.text.starts_with("PASTE") || matches!(word.text, "RLE" | "OFF" | "FIXED");
            if parser.command(word.text).is_none() && is_keyword && !is_paste {
                parser.staging.ignored.insert(word.text.into());
            }
        }
        parser.staging
    }

    /// Returns a notice that lists the unsupported commands, if there are any.
    pub(crate) fn ignored_commands_notice(&self) -> Option<String> {
        let names: Vec<&str> = self.ignored.iter().map(String::as_str).take(8).collect();
        let more = if self.ignored.len() > names.len() { " and more" } else { "" };
        (!names.is_empty()).then(|| format!("LifeViewer's {}{more}: kept, but not acted on", names.join(", ")))
    }
}
