//! The typed plan: a few relational operators, which is all that a back end knows of a workflow.
//!
//! Operators lie in one list, each after its inputs, so every pass over them is a loop.

pub mod build;
mod expr;
pub mod files;
pub mod format;
pub mod hazards;
pub mod lines;
mod location;
mod origin;
pub mod parsing;
mod printing;
pub mod pruning;
pub mod rewriter;
mod schema;
mod storage;
pub mod usage;
pub mod whole_rows;
mod window;

use std::sync::Arc;

use drover_protocol::{Invocation, Program};
use ecow::EcoString;

pub use expr::{BagQuery, Expr, Kind};
pub use format::{Compression, Custom, FileKind, Format, PigFields};
pub use location::{Location, NULL_PARTITION};
pub use origin::Origin;
pub use schema::Schema;
pub use storage::{Mode, Source, Statement, Storage, TableName, Target};
pub use window::{Frame, Over, Sorting, Window};

pub use crate::check::{Relation, Rest};
use crate::{Column, Type};

/// An index into [`Plan::operators`].
pub type OperatorId = usize;
/// An index into [`Plan::nodes`], and into the document's nodes.
pub type NodeId = usize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Engine {
    #[default]
    Hive,
    Pig,
}

impl Engine {
    /// Whether such a value must get a type before it enters a bag or a file. Pig carries one of unknown type as it is.
    pub(crate) fn needs_type(self, data_type: &Type) -> bool {
        *data_type == Type::Void || *data_type == Type::Unknown && self == Self::Hive
    }

    pub const ALL: [Self; 2] = [Self::Hive, Self::Pig];

    /// The engine that a workflow calls `word`, in any letter case.
    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|engine| engine.word().eq_ignore_ascii_case(word))
    }

    pub fn word(self) -> &'static str {
        ["hive", "pig"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum HiveVersion {
    V2_3,
    V3_1,
    #[default]
    V4_0,
}

impl HiveVersion {
    pub const ALL: [Self; 3] = [Self::V4_0, Self::V3_1, Self::V2_3];

    pub fn name(self) -> &'static str {
        ["2.3", "3.1", "4.0"][self as usize]
    }

    /// Takes a longer number such as `3.1.3` too, and `4`.
    pub fn named(number: &str) -> Option<Self> {
        let is_it = |it: &Self| [number, ".0."].concat().starts_with(&[it.name(), "."].concat());
        Self::ALL.into_iter().find(is_it)
    }
}

#[derive(Clone, Default)]
pub struct Plan {
    pub engine: Engine,
    /// Whether it takes more than one engine, or has MapReduce programs. It must then be cut into parts.
    pub is_mixed: bool,
    /// The Stores that change what an earlier Read reads.
    pub rewriters: Vec<NodeId>,
    /// Which part it is, from 1, or 0 for a whole workflow.
    pub part: usize,
    pub hive_version: HiveVersion,
    pub has_bag_queries: bool,
    pub name: EcoString,
    pub note: EcoString,
    pub nodes: Vec<NodeInfo>,
    /// Each node after those that it needs. Reads come as early, and Stores as late, as they can.
    pub order: Vec<NodeId>,
    pub operators: Vec<Operator>,
    pub session: Session,
    /// That of the other engine.
    pub other_session: Session,
    pub unbound: Vec<EcoString>,
    pub origin: Arc<Origin>,
}

#[derive(Clone, Default)]
pub struct NodeInfo {
    pub name: EcoString,
    pub note: EcoString,
    /// Its inputs, and the nodes that it runs after.
    pub needs: Vec<NodeId>,
    /// No error in it or before it. The operators of other nodes may not make sense.
    pub is_sound: bool,
    /// `None` for a MapReduce program, and for a Set that holds for all engines.
    pub engine: Option<Engine>,
    /// Its own work lies in another part. This one only takes its rows, or repeats its settings.
    pub is_guest: bool,
    /// Nothing in the job can make its source or target right, so that may be checked before all else.
    pub is_checked_early: bool,
    /// As its component lowered it. A rewrite or a cut renumbers the operators.
    pub rows: Relation,
    /// What a Store writes with, if that is a plain statement. Its Output has no target.
    pub statement: Option<Statement>,
    /// For a join of two tables that declare no columns, the names that may be of either.
    pub unqualified: Vec<EcoString>,
    /// Its named outputs.
    pub ports: Vec<(EcoString, Relation)>,
}

impl NodeInfo {
    pub fn port(&self, name: &str) -> Option<&Relation> {
        self.ports.iter().find(|(own, _)| own == name).map(|(_, rows)| rows)
    }
}

/// What holds for the whole run, each with the node that asked for it.
#[derive(Clone, Default)]
pub struct Session {
    pub time_zone: Option<EcoString>,
    pub settings: Vec<(NodeId, EcoString, EcoString)>,
    pub resources: Vec<(NodeId, EcoString)>,
    pub functions: Vec<(NodeId, UserFunction)>,
}

#[derive(Clone)]
pub struct UserFunction {
    pub name: EcoString,
    pub class: EcoString,
    /// What Pig gives its constructor.
    pub options: Vec<EcoString>,
    /// The file that defines `class` for Pig, and its language, if that is not Java.
    pub script: Option<(EcoString, &'static str)>,
    /// Unless they are declared, it takes any.
    pub arguments: Option<Vec<Type>>,
    pub returns: Type,
}

impl Session {
    pub fn nodes_mut(&mut self) -> impl Iterator<Item = &mut NodeId> {
        let settings = self.settings.iter_mut().map(|(node, ..)| node);
        let resources = self.resources.iter_mut().map(|(node, _)| node);
        settings.chain(resources).chain(self.functions.iter_mut().map(|(node, _)| node))
    }

    pub fn setting(&self, key: &str) -> Option<&str> {
        self.settings.iter().find(|(_, name, _)| name == key).map(|(_, _, value)| value.as_str())
    }

    /// Whether Hive is told to make the check `hive.strict.checks.NAME`.
    pub fn is_strict_about(&self, check: &str) -> bool {
        match self.setting("hive.mapred.mode") {
            Some(mode) => mode.eq_ignore_ascii_case("strict"),
            None => self.settings.iter().any(|(_, name, value)| {
                name.strip_prefix("hive.strict.checks.") == Some(check) && value.eq_ignore_ascii_case("true")
            }),
        }
    }
}

#[derive(Clone)]
pub struct Operator {
    pub node: NodeId,
    pub op: Op,
    pub inputs: Inputs,
    pub schema: Schema,
}

pub type Inputs = smallvec::SmallVec<[OperatorId; 2]>;

#[derive(Clone)]
pub enum Op {
    Scan(Box<Source>),
    /// One row, with no columns.
    OneRow,
    Filter(Expr),
    Project(Vec<Expr>),
    /// A projection of columns and of calls with OVER, which all have the same partitions and order.
    Window(Vec<Expr>),
    /// Gives the keys, then the aggregates. Without keys it gives one row.
    Aggregate {
        keys: Vec<Expr>,
        aggregates: Vec<Expr>,
        /// Grouping sets, as positions among the keys. With none, the rows are grouped once, by all keys.
        sets: Vec<Vec<usize>>,
    },
    Distinct,
    /// `on` sees the left columns, then the right ones, and so does what follows any join but a semi join.
    Join {
        kind: JoinKind,
        on: Option<Expr>,
        aliases: [EcoString; 2],
        strategy: Option<Strategy>,
    },
    /// Gives the keys, then for each input a bag of its rows. A bag's fields are its input's first columns.
    Group(Box<Grouping>),
    /// Gives the input's columns, then the item's position from 0 if asked, then the item: a column for each field of
    /// a struct, a key and a value for a map, and one column for anything else. An `expr` of unknown type is the call
    /// of a function that gives rows.
    Explode {
        expr: Expr,
        outer: bool,
        position: bool,
    },
    /// By position. The inputs have the same types.
    Union,
    Arrange(Arrangement),
    /// Writes the first of its input's columns, as many as its own schema has. Without a target it is a loose end.
    Output {
        target: Option<Box<Target>>,
        arrangement: Arrangement,
    },
    /// Computes its input, which may stop the run, and has one column of text.
    Check {
        /// Whether each of those texts is a warning. If not, there are no rows.
        has_warnings: bool,
    },
    /// Statements of the user's, each with the comment before it. It has no input and no rows.
    Script(Vec<(EcoString, EcoString)>),
    /// A program of the user's. It has no input and no rows: the Outputs before it in its node write what it reads, and
    /// the Scan after it reads what it writes.
    MapReduce(Box<MapReduce>),
}

#[derive(Clone)]
pub struct MapReduce {
    /// `None` while a path is missing or holds an unbound parameter.
    pub program: Option<Program>,
    pub invocation: Invocation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    Semi,
    Cross,
}

/// How Pig is asked to join.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    Replicated,
    Skewed,
    Merge,
}

#[derive(Clone)]
pub struct Grouping {
    /// For each input, over its own columns. The lists have the same types.
    pub keys: Vec<Vec<Expr>>,
    /// For each input, whether a key needs a row of it.
    pub inner: Vec<bool>,
    /// The name of a Java class.
    pub partitioner: Option<EcoString>,
    pub parallel: Option<u32>,
}

/// A sort, then a limit. Either may be absent.
#[derive(Clone, Debug, Default)]
pub struct Arrangement {
    pub order: Option<Order>,
    pub limit: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Order {
    /// The node that asked for it.
    pub node: NodeId,
    /// One order for all rows, not one within each reducer.
    pub is_total: bool,
    pub distribute_by: Arc<[usize]>,
    pub keys: Arc<[SortKey]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SortKey {
    pub column: usize,
    pub descending: bool,
    pub nulls_first: bool,
}

impl Order {
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.distribute_by.iter().copied().chain(self.keys.iter().map(|key| key.column))
    }

    /// The same order where the columns have moved.
    pub fn moved(&self, mut to: impl FnMut(usize) -> usize) -> Self {
        let distribute_by = self.distribute_by.iter().map(|&column| to(column)).collect();
        let keys = self.keys.iter().map(|key| SortKey { column: to(key.column), ..*key }).collect();
        Self { distribute_by, keys, ..*self }
    }
}

impl Op {
    pub fn arrangement(&self) -> Option<&Arrangement> {
        match self {
            Self::Arrange(arrangement) | Self::Output { arrangement, .. } => Some(arrangement),
            _ => None,
        }
    }

    pub fn storage(&self) -> Option<&Storage> {
        if let Self::Scan(source) = self { Some(&source.storage) } else { self.target().map(|it| &it.storage) }
    }

    pub fn target(&self) -> Option<&Target> {
        if let Self::Output { target, .. } = self { target.as_deref() } else { None }
    }

    /// The expression of an output column, for the operators that compute theirs.
    pub fn computed(&self, column: usize) -> Option<&Expr> {
        match self {
            Self::Project(exprs) | Self::Window(exprs) => Some(&exprs[column]),
            Self::Aggregate { keys, aggregates, .. } => {
                keys.get(column).or_else(|| aggregates.get(column - keys.len()))
            }
            _ => None,
        }
    }
}

impl Plan {
    /// Makes `engine` and its session the plan's own.
    pub fn switch_to(&mut self, engine: Engine) {
        if std::mem::replace(&mut self.engine, engine) != engine {
            std::mem::swap(&mut self.session, &mut self.other_session);
        }
    }

    /// Whether it has a query that only a draft shows.
    pub fn has_loose_ends(&self) -> bool {
        self.operators.iter().any(|operator| matches!(operator.op, Op::Output { target: None, .. }))
    }

    /// Makes each node unsound that needs an unsound one.
    pub fn spread_faults(&mut self) {
        for &node in &self.order {
            self.nodes[node].is_sound &= self.nodes[node].needs.iter().all(|&need| self.nodes[need].is_sound);
        }
    }

    pub fn push(&mut self, node: NodeId, op: Op, inputs: &[OperatorId], schema: Schema) -> OperatorId {
        self.operators.push(Operator { node, op, inputs: Inputs::from_slice(inputs), schema });
        self.operators.len() - 1
    }

    /// A wide union becomes a tree of unions, which a back end can cut where one job would be too large.
    pub fn unite(&mut self, node: NodeId, mut branches: Vec<OperatorId>, schema: &Schema) -> OperatorId {
        const MOST_BRANCHES: usize = 5;
        let mut united = 0;
        while branches.len() - united > MOST_BRANCHES {
            let part = self.push(node, Op::Union, &branches[united..united + MOST_BRANCHES], schema.clone());
            let exprs = schema.iter().enumerate().map(|(index, it)| Expr::column(index, &it.data_type)).collect();
            branches.push(self.push(node, Op::Project(exprs), &[part], schema.clone()));
            united += MOST_BRANCHES;
        }
        self.push(node, Op::Union, &branches[united..], schema.clone())
    }

    pub fn find(&self, node: &str) -> Option<NodeId> {
        self.nodes.binary_search_by(|info| info.name.as_str().cmp(node)).ok()
    }

    /// The columns of a node, or with `node.port` of a named output.
    pub fn columns_of(&self, output: &str) -> Vec<Column> {
        let (node, port) = crate::components::split_input(output);
        let Some(info) = self.find(node).map(|id| &self.nodes[id]) else { return Vec::new() };
        port.and_then(|port| info.port(port)).unwrap_or(&info.rows).columns().to_vec()
    }

    /// The input and its column that an operator's expressions mean by `column`.
    pub fn input_column(&self, id: OperatorId, column: usize) -> (OperatorId, usize) {
        let operator = &self.operators[id];
        let left_width = self.operators[operator.inputs[0]].schema.len();
        match operator.op {
            Op::Join { .. } if column >= left_width => (operator.inputs[1], column - left_width),
            _ => (operator.inputs[0], column),
        }
    }

    /// The input and its column that an output column merely repeats.
    pub fn passed_on(&self, id: OperatorId, column: usize) -> Option<(OperatorId, usize)> {
        let op = &self.operators[id].op;
        match op {
            Op::Scan(_) | Op::OneRow | Op::Union | Op::Group(_) | Op::Script(_) | Op::MapReduce(_) => None,
            Op::Explode { .. } if column >= self.operators[self.operators[id].inputs[0]].schema.len() => None,
            _ => Some(self.input_column(id, op.computed(column).map_or(Some(column), Expr::as_column)?)),
        }
    }

    pub fn sources(&self) -> impl Iterator<Item = (OperatorId, &Source)> {
        self.operators.iter().enumerate().filter_map(|(id, operator)| match &operator.op {
            Op::Scan(source) => Some((id, &**source)),
            _ => None,
        })
    }

    /// The Scans and Outputs whose sources and targets can be checked before the job does anything else.
    pub fn early_checks(&self, usage: &usage::Usage) -> impl Iterator<Item = (OperatorId, &Op)> {
        self.operators.iter().enumerate().filter_map(|(id, Operator { node, op, .. })| {
            (usage.is_live(id) && self.nodes[*node].is_checked_early && !op.storage()?.is_staging).then_some((id, op))
        })
    }

    pub fn programs(&self) -> impl Iterator<Item = (NodeId, &MapReduce)> {
        self.operators.iter().filter_map(|operator| match &operator.op {
            Op::MapReduce(program) => Some((operator.node, &**program)),
            _ => None,
        })
    }

    pub fn targets(&self) -> impl Iterator<Item = (OperatorId, &Target)> {
        self.operators.iter().enumerate().filter_map(|(id, operator)| Some((id, operator.op.target()?)))
    }
}
