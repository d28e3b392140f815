//! Pig Latin as it is written. Texts are unescaped, and may hold parameters.

use ecow::EcoString;

pub type Name = EcoString;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Null,
    Boolean(bool),
    Number(EcoString),
    Text(String),
    Parameter(Name),
    Name(Name),
    Position(usize),
    Star,
    /// `first .. last`.
    Range(Option<Box<Expr>>, Option<Box<Expr>>),
    /// `owner.field`, or `owner.(field, ...)`.
    Dot(Box<Expr>, Vec<Expr>),
    /// `map#'key'`.
    Lookup(Box<Expr>, String),
    Call(Name, Vec<Expr>),
    Cast(Type, Box<Expr>),
    Negate(Box<Expr>),
    Arithmetic(&'static str, Box<[Expr; 2]>),
    /// With HiveQL's sign.
    Compare(&'static str, Box<[Expr; 2]>),
    Matches(Box<[Expr; 2]>),
    IsNull(Box<Expr>, bool),
    /// The value, and then the list.
    In(Vec<Expr>),
    Not(Box<Expr>),
    /// `AND` or `OR`.
    Connect(&'static str, Vec<Expr>),
    /// Conditions with their values, and the value otherwise. `a ? b : c` is one too.
    Case(Vec<[Expr; 2]>, Box<Expr>),
    /// The same with a subject, and values for it in place of conditions.
    Switch(Box<Expr>, Vec<[Expr; 2]>, Box<Expr>),
    Tuple(Vec<Expr>),
    Bag(Vec<Expr>),
    Map,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Type {
    #[default]
    Bytes,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Text,
    /// `datetime`, `bigdecimal` or `biginteger`.
    Other(&'static str),
    Tuple(Vec<Declared>),
    Bag(Vec<Declared>),
    Map(Box<Type>),
}

/// A field of a schema. Its name may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Declared {
    pub name: Name,
    pub data_type: Type,
}

/// A loader, a storer or a function, with the arguments of its constructor.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Function {
    pub class: Name,
    pub arguments: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub expr: Expr,
    pub is_flattened: bool,
    pub schema: Vec<Declared>,
}

#[derive(Clone, Debug)]
pub struct SortKey {
    pub expr: Expr,
    pub is_descending: bool,
}

/// What a statement in the block of a FOREACH does to a bag.
#[derive(Clone, Debug)]
pub enum Nested {
    Value(Expr),
    Filter(Expr, Expr),
    Order(Expr, Vec<SortKey>),
    Distinct(Expr),
    Limit(Expr, Expr),
    Foreach(Expr, Vec<Item>),
    Cross,
}

/// An input of a GROUP or a JOIN. `ALL` has no keys.
#[derive(Clone, Debug)]
pub struct Keyed {
    pub input: Name,
    pub keys: Vec<Expr>,
    /// Whether a GROUP drops the keys that it lacks.
    pub is_inner: bool,
}

/// What makes a relation.
#[derive(Clone, Debug)]
pub enum Operation {
    Load {
        path: String,
        using: Option<Function>,
        schema: Vec<Declared>,
    },
    Same(Name),
    Filter(Name, Expr),
    Foreach {
        input: Name,
        block: Vec<(Name, Nested)>,
        items: Vec<Item>,
    },
    Group {
        inputs: Vec<Keyed>,
        partitioner: Option<Name>,
    },
    /// With the workflow's word for its type.
    Join {
        inputs: Vec<Keyed>,
        kind: &'static str,
        using: Option<String>,
    },
    Cross(Vec<Name>),
    Union {
        inputs: Vec<Name>,
        by_name: bool,
    },
    Distinct(Name),
    Order(Name, Vec<SortKey>),
    Limit(Name, Expr),
    Sample(Name, Expr),
    Rank {
        input: Name,
        keys: Vec<SortKey>,
        is_dense: bool,
    },
    /// Lists of dimensions, each a ROLLUP or else a CUBE.
    Cube(Name, Vec<(bool, Vec<Expr>)>),
    /// A keyword that no component stands for.
    Foreign(&'static str),
}

#[derive(Clone, Debug)]
pub enum Step {
    Assign(Name, Operation),
    /// The output without a condition takes the rest: with `takes_nulls`, also where a condition is null.
    Split {
        input: Name,
        outputs: Vec<(Name, Option<Expr>)>,
        takes_nulls: bool,
    },
    Assert {
        input: Name,
        condition: Expr,
        message: Option<String>,
    },
    Store {
        input: Name,
        path: String,
        using: Option<Function>,
    },
    Dump(Name),
    /// DESCRIBE, EXPLAIN and the like, which change nothing.
    Look,
    Define(Name, Function),
    Jar(String),
    /// The name that functions in another language go by, with their file and language. A command has none.
    Functions(Name, Option<(String, &'static str)>),
    Set(String, String),
    /// Runs the STOREs so far.
    Exec,
    /// Any other command, by its first word, and the rest of it.
    Shell(Name, String),
    /// The aliases that a macro assigns end with it, but for those that it returns.
    Enter,
    Leave(Vec<Name>),
    /// Only while a script is read.
    Import(String),
    Macro {
        name: Name,
        arguments: Vec<String>,
        targets: Vec<Name>,
    },
}
