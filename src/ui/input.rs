//! Turns keys, the pointer and dropped files into commands, in the order in which they came.
//!
//! It reads egui's raw events, so that a fast stroke loses none of its points.

use super::Interface;
use super::commands::{self, Action};
use crate::editor::Button;
use crate::editor::camera::Pixel;
use crate::editor::command::{Command, Source};
use crate::pattern::Turn;
use egui::{Context, Event, FocusDirection, Key, Modifiers, MouseWheelUnit, Order, PointerButton, Popup, Pos2, Vec2};

/// Doublings for one notch of a wheel.
const WHEEL_ZOOM: f64 = 0.5;

impl Interface {
    fn pixel(&self, context: &Context, position: Pos2) -> Pixel {
        let scale = context.pixels_per_point();
        [
            position.x * scale - (self.canvas.left() * scale).round(),
            position.y * scale - (self.canvas.top() * scale).round(),
        ]
        .map(f64::from)
    }

    fn is_modal(&self) -> bool {
        self.editor.question.is_some() || self.dialog.is_some()
    }

    fn is_on_canvas(&self, context: &Context, position: Pos2) -> bool {
        let is_covered = context.layer_id_at(position).is_some_and(|layer| layer.order != Order::Background);
        self.canvas.contains(position) && !is_covered && !self.is_modal() && !Popup::is_any_open(context)
    }

    pub(super) fn read_input(&mut self, context: &Context) {
        // Escape has already taken the focus away by now, and must do no more than that.
        let had_focus = std::mem::replace(&mut self.forms.has_focus, false);
        let (events, dropped) = context
            .input(|input| (input.events.clone(), input.raw.dropped_files.first().map(|file| file.path().to_owned())));
        for event in events {
            let is_typing = context.text_edit_focused() || self.is_modal() || Popup::is_any_open(context);
            let action = match event {
                Event::Key { key: Key::F1, pressed: true, .. } if self.editor.question.is_none() => {
                    commands::pressed(Key::F1, Modifiers::NONE)
                }
                Event::Key { key: Key::Escape, .. } if had_focus => None,
                Event::Key { key: Key::S, pressed: true, modifiers, .. } if modifiers.command && !self.is_modal() => {
                    commands::pressed(Key::S, modifiers)
                }
                Event::Key { key, pressed: true, repeat, modifiers, .. } if !is_typing => {
                    self.key_action(context, key, modifiers, repeat)
                }
                Event::Text(text) if !is_typing => commands::typed(&text),
                Event::Copy if !is_typing => Some(Command::Copy.into()),
                Event::Cut if !is_typing => Some(Command::Cut.into()),
                Event::Paste(text) if !is_typing => Some(Command::PasteText(text).into()),
                other => {
                    self.read_pointer(context, &other);
                    None
                }
            };
            action.into_iter().for_each(|action| self.act(action, context));
        }
        dropped.into_iter().for_each(|path| self.editor.perform(Command::Open(Source::File(path))));
    }

    fn key_action(&self, context: &Context, key: Key, modifiers: Modifiers, is_repeat: bool) -> Option<Action> {
        let works_controls = matches!(
            key,
            Key::Tab | Key::Enter | Key::Space | Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp | Key::ArrowDown
        );
        if works_controls && context.memory(|memory| memory.focused().is_some()) || is_repeat && key == Key::Enter {
            return None;
        }
        let action = match commands::pressed(key, modifiers)? {
            Action::Editor(Command::RunOrPause) if self.editor.ghost.is_some() => Command::Place.into(),
            // With something to paste in hand, R can only be meant as "rotate".
            Action::Editor(Command::RandomFill { .. }) if self.editor.ghost.is_some() => {
                Command::Turn(Turn::Clockwise).into()
            }
            action => action,
        };
        // Tab is the big step, and the arrows nudge; Shift+Tab is the way into the controls.
        context.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        context.input_mut(|input| input.events.retain(|event| !matches!(event, Event::Key { .. } | Event::Text(_))));
        Some(action)
    }

    fn read_pointer(&mut self, context: &Context, event: &Event) {
        match *event {
            Event::PointerMoved(position) if self.editor.is_dragging() || self.is_on_canvas(context, position) => {
                self.editor.move_to(self.pixel(context, position));
            }
            Event::PointerMoved(_) | Event::PointerGone if !self.editor.is_dragging() => self.editor.pointer = None,
            Event::PointerButton { pos, button, pressed, modifiers } => {
                let button = match button {
                    PointerButton::Primary => Button::Left,
                    PointerButton::Secondary => Button::Right,
                    PointerButton::Middle => Button::Middle,
                    _ => return,
                };
                if !pressed {
                    self.editor.release(button);
                } else if self.is_on_canvas(context, pos) {
                    self.editor.press(self.pixel(context, pos), button, modifiers.shift);
                    // The keys are the canvas's again.
                    context.memory_mut(|memory| memory.focused().map(|id| memory.surrender_focus(id)));
                }
            }
            // The button's release will go to another window.
            Event::WindowFocused(false) => {
                [Button::Left, Button::Right, Button::Middle].into_iter().for_each(|button| self.editor.release(button))
            }
            Event::MouseWheel { unit, delta, modifiers, .. } => self.scroll(unit, delta, modifiers),
            Event::Zoom(factor) => self.pinch(factor),
            _ => {}
        }
    }

    pub(super) fn pinch(&mut self, factor: f32) {
        if let Some(pointer) = self.editor.pointer.filter(|_| factor > 0.0 && factor.is_finite()) {
            self.editor.camera.zoom_by(f64::from(factor).log2(), pointer);
        }
    }

    /// A wheel zooms. Two fingers on a trackpad pan, or with Ctrl zoom.
    fn scroll(&mut self, unit: MouseWheelUnit, delta: Vec2, modifiers: Modifiers) {
        let Some(pointer) = self.editor.pointer else { return };
        let [x, y] = [delta.x, delta.y].map(f64::from);
        match unit {
            MouseWheelUnit::Point if modifiers.command => self.editor.camera.zoom_by(y / 120.0, pointer),
            MouseWheelUnit::Point => self.editor.pan([x, y].map(|points| points * self.editor.display_scale)),
            _ if x != 0.0 => self.editor.pan([40.0 * x * self.editor.display_scale, 0.0]),
            _ => self.editor.camera.glide_by(WHEEL_ZOOM * y, pointer),
        }
    }
}
