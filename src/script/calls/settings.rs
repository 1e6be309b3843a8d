//! The calls for options, the cursor and colours. Settings that the window does not have are only stored, so that the
//! script can read them back.

use crate::editing::tools::Tool;
use crate::render::palette::{Palette, mix};
use crate::render::theme::Theme;
use crate::script::call::Call;
use crate::script::session::Session;
use crate::script::value::{Arguments, Result, Value, script_error};
use crate::text;

const CURSORS: [(&str, Tool); 6] = [
    ("Draw", Tool::Pencil),
    ("Pick", Tool::Picker),
    ("Select", Tool::Select),
    ("Move", Tool::Pan),
    ("Zoom In", Tool::Pan),
    ("Zoom Out", Tool::Pan),
];
const OPTIONS_ON: &str = "restoreview savexrle showboldlines showeditbar showicons showlayerbar showpopulation \
    showprogress showscrollbars showstatusbar showtoolbar switchlayers synccursors";
const OPTIONS_OFF: &str = "autofit fullscreen hashing hyperspeed showallstates showbuttons showcellborders showexact \
    showfiles showhashinfo showoverlay showpatterns showscripts showtimeline smartscale stacklayers swapcolors \
    syncviews tilelayers";
const OTHER_OPTIONS: [(&str, i64); 4] = [("boldspacing", 10), ("maxdelay", 2000), ("mindelay", 250), ("opacity", 80)];
const SYSTEM_NAME: &str = if cfg!(windows) {
    "Windows"
} else if cfg!(target_os = "macos") {
    "Mac"
} else {
    "Linux"
};

pub(super) const CALLS: &[Call] = &[
    Call("getoption", |session, args| option(session, &args.text(0)?).map(Value::Integer)),
    Call("setoption", set_option),
    Call("getcursor", |session, _| Ok(cursor(session))),
    Call("setcursor", set_cursor),
    Call("getcolor", |session, args| Ok(colour(session, &args.text(0)?))),
    Call("setcolor", set_colour),
    Call("getcolors", get_state_colours),
    Call("setcolors", set_state_colours),
    Call("settitle", |_, args| args.text(0).map(|_| Value::Nothing)),
    Call("os", |_, _| Ok(Value::Text(SYSTEM_NAME.into()))),
    Call("millisecs", |session, _| Ok(Value::Float(session.start.elapsed().as_secs_f64() * 1000.0))),
];

pub(super) fn option(session: &mut Session, name: &str) -> Result<i64> {
    session.sync_with_frontend();
    let lists = |names: &str| names.split_whitespace().any(|known| known == name);
    match (name, session.stored_settings.get(&format!("option {name}"))) {
        ("drawingstate", _) => Ok(session.controls.drawn_state.into()),
        ("showgrid", _) => Ok(session.controls.grid_lines.into()),
        (_, Some(Value::Integer(value))) => Ok(*value),
        _ if lists(OPTIONS_ON) || lists(OPTIONS_OFF) => Ok(lists(OPTIONS_ON).into()),
        _ => {
            let other = OTHER_OPTIONS.iter().find(|(known, _)| *known == name);
            other
                .map(|(_, value)| *value)
                .ok_or_else(|| script_error(format!("there is no option {}", text::quoted(name))))
        }
    }
}

fn set_option(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let name = arguments.text(0)?;
    let value = arguments.integer(1)?;
    let old = option(session, &name)?;
    match &name[..] {
        "drawingstate" => {
            session.controls.drawn_state = value.clamp(0, (session.world()?.rule.states() - 1).into()) as u8
        }
        "showgrid" => session.controls.grid_lines = value != 0,
        _ => {
            session.stored_settings.insert(format!("option {name}"), Value::Integer(value));
        }
    }
    session.are_controls_set = true;
    Ok(Value::Integer(old))
}

fn cursor(session: &mut Session) -> Value {
    session.sync_with_frontend();
    CURSORS.iter().find(|(_, tool)| *tool == session.controls.tool).map_or("Draw", |(name, _)| name).to_string().into()
}

fn set_cursor(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let old = cursor(session);
    let name = arguments.text(0)?;
    let (_, tool) =
        CURSORS.iter().find(|(known, _)| *known == name).ok_or_else(|| script_error("there is no such cursor"))?;
    session.controls.tool = *tool;
    session.are_controls_set = true;
    Ok(old)
}

fn colour(session: &Session, name: &str) -> Value {
    session
        .stored_settings
        .get(&format!("colour {name}"))
        .cloned()
        .unwrap_or(Value::Several(vec![Value::Integer(128); 3]))
}

fn set_colour(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let name = arguments.text(0)?;
    let new = (1..4).map(|index| arguments.integer_in_range(index, 0, 255).map(Value::Integer));
    let old = colour(session, &name);
    session.stored_settings.insert(format!("colour {name}"), Value::Several(new.collect::<Result<_>>()?));
    Ok(old)
}

/// Returns the state, red, green and blue for each state, and the key under which a script's own colours are stored.
fn state_colours(session: &mut Session) -> Result<(Vec<i64>, String)> {
    let rule = session.world()?.rule.clone();
    let key = format!("colours {} {rule}", session.layer().key);
    if let Some(Value::Integers(set)) = session.stored_settings.get(&key) {
        return Ok((set.clone(), key));
    }
    let palette = Palette::new(Theme::default(), rule.look());
    let of_state = |state: u16| {
        let [red, green, blue] = if state == 0 { palette.background() } else { palette.states[usize::from(state)] };
        [state.into(), red.into(), green.into(), blue.into()]
    };
    Ok(((0..rule.states()).flat_map(of_state).collect(), key))
}

fn get_state_colours(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let (all, _) = state_colours(session)?;
    let state = arguments.integer_or(0, -1)?;
    let wanted: Vec<i64> = all.chunks(4).filter(|entry| state == -1 || entry[0] == state).flatten().copied().collect();
    if wanted.is_empty() {
        Err(script_error(format!("the rule has no state {state}")))
    } else {
        Ok(Value::Integers(wanted))
    }
}

fn set_state_colours(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let (mut all, key) = state_colours(session)?;
    let given = arguments.integers(0)?;
    // Six numbers are the two ends of a gradient over the live states.
    let is_gradient = given.len() == 6;
    if !is_gradient && given.len() % 4 != 0 {
        return Err(script_error("the list must have six numbers, or four for each state"));
    }
    let last_state = (all.len() / 4 - 1).max(2) as f32;
    for entry in all.chunks_mut(4) {
        let state = entry[0];
        if !is_gradient {
            // State -1 stands for all of the live states.
            for colour in given.chunks_exact(4).filter(|colour| colour[0] == state || colour[0] == -1 && state > 0) {
                entry[1..].copy_from_slice(&colour[1..]);
            }
        } else if state > 0 {
            let [from, to] = [0, 3].map(|first| [0, 1, 2].map(|channel| given[first + channel] as u8));
            let fraction = (state - 1) as f32 / (last_state - 1.0);
            entry[1..].copy_from_slice(&mix(from, to, fraction).map(i64::from));
        }
    }
    session.stored_settings.insert(key, if given.is_empty() { Value::Nothing } else { Value::Integers(all) });
    Ok(Value::Nothing)
}
