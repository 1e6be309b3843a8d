//! Layers.

use crate::Pattern;
use crate::editor::script::call::Call;
use crate::editor::script::layer::Layer;
use crate::editor::script::session::Session;
use crate::editor::script::value::{Arguments, Result, Value, refusal};
use crate::format::Document;

const MOST_LAYERS: usize = 100;

pub(super) const CALLS: &[Call] = &[
    Call("addlayer", |session, _| add(session, false)),
    Call("duplicate", |session, _| add(session, true)),
    Call("dellayer", delete),
    Call("movelayer", move_layer),
    Call("setlayer", |session, given| index(session, given, 0).map(|index| session.current = index).map(Value::from)),
    Call("getlayer", |session, _| Ok(session.current.into())),
    Call("numlayers", |session, _| Ok(session.layers.len().into())),
    Call("maxlayers", |session, _| Ok(MOST_LAYERS.max(session.layers.len()).into())),
    Call("setname", set_name),
    Call("getname", |session, given| Ok(session.layers[index(session, given, 0)?].name.clone().into())),
];

/// By default, of the current layer.
fn index(session: &Session, arguments: &Arguments, place: usize) -> Result<usize> {
    let index = arguments.integer_or(place, session.current as i64)?;
    let known = usize::try_from(index).ok().filter(|&index| index < session.layers.len());
    known.ok_or_else(|| refusal(format!("there is no layer {index}")))
}

fn add(session: &mut Session, is_copy: bool) -> Result<Value> {
    if session.layers.len() >= MOST_LAYERS {
        return Err(refusal(format!("there can be only {MOST_LAYERS} layers")));
    }
    session.catch_up();
    let document =
        if is_copy { session.document()? } else { Document::new(Pattern::default(), session.world()?.rule.clone()) };
    let before = &session.layers[session.current];
    let mut layer =
        Layer::new(session.next_key, if is_copy { &before.name } else { "untitled" }.into(), before.view.clone());
    layer.replace(document, &session.options);
    (layer.algorithm, layer.base, layer.is_view_set, layer.is_renamed) = (before.algorithm, before.base, true, is_copy);
    if is_copy {
        (layer.selection, layer.exponent) = (before.selection.clone(), before.exponent);
    }
    (session.next_key, session.current) = (session.next_key + 1, session.current + 1);
    session.layers.insert(session.current, layer);
    Ok(session.current.into())
}

fn delete(session: &mut Session, _: &Arguments) -> Result<Value> {
    if session.layers.len() == 1 {
        return Err(refusal("there is only one layer"));
    }
    session.layers.remove(session.current);
    session.current = session.current.saturating_sub(1);
    Ok(Value::Nothing)
}

fn move_layer(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let (from, to) = (index(session, arguments, 0)?, index(session, arguments, 1)?);
    let layer = session.layers.remove(from);
    session.layers.insert(to, layer);
    session.current = to;
    Ok(Value::Nothing)
}

fn set_name(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let index = index(session, arguments, 1)?;
    let layer = &mut session.layers[index];
    (layer.name, layer.is_renamed) = (arguments.text(0)?, true);
    Ok(Value::Nothing)
}
