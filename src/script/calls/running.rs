//! The calls for generations, rules and steps.

use crate::rule::{GollyAlgorithm, RuleFile};
use crate::script::call::Call;
use crate::script::layer::{LayerStart, Stepping};
use crate::script::session::Session;
use crate::script::value::{Arguments, Result, Value, number_text, script_error};
use crate::{BigInt, Rule, text};

pub(super) const CALLS: &[Call] = &[
    Call("run", |session, args| run(session, args.integer(0)?.max(0).into())),
    Call("step", step),
    Call("reset", reset),
    Call("setstep", set_step),
    Call("getstep", |session, _| Ok(Value::Integer(session.stepping()?.exponent))),
    Call("setbase", set_base),
    Call("getbase", |session, _| Ok(Value::Integer(session.stepping()?.base))),
    Call("setgen", set_generation),
    Call("getgen", |session, args| Ok(number_text(&session.world()?.generation, &args.text_or(0, "")?))),
    Call("getpop", |session, args| Ok(number_text(session.world()?.population()?, &args.text_or(0, "")?))),
    Call("empty", |session, _| Ok(Value::Flag(session.world()?.is_empty()?))),
    Call("numstates", |session, _| Ok(Value::Integer(session.world()?.rule.states().into()))),
    Call("numalgos", |_, _| Ok(GollyAlgorithm::ALL.len().into())),
    Call("setalgo", set_algorithm),
    Call("getalgo", get_algorithm),
    Call("setrule", set_rule),
    Call("getrule", |session, _| Ok(session.world()?.rule.to_string().into())),
    Call("getgridtype", |session, _| Ok(Value::Text(session.world()?.rule.golly_grid_type().into()))),
    Call("getwidth", |session, _| Ok(Value::Integer(session.world()?.rule.topology().width.into()))),
    Call("getheight", |session, _| Ok(Value::Integer(session.world()?.rule.topology().height.into()))),
];

fn run(session: &mut Session, generations: BigInt) -> Result<Value> {
    let world = session.world()?;
    // As in Golly, an empty world keeps its generation.
    if generations == BigInt::ZERO || world.rule.keeps_empty() && world.is_empty()? {
        return Ok(Value::Nothing);
    }
    if !world.has_run() {
        session.sync_with_frontend();
        let layer = session.layer();
        layer.start =
            Some(LayerStart { stepping: layer.stepping, selection: layer.selection.clone(), view: layer.view.clone() });
    }
    let progress = session.progress.clone();
    session.has_advanced = true;
    session.world()?.run(&generations, &progress).map(Value::from)
}

fn step(session: &mut Session, _: &Arguments) -> Result<Value> {
    let Stepping { base, exponent, .. } = *session.stepping()?;
    if (base as f64).log2() * exponent as f64 > text::MAX_COUNT_BITS as f64 {
        return Err(script_error("a step is at most 2^1000 generations"));
    }
    run(session, BigInt::from(base).pow(exponent.max(0) as u32))
}

fn reset(session: &mut Session, _: &Arguments) -> Result<Value> {
    let progress = session.progress.clone();
    let restores_view = super::settings::option(session, "restoreview")? != 0;
    let world = session.world()?;
    let has_run = world.has_run();
    world.reset(&progress)?;
    let rule = world.rule.clone();
    let layer = session.layer();
    if let Some(LayerStart { stepping, selection, view }) = layer.start.take().filter(|_| has_run) {
        layer.stepping = stepping;
        layer.selection = selection;
        if restores_view {
            *layer.view_mut() = view.resized(layer.view.size);
        }
    }
    layer.stepping.follow(&rule);
    Ok(Value::Nothing)
}

fn set_step(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    session.stepping()?.exponent = arguments.integer(0)?;
    Ok(Value::Nothing)
}

fn set_base(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    session.stepping()?.base = arguments.integer(0)?.clamp(2, 2_000_000_000);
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
    let Some(algorithm) = GollyAlgorithm::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(name)) else {
        let names = GollyAlgorithm::ALL.map(GollyAlgorithm::name);
        return Err(script_error(format!("the algorithms are {}", names.join(", "))));
    };
    let rule = session.world()?.rule.clone();
    if !algorithm.runs(&rule) {
        remember_table(session, &rule);
        let default = algorithm.default_rule().parse::<Rule>().map_err(script_error)?;
        change_rule(session, default.on(rule.topology()).unwrap_or(default))?;
    } else if algorithm == session.stepping()?.algorithm {
        return Ok(Value::Nothing);
    }
    session.layer().stepping = Stepping::of(algorithm);
    Ok(Value::Nothing)
}

fn get_algorithm(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let index = usize::try_from(arguments.integer_or(0, session.stepping()?.algorithm as i64)?).ok();
    let algorithm = index.and_then(|index| GollyAlgorithm::ALL.get(index));
    Ok(Value::Text(algorithm.ok_or_else(|| script_error("there is no such algorithm"))?.name().into()))
}

fn set_rule(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let typed = arguments.text_or(0, "")?;
    let present = session.world()?.rule.clone();
    // Scripts often set the same rule repeatedly, so this avoids compiling it each time.
    if present.file_text().is_none() && present.to_string() == typed {
        return Ok(Value::Nothing);
    }
    remember_table(session, &present);
    let rule =
        if typed.is_empty() { Rule::default() } else { Rule::find(&typed, &session.rules).map_err(script_error)? };
    session.warn(&rule.warnings(&typed))?;
    change_rule(session, rule).map(Value::from)
}

/// Lets the script return to a rule by its name, although its table came with a pattern.
fn remember_table(session: &mut Session, rule: &Rule) {
    if let Some(file) = rule.file_text().and_then(|text| RuleFile::from_text(text, 1).ok()) {
        session.rules.remember(file);
    }
}

fn change_rule(session: &mut Session, rule: Rule) -> Result<()> {
    session.world()?.set_rule(rule.clone())?;
    let layer = session.layer();
    layer.stepping.follow(&rule);
    layer.selection = layer.selection.as_ref().and_then(|rect| rule.topology().clip(rect));
    Ok(())
}
