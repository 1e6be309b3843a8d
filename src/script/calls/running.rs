//! The calls for generations, rules and steps.

use crate::script::call::Call;
use crate::script::session::Session;
use crate::script::value::{Arguments, Result, Value, number_text, script_error};
use crate::{BigInt, Rule, text};

/// The names of Golly's algorithms. Scripts can choose one, but that does not affect the engine or the results.
const ALGORITHMS: [&str; 7] =
    ["QuickLife", "HashLife", "Generations", "Larger than Life", "JvN", "Super", "RuleLoader"];

pub(super) const CALLS: &[Call] = &[
    Call("run", |session, args| run(session, args.integer(0)?.max(0).into())),
    Call("step", step),
    Call("reset", reset),
    Call("setstep", set_step),
    Call("getstep", |session, _| Ok(Value::Integer(session.layer().exponent))),
    Call("setbase", set_base),
    Call("getbase", |session, _| Ok(Value::Integer(session.layer().base))),
    Call("setgen", set_generation),
    Call("getgen", |session, args| Ok(number_text(&session.world()?.generation, &args.text_or(0, "")?))),
    Call("getpop", |session, args| Ok(number_text(session.world()?.population()?, &args.text_or(0, "")?))),
    Call("empty", |session, _| Ok(Value::Flag(session.world()?.population()? == 0_u8.into()))),
    Call("numstates", |session, _| Ok(Value::Integer(session.world()?.rule.states().into()))),
    Call("numalgos", |_, _| Ok(ALGORITHMS.len().into())),
    Call("setalgo", set_algorithm),
    Call("getalgo", get_algorithm),
    Call("setrule", set_rule),
    Call("getrule", |session, _| Ok(session.world()?.rule.to_string().into())),
    Call("getwidth", |session, _| Ok(Value::Integer(session.world()?.rule.topology().width.into()))),
    Call("getheight", |session, _| Ok(Value::Integer(session.world()?.rule.topology().height.into()))),
];

fn run(session: &mut Session, generations: BigInt) -> Result<Value> {
    let progress = session.progress.clone();
    session.has_advanced = true;
    session.world()?.run(&generations, &progress).map(Value::from)
}

fn step(session: &mut Session, _: &Arguments) -> Result<Value> {
    let layer = session.layer();
    if (layer.base as f64).log2() * layer.exponent as f64 > text::MAX_COUNT_BITS as f64 {
        return Err(script_error("a step is at most 2^1000 generations"));
    }
    let generations = BigInt::from(layer.base).pow(layer.exponent.max(0) as u32);
    run(session, generations)
}

fn reset(session: &mut Session, _: &Arguments) -> Result<Value> {
    let progress = session.progress.clone();
    session.world()?.reset(&progress).map(Value::from)
}

fn set_step(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    session.layer().exponent = arguments.integer(0)?;
    Ok(Value::Nothing)
}

fn set_base(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    session.layer().base = arguments.integer(0)?.clamp(2, 2_000_000_000);
    Ok(Value::Nothing)
}

fn set_generation(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let world = session.world()?;
    let is_relative = arguments.text(0)?.trim().starts_with(['+', '-']);
    let generation = arguments.big_integer(0)? + if is_relative { world.generation.clone() } else { BigInt::ZERO };
    world.set_generation(generation.max(BigInt::ZERO)).map(Value::from)
}

fn set_algorithm(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let name = arguments.text(0)?;
    let name = if matches!(&name[..], "RuleTable" | "RuleTree") { "RuleLoader" } else { &name };
    let index = ALGORITHMS.iter().position(|known| known.eq_ignore_ascii_case(name));
    let layer = session.layer();
    let index = index.ok_or_else(|| script_error(format!("the algorithms are {}", ALGORITHMS.join(", "))))?;
    if std::mem::replace(&mut layer.algorithm, index) != index {
        // As in Golly, each algorithm has its own default base.
        layer.base = if matches!(ALGORITHMS[index], "QuickLife" | "Larger than Life") { 10 } else { 8 };
        layer.exponent = 0;
    }
    Ok(Value::Nothing)
}

fn get_algorithm(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let index = usize::try_from(arguments.integer_or(0, session.layer().algorithm as i64)?).ok();
    let name =
        index.and_then(|index| ALGORITHMS.get(index)).ok_or_else(|| script_error("there is no such algorithm"))?;
    Ok(name.to_string().into())
}

fn set_rule(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let typed = arguments.text_or(0, "")?;
    let present = &session.world()?.rule;
    // Scripts often set the same rule repeatedly, so this avoids compiling it each time.
    if present.file_text().is_none() && present.to_string() == typed {
        return Ok(Value::Nothing);
    }
    let rule =
        if typed.is_empty() { Rule::default() } else { Rule::find(&typed, &session.rules).map_err(script_error)? };
    let grid = rule.topology();
    session.world()?.set_rule(rule)?;
    let selection = &mut session.layer().selection;
    *selection = selection.as_ref().and_then(|rect| grid.clip(rect));
    Ok(Value::Nothing)
}
