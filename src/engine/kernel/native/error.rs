//! The reasons why a rule may get no machine code.

use crate::rule::circuit::Wire;

#[derive(Debug, thiserror::Error)]
pub(in crate::engine::kernel) enum CompileError {
    #[error("the transposed rule has no circuit that is small enough")]
    NoCircuit,
    #[error("the circuit does not have one output wire for each plane")]
    WrongOutputs,
    #[error("gate {0} reads a wire that is not computed before it")]
    UndefinedInput(Wire),
    #[error("gate {0} reads a plane that the rule does not have")]
    UnknownPlane(Wire),
    #[error("gate {0} reads a cell that is more than one cell away")]
    ReachesTooFar(Wire),
    #[error("the system does not allow generated code: {0}")]
    NoExecutableMemory(#[from] std::io::Error),
}
