//! Rules with files and many states, and texts with several patterns.

use super::*;
use crate::Turn;
use crate::editing::tools::{Tool, Toolbox};

const SPREAD: &str = "@RULE Spread\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,2\n";

#[test]
fn a_pasted_rule_is_installed_only_after_its_question() {
    let folder = tempfile::tempdir().unwrap();
    let rule_folder = Some(folder.path().to_owned());
    let path = folder.path().join("Spread.rule");
    let mut workspace = open(Launch { rule_folder, ..launch(pattern("o!"), "B3/S23:T20,10") });
    workspace.run_commands([Command::PasteText(SPREAD.into())]);
    assert!(matches!(workspace.question(), Some(Question::InstallRule(..))));
    workspace.run_commands([Command::Answer(Answer::Cancel)]);
    assert!(!path.exists());

    workspace.run_commands([Command::PasteText(SPREAD.into()), Command::Answer(Answer::Yes), Command::Step]);
    let (cells, rule, _) = workspace.world();
    assert_eq!((rule.to_string(), cells.population()), ("Spread:T20,10".into(), 5_u8.into()));
    assert_eq!(std::fs::read_to_string(&path).unwrap().trim(), SPREAD.trim());

    workspace.run_commands([Command::PasteText(SPREAD.replace("0,2\n", "0,7\n"))]);
    assert!(workspace.question().is_none() && workspace.notice_texts().contains("line 6"));
}

#[test]
fn the_user_picks_among_several_patterns() {
    let mut workspace = open(launch(Pattern::default(), "B3/S23"));
    let text = "#N One\nx = 1, y = 1\no!\n#N Three\nx = 3, y = 1\n3o!\n";
    workspace.run_commands([Command::Open(Source::Text(text.into()))]);
    assert!(matches!(workspace.question(), Some(Question::Pick { names, .. }) if names.len() == 2));
    workspace.run_commands([Command::Answer(Answer::Pattern(2))]);
    assert_eq!(workspace.world().0.population(), 3_u8.into());
}

#[test]
fn the_picker_takes_the_state_to_draw_with() {
    let mut workspace = open(launch(pattern("x = 3, y = 1\nABC!"), "WireWorld"));
    workspace.perform(Command::SetToolbox(Toolbox { tool: Tool::Picker, ..workspace.toolbox() }));
    workspace.dot(2, 0);
    workspace.settle();
    workspace.dot(0, 0);
    assert_eq!(workspace.world().0, pattern("x = 3, y = 1\nCBC!"));
}

#[test]
fn a_selection_moves_in_even_steps_under_a_margolus_rule() {
    let mut workspace = open(launch(pattern("o!"), "Critters:T20,20"));
    workspace.run_commands([Command::Select(Rect::sized(Point::default(), 1, 1)), Command::Nudge(1, 0)]);
    assert_eq!(workspace.world().0, Pattern::from_cells([(2, 0, 1)]));
    assert!(workspace.notice_texts().contains("even steps"));
    // The last column is an odd number of cells away, so the move ends before it.
    workspace.run_commands([Command::Nudge(50, 0)]);
    assert_eq!(workspace.world().0, Pattern::from_cells([(8, 0, 1)]));
}

/// Returns how far the only live cell moves in two generations.
fn move_of_the_ball(workspace: &mut Workspace) -> Point {
    let before = workspace.world().0.bounds().unwrap().min;
    workspace.run_commands([Command::Step, Command::Step]);
    &workspace.world().0.bounds().unwrap().min - &before
}

#[test]
fn a_billiard_ball_turns_with_its_selection() {
    for (turn, expected) in [(Turn::FlipX, (-2, 2)), (Turn::Clockwise, (-2, 2)), (Turn::Anticlockwise, (2, -2))] {
        let mut workspace = open(launch(Pattern::from_cells([(-1, 0, 1)]), "BBM:T22,20"));
        workspace.run_commands([Command::Select(Rect::sized(Point::new(-2, -1), 3, 2)), Command::Turn(turn)]);
        assert_eq!(move_of_the_ball(&mut workspace), Point::new(expected.0, expected.1), "{turn:?}");
    }
}

#[test]
fn a_pasted_billiard_ball_keeps_its_direction_or_brings_a_notice() {
    // In an odd generation, the cell (0, 0) is at the bottom right of its block, so the ball flies up and to the left.
    for (generation, own_move, keeps_direction) in [(2, Point::new(2, 2), true), (1, Point::new(-2, -2), false)] {
        let mut workspace = open(launch(Pattern::default(), "BBM:T22,20"));
        let ball = format!("#CXRLE Pos=0,0 Gen={generation}\nx = 1, y = 1, rule = BBM\no!");
        workspace.run_commands([Command::PasteText(ball), Command::Place]);
        assert_eq!(workspace.notice_texts().contains("one generation earlier or later"), !keeps_direction);
        assert_eq!(move_of_the_ball(&mut workspace) == own_move, keeps_direction);
    }
}

#[test]
fn running_backwards_pauses_at_the_start_and_ends_with_the_rule() {
    let mut workspace = open(launch(pattern(R_PENTOMINO), "Critters:T20,20"));
    let start = workspace.world();
    workspace.run_commands([Command::BigStep]);
    workspace.tab_mut().modes.runs_backwards = true;
    workspace.tab_mut().modes.speed = Speed::Unlimited;
    workspace.request_frames();
    workspace.perform(Command::RunOrPause);
    workspace.wait_until(|workspace| workspace.notice_texts().contains("back at its start"));
    assert_eq!(workspace.world(), start);
    workspace.run_commands([Command::SetRule(rule("BBM:T20,20"))]);
    assert!(!workspace.tab().modes.runs_backwards);
}
