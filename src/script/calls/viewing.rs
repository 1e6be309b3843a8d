//! The calls for the view, and for keyboard and mouse events.

use crate::script::call::Call;
use crate::script::layer::{Layer, LayerView};
use crate::script::session::Session;
use crate::script::value::{Arguments, Result, Value, number_text};
use crate::{Point, Rect};
use std::time::{Duration, Instant};

/// A magnification is the base-2 logarithm of the pixels per cell. Golly's closest zoom is 32 pixels per cell.
const MAX_MAGNIFICATION: f64 = 5.0;

pub(super) const CALLS: &[Call] = &[
    Call("setpos", set_position),
    Call("getpos", get_position),
    Call("setmag", |session, args| Ok(zoom_to(session, args.integer(0)? as f64))),
    Call("getmag", |session, _| Ok(Value::Integer(magnification(session) as i64))),
    Call("fit", |session, _| session.world()?.bounds().map(|bounds| fit(session.layer(), bounds))),
    Call("fitsel", |session, _| super::editing::selection(session).map(|rect| fit(session.layer(), Some(rect)))),
    Call("visrect", is_visible),
    Call("setview", set_size),
    Call("getview", |session, _| Ok(Value::Several(view(session).size.map(|side| Value::Integer(side as i64)).into()))),
    // The view is measured in the screen's own pixels.
    Call("getscale", |_, _| Ok(Value::Float(1.0))),
    Call("autoupdate", |session, args| Ok(update(session, Some(args.flag_or(0, false))))),
    Call("update", |session, _| Ok(update(session, None))),
    Call("getxy", |session, _| {
        Ok(session.frontend.pointer().map(|cell| format!("{} {}", cell.x, cell.y)).unwrap_or_default().into())
    }),
    Call("getevent", |session, args| Ok(next_event(session, args.flag_or(0, true)).into())),
    Call("doevent", do_event),
    Call("getkey", get_key),
    Call("dokey", |session, args| do_event(session, &Arguments(&[format!("key {} none", args.text(0)?).into()]))),
    Call("sleep", sleep),
    Call("check", |_, _| Ok(Value::Nothing)),
];

fn view(session: &mut Session) -> &LayerView {
    session.sync_with_frontend();
    &session.layer().view
}

fn magnification(session: &mut Session) -> f64 {
    view(session).scale().log2().round()
}

fn zoom_to(session: &mut Session, magnification: f64) -> Value {
    session.sync_with_frontend();
    session.layer().view_mut().set_scale(magnification.clamp(-1000.0, MAX_MAGNIFICATION).exp2());
    Value::Nothing
}

pub(super) fn fit(layer: &mut Layer, bounds: Option<Rect>) -> Value {
    let rect = bounds.unwrap_or_else(|| Rect::sized(Point::default(), 1, 1));
    let view = layer.view_mut();
    view.set_scale(view.scale_for(&rect).log2().floor().min(MAX_MAGNIFICATION).exp2());
    view.centre_on(&rect);
    Value::Nothing
}

fn set_position(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    session.sync_with_frontend();
    session.layer().view_mut().centre_on(&Rect::sized(
        Point::new(arguments.big_integer(0)?, arguments.big_integer(1)?),
        1,
        1,
    ));
    Ok(Value::Nothing)
}

fn get_position(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let Point { x, y } = view(session).viewpoint(1.0).middle.cell;
    let separator = arguments.text_or(0, "")?;
    Ok(Value::Several(vec![number_text(x, &separator), number_text(y, &separator)]))
}

fn is_visible(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let view = view(session);
    let shown = Rect::spanning(&view.cell_at([0.0; 2]), &view.cell_at(view.size.map(|side| side - 1.0)));
    Ok(Value::Flag(arguments.rect(0)?.is_some_and(|rect| shown.covers(&rect))))
}

/// Sets the size of the script's view. It does not resize a window.
fn set_size(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    session.layer().view.size =
        [arguments.integer(0)?, arguments.integer(1)?].map(|side| side.clamp(1, 1 << 16) as f64);
    Ok(Value::Nothing)
}

/// Turns automatic updates on or off, or requests a single update if `always` is `None`.
fn update(session: &mut Session, always: Option<bool>) -> Value {
    match always {
        Some(always) => session.auto_updates = always,
        None => session.is_update_pending = true,
    }
    Value::Nothing
}

fn next_event(session: &mut Session, listens: bool) -> String {
    let event = session.frontend.next_event(listens);
    // Scripts wait for the user by polling, so an idle script sleeps briefly instead of using a whole core.
    if !std::mem::take(&mut session.has_advanced) && event.is_none() && listens {
        std::thread::sleep(Duration::from_micros(200));
    }
    event.unwrap_or_default()
}

fn get_key(session: &mut Session, _: &Arguments) -> Result<Value> {
    Ok(Value::Text(match next_event(session, true).split(' ').collect::<Vec<_>>()[..] {
        ["key", "space", _] => " ".into(),
        ["key", "return", _] => "\r".into(),
        ["key", key, "shift"] if key.len() == 1 => key.to_uppercase(),
        ["key", key, _] if key.len() == 1 => key.into(),
        _ => String::new(),
    }))
}

/// Handles the keys that move the view, and ignores other events. The window handles the mouse wheel itself.
fn do_event(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let event = arguments.text(0)?;
    let ["key", key, "none"] = event.split(' ').collect::<Vec<_>>()[..] else { return Ok(Value::Nothing) };
    let present = magnification(session);
    match key {
        "[" => _ = zoom_to(session, present - 1.0),
        "]" => _ = zoom_to(session, present + 1.0),
        "f" => _ = session.world()?.bounds().map(|bounds| fit(session.layer(), bounds))?,
        "left" => session.layer().view_mut().pan([60.0, 0.0]),
        "right" => session.layer().view_mut().pan([-60.0, 0.0]),
        "up" => session.layer().view_mut().pan([0.0, 60.0]),
        "down" => session.layer().view_mut().pan([0.0, -60.0]),
        _ => return Ok(Value::Nothing),
    }
    Ok(update(session, None))
}

fn sleep(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let start = Instant::now();
    let length = Duration::from_millis(arguments.integer(0)?.max(0).unsigned_abs());
    while let Some(rest) = length.checked_sub(start.elapsed()) {
        session.check_stop()?;
        session.update_if_due()?;
        std::thread::sleep(rest.min(Duration::from_millis(10)));
    }
    Ok(Value::Nothing)
}
