//! The calls that Lifeloom adds to Golly's.

use crate::analysis::{self, Search};
use crate::format::Document;
use crate::render::export::{CellSize, Export, ExportError};
use crate::render::theme::Theme;
use crate::script::call::Call;
use crate::script::cell_list::CellList;
use crate::script::session::Session;
use crate::script::value::{Arguments, Interruption, Result, Value, script_error};
use crate::search::{self, Haul, Plan};
use crate::sync::lock;
use crate::{Simulation, format};
use std::sync::Mutex;

pub(super) const CALLS: &[Call] = &[
    Call("identify", identify),
    Call("census", census),
    Call("search", search),
    Call("pattern", pattern),
    Call("rewind", rewind),
    Call("export", export),
];

/// Returns the selected cells, or the whole world if nothing is selected.
fn subject(session: &mut Session) -> Result<Document> {
    let mut document = session.document()?;
    if let Some(rect) = &session.layer().selection {
        document.pattern = document.pattern.cropped(rect);
    }
    Ok(document)
}

fn identify(session: &mut Session, _: &Arguments) -> Result<Value> {
    let search = Search { options: session.options.clone(), progress: session.progress.clone(), ..Search::default() };
    Ok(Value::Data(analysis::identify(&subject(session)?, &search)?.as_json()))
}

fn census(session: &mut Session, _: &Arguments) -> Result<Value> {
    let document = subject(session)?;
    Ok(Value::Data(
        analysis::census(&document, &Search::for_soup(&document, &session.options, &session.progress))?.as_json(),
    ))
}

fn search(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let soups = arguments.integer_in_range(0, 1, i64::MAX)?;
    let form = arguments.text_or(1, "C1")?.parse().map_err(script_error)?;
    let root = Some(arguments.text_or(2, "")?).filter(|root| !root.is_empty());
    let haul =
        Mutex::new(Haul::new(Plan::new(&session.world()?.rule.on_the_plane(), form, root).map_err(script_error)?));
    search::run(&haul, 0..soups.unsigned_abs(), &session.options, &session.progress, || {}).map_err(script_error)?;
    session.check_stop()?;
    Ok(Value::Data(lock(&haul).as_json()))
}

/// Returns the cells of a built-in pattern, or of a text in any format, such as an apgcode or a soup's name.
fn pattern(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let text = arguments.text(0)?;
    let options =
        format::ReadOptions { assumed_rule: Some(session.world()?.rule.on_the_plane()), ..session.read_options() };
    let document = crate::library::find(&text)
        .map_or_else(|| format::read(text.as_bytes(), &options), |entry| Ok(entry.document()))?;
    session.warn(&document.warnings)?;
    Ok(CellList::of_pattern(&document.pattern, document.rule.states() > 2, &session.options)?.into_value())
}

fn rewind(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let progress = session.progress.clone();
    session.world()?.rewind(&arguments.big_integer(0)?, &progress).map(Value::from)
}

fn export(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let cell_size =
        Some(arguments.text_or(2, "")?).filter(|size| !size.is_empty()).map(|size| size.parse::<CellSize>());
    let export = Export {
        path: session.folder.join(arguments.text(0)?),
        theme: Theme::default(),
        cell_size: cell_size.transpose().map_err(script_error)?,
        region: session.layer().selection.clone(),
        frames: arguments.integer_or(1, 60)?.clamp(1, 100_000) as u32,
        every: 1.into(),
        rate: 10,
        lead_in: 0,
        afterglow: Default::default(),
        extras: Default::default(),
        drift: (0, 0),
    };
    match export.write(&mut Simulation::new(&session.document()?, &session.options)?, &session.progress) {
        Ok(size) => Ok(Value::Several([size.0, size.1].map(|side| Value::Integer(side.into())).into())),
        Err(ExportError::Simulation(error)) => Err(Interruption::from(error)),
        Err(error) => Err(script_error(error)),
    }
}
