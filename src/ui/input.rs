//! Turns keys, the pointer and dropped files into commands, in the order in which they came.
//!
//! It reads egui's raw events, so that a fast stroke loses none of its points.

use super::Interface;
use super::commands::{Action, Dialog};
use super::keymap;
use crate::editing::camera::Pixel;
use crate::editing::selection::Combination;
use crate::editing::tools::Button;
use crate::editor::TabId;
use crate::editor::command::Command;
use crate::editor::file_dialog::Purpose;
use crate::editor::source::Source;
use crate::pattern::Turn;
use egui::{Context, Event, FocusDirection, Key, Modifiers, MouseWheelUnit, Order, PointerButton, Popup, Pos2, Vec2};

/// One notch of a mouse wheel zooms by this many doublings.
const WHEEL_ZOOM: f64 = 0.125;

/// Two presses make a double click if they are at most this many seconds and points apart.
const DOUBLE_CLICK_SECONDS: f64 = 0.4;
const DOUBLE_CLICK_POINTS: f32 = 5.0;

impl Interface {
    pub(super) fn pixel(&self, context: &Context, position: Pos2) -> Pixel {
        let scale = context.pixels_per_point();
        [
            position.x * scale - (self.canvas().left() * scale).round(),
            position.y * scale - (self.canvas().top() * scale).round(),
        ]
        .map(f64::from)
    }

    fn is_modal(&self) -> bool {
        self.workspace.question().is_some() || self.dialog.is_some()
    }

    /// Returns the tab whose canvas is at a position, unless a dialog or a menu is in the way.
    fn tab_at(&self, context: &Context, position: Pos2) -> Option<TabId> {
        let is_covered = context.layer_id_at(position).is_some_and(|layer| layer.order != Order::Background);
        let side = self.canvases.iter().position(|(_, rect)| rect.contains(position))?;
        self.workspace
            .shown()
            .get(side)
            .copied()
            .filter(|_| !is_covered && !self.is_modal() && !Popup::is_any_open(context))
    }

    pub(super) fn is_on_canvas(&self, context: &Context, position: Pos2) -> bool {
        self.tab_at(context, position) == Some(self.workspace.tab().id)
    }

    /// Makes the other of two tabs the active one if the pointer is over it, and returns whether it did.
    fn cross_over(&mut self, context: &Context, position: Pos2) -> bool {
        let tab = self.workspace.tab();
        let Some(other) = self.tab_at(context, position).filter(|&id| id != tab.id && !tab.view.is_dragging()) else {
            return false;
        };
        self.perform(Command::ShowTab(other));
        self.perform(Command::PointAt(Some(self.pixel(context, position))));
        true
    }

    pub(super) fn read_input(&mut self, context: &Context) {
        // If a control had the focus, egui has already used Escape to remove it. The same key must not also stop the
        // world.
        let had_focus = std::mem::replace(&mut self.forms.has_focus, false);
        let events = context.input(|input| input.events.clone());
        let dropped: Vec<_> =
            context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        for event in events {
            let is_typing = context.text_edit_focused() || self.is_modal() || Popup::is_any_open(context);
            if !is_typing && self.pass_to_script(context, &event) {
                continue;
            }
            let action = match event {
                Event::Key { key: Key::Escape, .. } if had_focus => None,
                Event::Key { key, pressed: true, modifiers, .. } if is_typing => {
                    self.action_while_typing(key, modifiers)
                }
                Event::Key { key, physical_key, pressed: true, repeat, modifiers } => {
                    self.key_action(context, self.meant_key(context, key, physical_key, modifiers), modifiers, repeat)
                }
                Event::Text(text) if !is_typing => self.keymap.typed(&text),
                Event::Copy if !is_typing && self.workspace.script().is_some() => Some(Command::Stop.into()),
                Event::Copy if !is_typing => self.keymap.pressed(Key::C, Modifiers::COMMAND),
                Event::Cut if !is_typing => self.keymap.pressed(Key::X, Modifiers::COMMAND),
                Event::Paste(text) if self.workspace.clipboard.is_waiting() => Some(Command::PasteText(text).into()),
                Event::Paste(text) if !is_typing => match self.keymap.pressed(Key::V, Modifiers::COMMAND) {
                    Some(Action::Do(Command::Paste)) => Some(Command::PasteText(text).into()),
                    action => action,
                },
                other => {
                    self.read_pointer(context, &other);
                    None
                }
            };
            if let Some(action) = action {
                self.act(action, context);
            }
        }
        for path in dropped {
            self.perform(Command::Open(Source::File(path)));
        }
    }

    fn meant_key(&self, context: &Context, key: Key, physical: Option<Key>, held: Modifiers) -> Key {
        let view = &self.workspace.tab().view;
        match physical {
            // On a Mac, the key that is marked "delete" sends Backspace.
            _ if key == Key::Backspace
                && context.os().is_mac()
                && !held.ctrl
                && (view.selection.is_some() || held.command) =>
            {
                Key::Delete
            }
            // On AZERTY the top row has signs, and gives digits only with Shift.
            Some(digit) if keymap::is_digit(digit) && !held.shift && self.keymap.pressed(key, held).is_none() => digit,
            _ => key,
        }
    }

    fn key_action(&self, context: &Context, key: Key, modifiers: Modifiers, is_repeat: bool) -> Option<Action> {
        let works_controls = !modifiers.ctrl
            && !modifiers.alt
            && matches!(
                key,
                Key::Tab | Key::Enter | Key::Space | Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp | Key::ArrowDown
            );
        if works_controls && context.memory(|memory| memory.focused().is_some()) || is_repeat && key == Key::Enter {
            return None;
        }
        let action = match self.keymap.pressed(key, modifiers)? {
            Action::Do(Command::RunOrPause) if self.workspace.tab().view.ghost.is_some() => Command::Place.into(),
            // While there is a ghost, R rotates it instead of starting a soup.
            Action::Do(Command::RandomFill { .. }) if self.workspace.tab().view.ghost.is_some() => {
                Command::Turn(Turn::Clockwise).into()
            }
            action => action,
        };
        // The key has been used for a command, so egui must not also use it to move the focus.
        context.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        context.input_mut(|input| input.events.retain(|event| !matches!(event, Event::Key { .. } | Event::Text(_))));
        Some(action)
    }

    /// Returns what a key does even while a field has the keyboard. It must be a key that types nothing.
    fn action_while_typing(&self, key: Key, held: Modifiers) -> Option<Action> {
        let is_function_key = key.name().strip_prefix('F').is_some_and(|number| number.parse::<u8>().is_ok());
        let action = self.keymap.pressed(key, held).filter(|_| held.command || is_function_key)?;
        let applies = match action {
            Action::Open(Dialog::Help | Dialog::Keys) => self.workspace.question().is_none(),
            Action::Do(Command::Save | Command::Choose(Purpose::Save)) | Action::ToggleConsole => !self.is_modal(),
            _ => false,
        };
        applies.then_some(action)
    }

    fn press_on_canvas(&mut self, context: &Context, position: Pos2, button: Button, held: Modifiers) -> Command {
        let at = self.pixel(context, position);
        let plain = Command::Press { at, button, is_shift_held: held.shift };
        if button != Button::Left
            || !self.workspace.toolbox().tool.selects()
            || self.workspace.tab().view.ghost.is_some()
        {
            return plain;
        }
        let combination = if held.shift {
            Combination::Add
        } else if held.command || held.alt {
            Combination::Subtract
        } else {
            Combination::Replace
        };
        let now = context.input(|input| input.time);
        let is_close = |(time, earlier): (f64, Pos2)| {
            now - time < DOUBLE_CLICK_SECONDS && earlier.distance(position) < DOUBLE_CLICK_POINTS
        };
        if self.forms.last_press.take().is_some_and(is_close) {
            return Command::SelectObject(at, combination);
        }
        self.forms.last_press = Some((now, position));
        if combination == Combination::Replace { plain } else { Command::PressToCombine(at, combination) }
    }

    fn read_pointer(&mut self, context: &Context, event: &Event) {
        match *event {
            // What is being pasted follows the pointer from one side to the other.
            Event::PointerMoved(position)
                if self.workspace.tab().view.ghost.is_some() && self.cross_over(context, position) => {}
            Event::PointerMoved(position)
                if self.workspace.tab().view.is_dragging() || self.is_on_canvas(context, position) =>
            {
                self.perform(Command::PointAt(Some(self.pixel(context, position))));
            }
            Event::PointerMoved(_) | Event::PointerGone if !self.workspace.tab().view.is_dragging() => {
                self.perform(Command::PointAt(None))
            }
            Event::PointerButton { pos, button, pressed, modifiers } => {
                let button = match button {
                    PointerButton::Primary => Button::Left,
                    PointerButton::Secondary => Button::Right,
                    PointerButton::Middle => Button::Middle,
                    _ if pressed => {
                        return self
                            .perform(Command::GoThroughViewHistory { is_forward: button == PointerButton::Extra2 });
                    }
                    _ => return,
                };
                if !pressed {
                    self.perform(Command::Release(button));
                } else if self.cross_over(context, pos) && button != Button::Middle {
                    // A click that only chooses a side must not draw on it.
                } else if self.is_on_canvas(context, pos) && self.workspace.tab().view.labelled.is_some() {
                    self.end_label(true);
                } else if self.is_on_canvas(context, pos) {
                    let command = self.press_on_canvas(context, pos, button, modifiers);
                    self.perform(command);
                    // After a click on the canvas, keys are commands again.
                    context.memory_mut(|memory| memory.focused().map(|id| memory.surrender_focus(id)));
                }
            }
            // The button's release will go to another window.
            Event::WindowFocused(false) => {
                for button in [Button::Left, Button::Right, Button::Middle] {
                    self.perform(Command::Release(button));
                }
            }
            Event::MouseWheel { unit, delta, modifiers, .. } => {
                if let Some(position) = context.input(|input| input.pointer.latest_pos()) {
                    self.cross_over(context, position);
                }
                self.scroll(unit, delta, modifiers);
            }
            Event::Zoom(factor) => self.pinch(factor),
            _ => {}
        }
    }

    pub(super) fn pinch(&mut self, factor: f32) {
        if self.workspace.tab().view.pointer.is_some() && factor > 0.0 && factor.is_finite() {
            self.perform(Command::Pinch(f64::from(factor).log2()));
        }
    }

    /// A wheel zooms. Two fingers on a trackpad pan, or with Ctrl zoom.
    fn scroll(&mut self, unit: MouseWheelUnit, delta: Vec2, modifiers: Modifiers) {
        if self.workspace.tab().view.pointer.is_none() {
            return;
        }
        let [x, y] = [delta.x, delta.y].map(f64::from);
        let scale = self.workspace.host.display_scale;
        self.perform(match unit {
            MouseWheelUnit::Point if modifiers.command => Command::Pinch(y / 120.0),
            MouseWheelUnit::Point => Command::Pan([x * scale, y * scale]),
            _ if x != 0.0 => Command::Pan([40.0 * x * scale, 0.0]),
            _ => Command::Zoom(WHEEL_ZOOM * y),
        });
    }
}
