//! The calls for cells, cell lists, the selection and the clipboard.

use crate::editing::selection_edit::{Fill, SelectionEdit};
use crate::editing::symmetry::Symmetry;
use crate::format::{self, Document, Format, ReadOptions};
use crate::script::call::Call;
use crate::script::cell_list::CellList;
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
    Call("parse", |_, args| Ok(CellList::parse(&args.text(0)?)?.transformed(args)?.into_value())),
    Call("transform", |_, args| Ok(CellList::of_numbers(args.integers(0)?)?.transformed(args)?.into_value())),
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
    CellList::of_pattern(&cells, world.rule.states() > 2)
}

fn put_cells(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let list = CellList::of_numbers(arguments.integers(0)?)?.transformed(arguments)?;
    let world = session.world()?;
    let mode = arguments.text_or(7, "or")?.to_lowercase();
    let highest = (world.rule.states() - 1) as u8;
    if !["or", "copy", "not", "and", "xor"].contains(&&mode[..]) {
        return Err(script_error(r#"the mode must be "and", "copy", "not", "or" or "xor""#));
    }
    // Every cell is checked first, so that an invalid list changes nothing.
    for &(x, y, state) in &list.cells {
        world.check_cell(x, y)?;
        if state > highest {
            return Err(script_error(format!("the rule has no state {state}")));
        }
    }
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

fn join(_: &mut Session, arguments: &Arguments) -> Result<Value> {
    let first = CellList::of_numbers(arguments.integers(0)?)?;
    let second = CellList::of_numbers(arguments.integers(1)?)?;
    Ok(CellList { has_states: first.has_states || second.has_states, cells: [first.cells, second.cells].concat() }
        .into_value())
}

fn evolve(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let document =
        Document::new(CellList::of_numbers(arguments.integers(0)?)?.pattern(), session.world()?.rule.clone());
    let mut world = Simulation::new(&document, &session.options)?;
    world.run(&arguments.integer_in_range(1, 0, i64::MAX)?.into(), Limits::part_of(&session.progress))?;
    Ok(CellList::of_pattern(&world.pattern()?, document.rule.states() > 2)?.into_value())
}

fn hash(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let list = cells_in(session, arguments.rect(0)?)?;
    let corner = arguments.integers(0)?;
    let numbers = list.cells.iter().flat_map(|&(x, y, state)| [y - corner[1], x - corner[0], state.into()]);
    let mixed = numbers
        .fold(1_u64, |mixed, number| (mixed.rotate_left(23) ^ number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    // Golly's hashes have 32 bits, and scripts may rely on that.
    Ok(Value::Integer(((mixed >> 32) as i32).into()))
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
    let soup = Soup::new(percent as f64 / 100.0, fastrand::u64(..));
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
    let mut rle = Vec::new();
    let cells = world.cells_in(&rect)?;
    format::write(&Document::new(cells.clone(), world.rule.on_the_plane()), Format::Rle, &mut rle)?;
    Ok(set_clipboard(
        session,
        ClipboardContent { text: String::from_utf8_lossy(&rle).into(), cells: Some(at_origin(&cells, &rect)?) },
    ))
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
    let cells = format::read(clipboard(session).as_bytes(), &options)
        .map_err(|error| script_error(format!("cannot read the clipboard: {error}")))?
        .pattern;
    cells.bounds().map_or(Ok((Pattern::default(), [0, 0])), |bounds| at_origin(&cells, &bounds))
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
    let highest = (world.rule.states() - 1) as u8;
    let cells = cells.map_states(|state| state.min(highest)).translated(&Point::new(x, y));
    if width > 0 {
        world.edit(&Edit::pasting(cells, &Rect::sized(Point::new(x, y), width, height), mode))?;
    }
    Ok(Value::Nothing)
}

fn get_clip(session: &mut Session, _: &Arguments) -> Result<Value> {
    let (cells, [width, height]) = clip_cells(session)?;
    let list = CellList::of_pattern(&cells, cells.has_states_from(2) || session.world()?.rule.states() > 2)?;
    Ok(Value::Several(vec![Value::Integer(width), Value::Integer(height), list.into_value()]))
}
