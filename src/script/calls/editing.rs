//! The calls for cells, cell lists, the selection and the clipboard.

use crate::editing::selection_edit::{Fill, SelectionEdit};
use crate::editing::symmetry::Symmetry;
use crate::format::{self, Document, ReadOptions};
use crate::script::call::Call;
use crate::script::cell_list::{self, CellList};
use crate::script::memory;
use crate::script::session::{ClipboardContent, Session};
use crate::script::value::{Arguments, Result, Value, check_position, rect_value, script_error};
use crate::simulation::{Edit, Limits};
use crate::{PasteMode, Pattern, Point, Rect, Simulation, Soup, Turn};

pub(super) const CALLS: &[Call] = &[
    Call("new", new),
    Call("setcell", |session, args| {
        session.world()?.set(args.integer(0)?, args.integer(1)?, args.integer(2)?).map(Value::from)
    }),
    Call("getcell", |session, args| {
        Ok(Value::Integer(session.world()?.get(args.integer(0)?, args.integer(1)?)?.into()))
    }),
    Call("getcells", |session, args| Ok(cells_in(session, args.rect(0)?)?.into_value())),
    Call("putcells", put_cells),
    Call("parse", |session, args| {
        Ok(CellList::parse(&args.text(0)?, &session.options)?.transformed(args)?.into_value())
    }),
    Call("transform", |session, args| Ok(cell_list_at(session, args, 0)?.transformed(args)?.into_value())),
    Call("join", join),
    Call("evolve", evolve),
    Call("hash", hash),
    Call("getrect", |session, _| rect_value(session.world()?.bounds()?.as_ref())),
    Call("getselrect", |session, _| rect_value(session.layer().selection.as_ref())),
    Call("select", select),
    Call("shrink", shrink),
    Call("clear", |session, args| edit_either(session, args, [SelectionEdit::Clear, SelectionEdit::ClearOutside], 1)),
    Call("flip", |session, args| edit_either(session, args, [Turn::FlipX, Turn::FlipY].map(SelectionEdit::Turn), 1)),
    Call("advance", |session, args| {
        edit_either(session, args, [SelectionEdit::Advance, SelectionEdit::AdvanceOutside], args.integer(1)?)
    }),
    Call("rotate", rotate),
    Call("randfill", fill),
    Call("copy", copy),
    Call("cut", cut),
    Call("paste", paste),
    Call("getclip", get_clip),
    Call("getclipstr", |session, _| Ok(clipboard(session).into())),
    Call("setclipstr", |session, args| {
        Ok(set_clipboard(session, ClipboardContent { text: args.text(0)?, cells: None }))
    }),
];

pub(super) fn selection(session: &mut Session) -> Result<Rect> {
    session.layer().selection.clone().ok_or_else(|| script_error("there is no selection"))
}

pub(super) fn cell_list_at(session: &Session, arguments: &Arguments, index: usize) -> Result<CellList> {
    CellList::of_numbers(arguments.integers(index)?, &session.options)
}

fn new(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let title = arguments.text_or(0, "")?;
    let rule = session.world()?.rule.clone();
    let layer = &mut session.layers[session.current];
    layer.replace(Document::new(Pattern::default(), rule), &session.options);
    layer.view_mut().fit(&Rect::sized(Point::default(), 1, 1), 8.0);
    if !title.is_empty() {
        layer.name = title;
        layer.is_renamed = true;
    }
    Ok(Value::Nothing)
}

fn cells_in(session: &mut Session, rect: Option<Rect>) -> Result<CellList> {
    let world = session.world()?;
    let cells = rect.map(|rect| world.cells_in(&rect)).transpose()?.unwrap_or_default();
    let has_states = world.rule.states() > 2;
    CellList::of_pattern(&cells, has_states, &session.options)
}

fn put_cells(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let list = cell_list_at(session, arguments, 0)?.transformed(arguments)?;
    let world = session.world()?;
    let mode = arguments.text_or(7, "or")?.to_lowercase();
    let highest = (world.rule.states() - 1) as u8;
    if !["or", "copy", "not", "and", "xor"].contains(&&mode[..]) {
        return Err(script_error(r#"the mode must be "and", "copy", "not", "or" or "xor""#));
    }
    // Every cell is checked first, so that an invalid list changes nothing.
    world.check_cells(&list.cells)?;
    for (x, y, state) in list.cells {
        let new = match &mode[..] {
            "or" if state == 0 => continue,
            "or" | "copy" => state,
            "not" if list.has_states => highest - state,
            "not" => 0,
            "and" if world.get(x, y)? == state => continue,
            "and" => 0,
            _ => match world.get(x, y)? ^ state {
                mixed if mixed > highest => continue,
                mixed => mixed,
            },
        };
        world.set(x, y, new.into())?;
    }
    Ok(Value::Nothing)
}

fn join(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let mut list = cell_list_at(session, arguments, 0)?;
    let second = cell_list_at(session, arguments, 1)?;
    list.has_states |= second.has_states;
    memory::reserve_cells(&session.options, (list.cells.len() + second.cells.len()) as u64, list.has_states)?;
    list.cells.extend(second.cells);
    Ok(list.into_value())
}

fn evolve(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let list = cell_list_at(session, arguments, 0)?;
    let world = session.world()?;
    world.check_cells(&list.cells)?;
    let rule = world.rule.clone();
    let document = Document::new(list.pattern(&session.options)?, rule);
    let mut world = Simulation::new(&document, &session.options)?;
    world.run(&arguments.integer_in_range(1, 0, i64::MAX)?.into(), Limits::part_of(&session.progress))?;
    Ok(CellList::of_pattern(&world.into_pattern()?, document.rule.states() > 2, &session.options)?.into_value())
}

/// Computes the same number as Golly, because scripts store hashes and sort by them.
fn hash(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    const START: i32 = 31_415_962;
    const FACTOR: i32 = 1_000_003;
    let mut hash = START;
    if let Some(rect) = arguments.rect(0)? {
        let world = session.world()?;
        let cells = world.cells_in(&rect)?;
        cell_list::listable_population(&cells)?;
        let count = if world.rule.states() > 2 { 3 } else { 2 };
        cell_list::for_each_cell(&cells, &rect.min, |(x, y, state)| {
            for &number in &[y, x, state.into()][..count] {
                hash = hash.wrapping_mul(FACTOR) ^ number as i32;
            }
        });
    }
    Ok(Value::Integer(hash.into()))
}

fn select(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let rect = arguments.rect(0)?;
    let grid = session.world()?.rule.topology();
    if rect.as_ref().is_some_and(|rect| grid.clip(rect).as_ref() != Some(rect)) {
        return Err(script_error("the rectangle reaches outside the grid"));
    }
    session.layer().selection = rect;
    Ok(Value::Nothing)
}

fn shrink(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let rect = selection(session)?;
    let bounds = session.world()?.cells_in(&rect)?.bounds();
    let removes_empty_selection = arguments.flag_or(0, false);
    session.layer().selection = if bounds.is_none() && !removes_empty_selection { Some(rect) } else { bounds };
    Ok(Value::Nothing)
}

/// Applies the first of `edits` to the selection if the first argument is 0, and otherwise the second.
fn edit_either(session: &mut Session, arguments: &Arguments, edits: [SelectionEdit; 2], times: i64) -> Result<Value> {
    let rect = selection(session)?;
    let edit = &edits[usize::from(arguments.integer(0)? != 0)];
    for _ in 0..times {
        session.check_stop()?;
        session.world()?.edit_selection(&rect, edit)?;
    }
    Ok(Value::Nothing)
}

/// Rotates the selection about its middle cell, rounded up and to the left. It overwrites the cells that it lands on.
fn rotate(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let rect = selection(session)?;
    let turn = if arguments.integer(0)? == 0 { Turn::Clockwise } else { Turn::Anticlockwise };
    let [half_width, half_height] = [rect.width(), rect.height()].map(|side| (side - 1) / 2);
    let corner = &rect.min + &Point::new(&half_width - &half_height, &half_height - &half_width);
    let turned = Rect::sized(corner, rect.height(), rect.width());
    let world = session.world()?;
    if world.rule.topology().clip(&turned).as_ref() != Some(&turned) {
        return Err(script_error("the selection would reach outside the grid"));
    }
    let (cells, frame) = world.cells_in(&rect)?.turned_in(&rect, turn);
    let cleared = Pattern::solid(&rect).overlaid(&Pattern::solid(&turned));
    world.edit(&Edit { cleared, cells: cells.translated(&(&turned.min - &frame.min)), cancels: false })?;
    session.layer().selection = Some(turned);
    Ok(Value::Nothing)
}

fn fill(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let rect = selection(session)?;
    let percent = arguments.integer_in_range(0, 1, 100)?;
    let soup = Soup::new(percent as f64 / 100.0, fastrand::u64(..)).with_states(session.world()?.rule.soup_states());
    let fill = Fill { soup, symmetry: Symmetry::NONE, centre: rect.centre() };
    session.world()?.edit_selection(&rect, &SelectionEdit::Fill(fill)).map(Value::from)
}

fn set_clipboard(session: &mut Session, clip: ClipboardContent) -> Value {
    session.frontend.set_clipboard(&clip.text);
    session.clip = Some(clip);
    Value::Nothing
}

fn clipboard(session: &mut Session) -> String {
    session.clip.as_ref().map_or_else(|| session.frontend.clipboard(), |clip| clip.text.clone())
}

/// Returns the cells moved so that the rectangle's corner is at the origin, and the rectangle's size.
fn at_origin(cells: &Pattern, rect: &Rect) -> Result<(Pattern, [i64; 2])> {
    let area = rect.relative_to(&rect.min).ok_or_else(|| script_error("the pattern is too large"))?;
    Ok((cells.translated(&(&Point::default() - &rect.min)), [area.right, area.bottom]))
}

fn copy(session: &mut Session, _: &Arguments) -> Result<Value> {
    let rect = selection(session)?;
    let world = session.world()?;
    let cells = world.cells_in(&rect)?;
    let (at_origin, size) = at_origin(&cells, &rect)?;
    let rule = world.rule.on_the_plane();
    let by = world.rule.move_to_blocks_of(&rule);
    let text = format::framed_rle(&cells.translated(&by), &rect.translated(&by), &rule)?;
    Ok(set_clipboard(session, ClipboardContent { text, cells: Some((at_origin, size)) }))
}

fn cut(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    copy(session, arguments)?;
    let rect = selection(session)?;
    session.world()?.edit_selection(&rect, &SelectionEdit::Clear).map(Value::from)
}

fn clip_cells(session: &mut Session) -> Result<(Pattern, [i64; 2])> {
    if let Some(cells) = session.clip.as_ref().and_then(|clip| clip.cells.clone()) {
        return Ok(cells);
    }
    let options = ReadOptions {
        assumed_rule: Some(session.world()?.rule.on_the_plane()),
        keep_outside_cells: true,
        ..session.read_options()
    };
    let Document { pattern, frame, .. } = format::read(clipboard(session).as_bytes(), &options)
        .map_err(|error| script_error(format!("cannot read the clipboard: {error}")))?;
    // As in Golly, the empty borders within the header's size count.
    let rect = frame.into_iter().chain(pattern.bounds()).reduce(|frame, bounds| frame.union(&bounds));
    rect.map_or(Ok((Pattern::default(), [0, 0])), |rect| at_origin(&pattern, &rect))
}

fn paste(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let (x, y) = check_position(arguments.integer(0)?, arguments.integer(1)?)?;
    let mode = match &arguments.text(2)?.to_lowercase()[..] {
        "or" => PasteMode::Or,
        "copy" => PasteMode::Copy,
        "xor" => PasteMode::Xor,
        "and" => PasteMode::And,
        _ => return Err(script_error(r#"the mode must be "and", "copy", "or" or "xor""#)),
    };
    let (cells, [width, height]) = clip_cells(session)?;
    let world = session.world()?;
    world.check_cell(x, y)?;
    let highest = (world.rule.states() - 1) as u8;
    let cells = cells.map_states(|state| state.min(highest)).translated(&Point::new(x, y));
    if width > 0 {
        world.edit(&Edit::pasting(cells, &Rect::sized(Point::new(x, y), width, height), mode))?;
    }
    Ok(Value::Nothing)
}

fn get_clip(session: &mut Session, _: &Arguments) -> Result<Value> {
    let (cells, [width, height]) = clip_cells(session)?;
    let has_states = cells.has_states_from(2) || session.world()?.rule.states() > 2;
    let list = CellList::of_pattern(&cells, has_states, &session.options)?;
    Ok(Value::Several(vec![Value::Integer(width), Value::Integer(height), list.into_value()]))
}
