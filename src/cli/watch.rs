//! Plays a world in the terminal.

use super::{console, raw_mode};
use crate::engine::as_float;
use crate::pattern::raster::View;
use crate::render::{afterglow::Afterglow, palette::Palette, terminal, theme::Theme};
use crate::simulation::Limits;
use crate::simulation::pacing::{Pacer, Speed};
use crate::{BigInt, Point, Progress, Simulation, text};
use anyhow::{Result, ensure};
use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use crossterm::terminal::{Clear, ClearType, DisableLineWrap, EnterAlternateScreen};
use crossterm::{cursor, execute, queue, style};
use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

const KEYS: &str = "q quit  Enter pause  Space step  + - speed  arrows pan  [ ] zoom  f fit";
/// Terminals cannot draw much faster.
const REDRAW_INTERVAL: Duration = Duration::from_millis(33);

struct Player<'a> {
    world: &'a mut Simulation,
    centre: Point,
    /// The zoom: each pixel covers 2^shift cells in each direction.
    shift: u32,
    speed: Speed,
    /// This is `None` while the world is paused.
    pacer: Option<Pacer>,
    palette: Palette,
    afterglow: Afterglow,
    note: &'a str,
}

/// Plays until the user quits or the world reaches generation `last`. `note` is shown until a key is pressed.
pub(super) fn play(
    world: &mut Simulation,
    last: Option<BigInt>,
    theme: Theme,
    speed: Speed,
    is_paused: bool,
    note: &str,
) -> Result<()> {
    ensure!(io::stdout().is_terminal(), "--watch needs a terminal on standard output");
    console::catch_interrupts();
    raw_mode::enable()?;
    let palette = Palette::new(theme, world.rule().look());
    let pacer = if is_paused { None } else { Some(Pacer::start(Instant::now())) };
    let mut player = Player {
        world,
        centre: Point::default(),
        shift: 0,
        speed,
        pacer,
        palette,
        afterglow: Afterglow::default(),
        note,
    };
    let is_over = Progress::default();
    let outcome = player.play(last.as_ref(), &spawn_key_reader(is_over.clone())?);
    is_over.cancel();
    raw_mode::restore_terminal();
    outcome
}

/// Keys are read on a thread of their own, since crossterm never returns once the terminal has closed.
fn spawn_key_reader(is_over: Progress) -> io::Result<Receiver<io::Result<Event>>> {
    let (sender, events) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        while !is_over.is_cancelled() {
            match event::poll(Duration::from_millis(20)) {
                Ok(false) => {}
                ready => drop(sender.send(ready.and_then(|_| event::read()))),
            }
        }
    })?;
    Ok(events)
}

/// Returns the size of the picture in pixels. A character is two pixels high, and two lines are kept for the status.
fn screen_size() -> (u32, u32) {
    let (columns, rows) =
        crossterm::terminal::size().ok().filter(|&(columns, rows)| columns > 0 && rows > 0).unwrap_or((80, 24));
    (columns.into(), 2 * u32::from(rows.saturating_sub(2).max(1)))
}

impl Player<'_> {
    fn play(&mut self, last: Option<&BigInt>, events: &Receiver<io::Result<Event>>) -> Result<()> {
        execute!(io::stdout(), EnterAlternateScreen, DisableLineWrap, cursor::Hide)?;
        self.fit()?;
        // A bounded grid usually holds a soup, which looks better at one cell per pixel than shrunk to fit.
        if self.world.rule().topology().is_bounded() {
            self.shift = 0;
        }
        let mut is_stale = true;
        let mut next_redraw = Instant::now();
        while last != Some(self.world.generation()) && !console::interruption().is_cancelled() {
            if is_stale && Instant::now() >= next_redraw {
                self.draw()?;
                is_stale = false;
                next_redraw = Instant::now() + REDRAW_INTERVAL;
            }
            let mut wake = Instant::now() + Duration::from_millis(100);
            if let Some(pacer) = &self.pacer {
                wake = wake.min(pacer.next_due(self.speed));
            }
            if is_stale {
                wake = wake.min(next_redraw);
            }
            let first = events.recv_timeout(wake.saturating_duration_since(Instant::now())).ok();
            if !io::stdout().is_terminal() {
                // The terminal has closed. A process in its own session gets no signal for that.
                console::interruption().cancel();
                break;
            }
            for event in first.into_iter().chain(events.try_iter()) {
                is_stale = true;
                if let Event::Key(key) = event?
                    && key.kind != KeyEventKind::Release
                    && !self.handle_key(key)?
                {
                    return Ok(());
                }
            }
            if let Some(pacer) = &mut self.pacer {
                let before = self.world.generation().clone();
                let is_backwards = last.is_some_and(|last| *last < before);
                let due = pacer.due(self.speed, Instant::now(), &if is_backwards { -&before } else { before.clone() });
                let stride = last.map_or(due.clone(), |last| (last - &before).clamp(-&due, due));
                self.world.run(&stride, Limits::watched(console::interruption(), self.speed))?;
                pacer.record(as_float((self.world.generation() - &before).magnitude()), Instant::now());
                is_stale |= *self.world.generation() != before && !pacer.is_between_frames();
            }
        }
        Ok(())
    }

    /// Handles a key, and returns false if the user has quit.
    fn handle_key(&mut self, key: KeyEvent) -> Result<bool> {
        let is_infinite = self.world.rule().topology().is_plane();
        let mut pan = |dx: i64, dy: i64| {
            self.centre =
                &self.centre + &Point::new(BigInt::from(8 * dx) << self.shift, BigInt::from(8 * dy) << self.shift)
        };
        self.note = "";
        match key.code {
            KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => console::interruption().cancel(),
            KeyCode::Char('q' | 'Q') | KeyCode::Esc => return Ok(false),
            KeyCode::Enter | KeyCode::Char('p') => {
                self.pacer = self.pacer.is_none().then(|| Pacer::start(Instant::now()))
            }
            KeyCode::Char(' ') => {
                self.pacer = None;
                self.world.advance(1)?;
            }
            KeyCode::Char('+' | '=') => self.speed = self.speed.nudged(1, is_infinite),
            KeyCode::Char('-') => self.speed = self.speed.nudged(-1, is_infinite),
            KeyCode::Left | KeyCode::Char('h') => pan(-1, 0),
            KeyCode::Right | KeyCode::Char('l') => pan(1, 0),
            KeyCode::Up | KeyCode::Char('k') => pan(0, -1),
            KeyCode::Down | KeyCode::Char('j') => pan(0, 1),
            KeyCode::Char('[') => self.shift = (self.shift + 1).min(1100),
            KeyCode::Char(']') => self.shift = self.shift.saturating_sub(1),
            KeyCode::Char('f' | 'F') => self.fit()?,
            _ => {}
        }
        Ok(true)
    }

    fn fit(&mut self) -> Result<()> {
        if let Some(bounds) = self.world.bounds()? {
            let (width, height) = screen_size();
            let screens = ((bounds.width() - 1_u8) / width).max((bounds.height() - 1_u8) / height);
            self.centre = bounds.centre();
            self.shift = screens.bits() as u32;
        }
        Ok(())
    }

    fn draw(&mut self) -> Result<()> {
        let (width, height) = screen_size();
        let half = Point::new(BigInt::from(width / 2) << self.shift, BigInt::from(height / 2) << self.shift);
        let view = View { origin: &self.centre - &half, shift: self.shift, width, height };
        let raster = Arc::new(self.world.rasterise(&view)?.into_memory()?);
        if self.palette.theme.has_afterglow() {
            self.afterglow.update(self.palette.theme, &raster, self.world.generation());
        }
        let true_colour = std::env::var("COLORTERM").is_ok_and(|depth| depth == "truecolor" || depth == "24bit");
        let mut screen = Vec::new();
        terminal::draw(&mut screen, &raster, &self.afterglow.values, &self.palette, true_colour)?;
        let status = format!(
            "generation {}  population {}  {}  1:{}  {}",
            text::grouped(self.world.generation()),
            text::grouped(self.world.population()?),
            if self.pacer.is_some() { self.speed.in_words() } else { "paused".into() },
            text::grouped(BigInt::from(1) << self.shift),
            self.world.rule(),
        );
        for (row, line) in
            (height as u16 / 2..).zip([status.as_str(), if self.note.is_empty() { KEYS } else { self.note }])
        {
            let line: String = line.chars().take(width as usize).collect();
            queue!(screen, cursor::MoveTo(0, row), Clear(ClearType::UntilNewLine), style::Print(line))?;
        }
        let mut out = io::stdout().lock();
        Ok(out.write_all(&screen).and_then(|()| out.flush())?)
    }
}
