//! The reasons why a rule file, or a table or a tree in it, cannot be used.

use crate::text;

#[derive(Debug, thiserror::Error)]
pub(crate) enum RuleFileError {
    #[error("a rule file's name must end in .rule, .table or .tree")]
    WrongExtension,
    #[error("cannot read {file_name}: {cause}")]
    Unreadable { file_name: String, cause: std::io::Error },
    #[error("{what} is longer than the limit of {}", text::bytes(*.limit))]
    TooLong { what: String, limit: u64 },
    #[error("a rule file begins with @RULE and its name")]
    MissingHeader,
    #[error("{} cannot be the name of a rule file", text::quoted(.0))]
    InvalidName(String),
    #[error("the rule file {name}.rule has no @TABLE or @TREE section")]
    MissingTransition { name: String },
    /// `location` is the line number, after the file's name if there is one.
    #[error("{location}: {cause}")]
    Table { location: String, cause: TableError },
    #[error("{location}: {cause}")]
    Tree { location: String, cause: TreeError },
    #[error("an ant needs from 2 to {limit} turns")]
    AntTurnCount { limit: usize },
}

/// An error with the number of its line in the rule's text.
#[derive(Debug)]
pub(super) struct LineError<Cause> {
    pub number: usize,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum TableError {
    #[error("the table needs its {0} line before any variable or transition")]
    MissingSetting(&'static str),
    #[error("expected n_states, neighborhood or symmetries, not {}", text::quoted(.0))]
    UnknownSetting(String),
    #[error("{0} cannot change within a table")]
    SettingChanged(&'static str),
    #[error("n_states must be a number from 2 to 256")]
    InvalidStateCount,
    #[error("the neighborhood must be vonNeumann, Moore, hexagonal or oneDimensional")]
    UnknownNeighbourhood,
    #[error("the symmetries of {neighbourhood} are {}", .known.join(", "))]
    UnknownSymmetry { neighbourhood: &'static str, known: &'static [&'static str] },
    #[error("the variable {} has no states", text::quoted(.0))]
    EmptyVariable(String),
    #[error("a transition needs {needed} entries, not {found}")]
    TooFewEntries { needed: usize, found: usize },
    #[error("there is no state {state} among {states} states")]
    NoSuchState { state: u64, states: u16 },
    #[error("{} is neither a state nor a variable", text::quoted(.0))]
    UnknownEntry(String),
    #[error("the result {} must be a state, or a variable among the inputs", text::quoted(.0))]
    UnboundResult(String),
    #[error("the table's variables and symmetries expand to more than the limit of {} cases", text::grouped(.limit))]
    TooManyCases { limit: usize },
    #[error(
        "the table is too complex: it must compile in at most {} steps, to a diagram of at most {} entries",
        text::grouped(.max_steps),
        text::grouped(.max_entries)
    )]
    TooComplex { max_steps: usize, max_entries: usize },
    #[error("compiling the table needs more memory than the limit of {}", text::bytes(*.limit))]
    OutOfMemory { limit: u64 },
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum TreeError {
    #[error("the tree needs num_states and num_neighbors before its nodes")]
    MissingSettings,
    #[error("expected num_states from 2 to 256, num_neighbors of 4 or 8, or num_nodes")]
    InvalidSetting,
    #[error("num_states, num_neighbors and num_nodes must come before the tree's nodes")]
    LateSetting,
    #[error("expected a node of whole numbers, not {}", text::quoted(.0))]
    InvalidNode(String),
    #[error("a node needs its level and {needed} entries, not {found}")]
    WrongEntryCount { needed: usize, found: usize },
    #[error("a node's level must be from 1 to {highest}")]
    InvalidLevel { highest: usize },
    #[error("there is no state {state} among {states} states")]
    NoSuchState { state: usize, states: usize },
    #[error("node {node} is not an earlier node of level {level}")]
    NoSuchNode { node: usize, level: usize },
    #[error("the tree has {found} nodes, but num_nodes is {declared}")]
    WrongNodeCount { found: usize, declared: usize },
    #[error("the tree must end with its root, whose level is one more than num_neighbors")]
    MissingRoot,
}
