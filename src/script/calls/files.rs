//! The calls that open and save files, and that find folders.

use crate::format::{self, Document, Format, FormatError};
use crate::rule::GollyAlgorithm;
use crate::script::call::Call;
use crate::script::cell_list::CellList;
use crate::script::session::Session;
use crate::script::value::{Arguments, Interruption, Result, Value, script_error};
use crate::{Point, files, folders, golly, text};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

pub(super) const CALLS: &[Call] = &[
    Call("open", open),
    Call("save", save),
    Call("load", load),
    Call("store", store),
    Call("getdir", |session, args| get_folder(session, &args.text(0)?)),
    Call("appdir", |session, _| get_folder(session, "app")),
    Call("datadir", |session, _| get_folder(session, "data")),
    Call("setdir", set_folder),
    Call("getfiles", list),
    Call("getinfo", comments),
    Call("getpath", |session, _| {
        Ok(session.layer().path.clone().unwrap_or_default().to_string_lossy().into_owned().into())
    }),
];

fn file_error(path: &Path, error: FormatError) -> Interruption {
    match error.into() {
        Interruption::Error(cause) => script_error(format!("{}: {cause}", path.display())),
        other => other,
    }
}

fn read(session: &mut Session, arguments: &Arguments) -> Result<(Document, PathBuf)> {
    let path = session.folder.join(arguments.text(0)?);
    let document = format::open(&path, &session.read_options()).map_err(|error| file_error(&path, error))?;
    session.warn(&document.warnings)?;
    Ok((document, path))
}

fn open(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let (document, path) = read(session, arguments)?;
    let options = session.options.clone();
    let bounds = document.pattern.bounds();
    let is_macrocell = Format::for_path(&path).is_ok_and(|(format, _)| format == Format::Macrocell);
    let layer = session.layer();
    if is_macrocell && layer.stepping.algorithm == GollyAlgorithm::QuickLife {
        // QuickLife cannot read macrocell files, so Golly tries the next algorithm.
        layer.stepping.algorithm = GollyAlgorithm::HashLife;
    }
    layer.replace(document, &options);
    layer.name = text::printable(&path.file_name().unwrap_or_default().to_string_lossy());
    layer.path = Some(path);
    layer.is_renamed = true;
    super::viewing::fit(layer, bounds);
    Ok(Value::Nothing)
}

/// Writes in the format that `extension` names, whatever the file itself is called.
fn write(document: &Document, path: &Path, extension: &str) -> Result<Value> {
    let (format, is_gzipped) = Format::for_path(&Path::new("any").with_extension(extension))
        .map_err(|_| script_error("the format must be rle, rle.gz, mc or mc.gz"))?;
    let write = |file: &mut dyn std::io::Write| format::write_packed_or_plain(document, format, is_gzipped, file);
    files::write_atomically(path, write).map(Value::from).map_err(|error| file_error(path, error))
}

fn save(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    write(&session.document()?, &session.folder.join(arguments.text(0)?), &arguments.text(1)?)
}

fn load(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let (Document { pattern, rule, .. }, _) = read(session, arguments)?;
    let to_origin = &Point::default() - &pattern.bounds().map(|bounds| bounds.min).unwrap_or_default();
    Ok(CellList::of_pattern(&pattern.translated(&to_origin), rule.states() > 2, &session.options)?.into_value())
}

fn store(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let cells = super::editing::cell_list_at(session, arguments, 0)?.pattern(&session.options)?;
    let document = Document::new(cells, session.world()?.rule.clone());
    write(&document, &session.folder.join(arguments.text(1)?), "rle")
}

fn with_separator(folder: &Path) -> Value {
    format!("{}{MAIN_SEPARATOR}", folder.to_string_lossy().trim_end_matches(MAIN_SEPARATOR)).into()
}

fn get_folder(session: &mut Session, name: &str) -> Result<Value> {
    if let Some(set) = session.stored_settings.get(&format!("folder {name}")) {
        return Ok(set.clone());
    }
    let own = match name {
        "app" => {
            let golly_folder =
                golly::folder_for_scripts("Scripts").and_then(|scripts| Some(scripts.parent()?.to_owned()));
            let program_folder = || Some(std::env::current_exe().ok()?.parent()?.to_owned());
            return Ok(with_separator(&golly_folder.or_else(program_folder).unwrap_or_default()));
        }
        "files" | "scripts" | "patterns" => return Ok(with_separator(&session.folder)),
        "data" | "download" => folders::script_data(),
        "rules" => folders::rules(),
        "temp" => None,
        _ => return Err(script_error(format!("there is no folder called {}", text::quoted(name)))),
    };
    if let Some(folder) = own {
        return std::fs::create_dir_all(&folder).map(|()| with_separator(&folder)).map_err(script_error);
    }
    let temporary = session.temporary_folder.take().map_or_else(tempfile::tempdir, Ok).map_err(script_error)?;
    Ok(with_separator(session.temporary_folder.insert(temporary).path()))
}

/// Sets a folder until this script ends.
fn set_folder(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let name = arguments.text(0)?;
    let folder = session.folder.join(arguments.text(1)?);
    if !["rules", "files", "download", "scripts", "patterns"].contains(&&name[..]) || !folder.is_dir() {
        return Err(script_error(r#"the name must be "rules", "files" or "download", and the folder must exist"#));
    }
    if name == "rules" {
        session.rules = session.rules.clone().with_first_folders([folder.clone()]);
    }
    session.stored_settings.insert(format!("folder {name}"), with_separator(&folder));
    Ok(Value::Nothing)
}

/// Lists the files in a folder, followed by its subfolders. Returns nil if there is no such folder.
fn list(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let folder = session.folder.join(arguments.text(0)?);
    if !folder.is_dir() {
        return Ok(Value::Data(serde_json::Value::Null));
    }
    let entries = std::fs::read_dir(folder).map_err(script_error)?.flatten();
    let mut found: Vec<_> =
        entries.map(|entry| (entry.path().is_dir(), entry.file_name().to_string_lossy().into_owned())).collect();
    found.sort();
    let names =
        found.into_iter().map(|(is_folder, name)| if is_folder { format!("{name}{MAIN_SEPARATOR}") } else { name });
    Ok(Value::Data(names.collect()))
}

fn comments(session: &mut Session, _: &Arguments) -> Result<Value> {
    let notes = &session.layer().notes;
    let lines = [("N", notes.name.as_slice()), ("O", notes.author.as_slice()), ("C", &notes.comments)];
    Ok(lines
        .into_iter()
        .flat_map(|(tag, lines)| lines.iter().map(move |line| format!("#{tag} {line}\n")))
        .collect::<String>()
        .into())
}
