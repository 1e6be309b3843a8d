//! The calls for layers.

use crate::Pattern;
use crate::format::Document;
use crate::script::call::Call;
use crate::script::layer::{Layer, Stepping};
use crate::script::session::Session;
use crate::script::value::{Arguments, Result, Value, script_error};

const MAX_LAYERS: usize = 100;

pub(super) const CALLS: &[Call] = &[
    Call("addlayer", |session, _| add(session, false)),
    Call("duplicate", |session, _| add(session, true)),
    Call("dellayer", delete),
    Call("movelayer", move_layer),
    Call("setlayer", set_layer),
    Call("getlayer", |session, _| Ok(session.current.into())),
    Call("numlayers", |session, _| Ok(session.layers.len().into())),
    Call("maxlayers", |session, _| Ok(MAX_LAYERS.max(session.layers.len()).into())),
    Call("setname", set_name),
    Call("getname", |session, args| Ok(session.layers[index(session, args, 0)?].name.clone().into())),
];

/// Reads a layer's index from the argument at `position`. The default is the current layer.
fn index(session: &Session, arguments: &Arguments, position: usize) -> Result<usize> {
    let index = arguments.integer_or(position, session.current as i64)?;
    let known = usize::try_from(index).ok().filter(|&index| index < session.layers.len());
    known.ok_or_else(|| script_error(format!("there is no layer {index}")))
}

fn set_layer(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    session.current = index(session, arguments, 0)?;
    Ok(Value::Nothing)
}

fn add(session: &mut Session, is_copy: bool) -> Result<Value> {
    if session.layers.len() >= MAX_LAYERS {
        return Err(script_error(format!("there can be only {MAX_LAYERS} layers")));
    }
    session.sync_with_frontend();
    let document =
        if is_copy { session.document()? } else { Document::new(Pattern::default(), session.world()?.rule.clone()) };
    let before = &session.layers[session.current];
    let mut layer =
        Layer::new(session.next_key, if is_copy { &before.name } else { "untitled" }.into(), before.view.clone());
    layer.replace(document, &session.options);
    layer.stepping = Stepping { exponent: 0, ..before.stepping };
    layer.is_view_set = true;
    layer.is_renamed = is_copy;
    if is_copy {
        layer.selection = before.selection.clone();
        layer.stepping = before.stepping;
    }
    session.next_key += 1;
    session.current += 1;
    session.layers.insert(session.current, layer);
    Ok(session.current.into())
}

fn delete(session: &mut Session, _: &Arguments) -> Result<Value> {
    if session.layers.len() == 1 {
        return Err(script_error("the only layer cannot be deleted"));
    }
    session.layers.remove(session.current);
    session.current = session.current.saturating_sub(1);
    Ok(Value::Nothing)
}

fn move_layer(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let from = index(session, arguments, 0)?;
    let to = index(session, arguments, 1)?;
    let layer = session.layers.remove(from);
    session.layers.insert(to, layer);
    session.current = to;
    Ok(Value::Nothing)
}

fn set_name(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let index = index(session, arguments, 1)?;
    let layer = &mut session.layers[index];
    layer.name = arguments.text(0)?;
    layer.is_renamed = true;
    Ok(Value::Nothing)
}
