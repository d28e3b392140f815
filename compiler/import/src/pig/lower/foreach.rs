//! FOREACH: a Select, with an Explode before it for each bag that is flattened.

use drover_compiler::Value;
use ecow::{EcoString, eco_format};
use foldhash::HashMap;

use super::expr::{ALL_FIELDS, Scope};
use super::term::{Field, Row, Term, Ty, leaves};
use super::texts::between_delimiters;
use super::{Lowered, Lowering, Relation, no_component, written};
use crate::builder::{record, text, texts};
use crate::pig::script::ast::{Declared, Expr, Item, Name, Nested, Type};
use crate::report::Finding;

/// Their columns stay until a FOREACH drops them.
const MOST_SCALARS: usize = 200;

/// A field of another relation, which Pig takes from its only row.
pub struct Scalar {
    alias: Name,
    rows: Relation,
    value: Term,
    /// The column that will hold it.
    column: EcoString,
}

/// A bag that a FOREACH flattens.
struct Flattened {
    bag: Term,
    /// The columns of its items.
    names: Vec<EcoString>,
    /// Whether empty items are none, as to TOKENIZE.
    drops_empty: bool,
}

impl Lowering<'_, '_> {
    pub(super) fn block(&mut self, block: &[(Name, Nested)], scope: &Scope) -> Lowered<HashMap<Name, Field>> {
        let mut nested = HashMap::default();
        for (name, statement) in block {
            let term = self.nested(statement, &Scope { nested: Some(&nested), ..*scope })?;
            self.spend(term.sql.len())?;
            // Each use would draw anew.
            if term.is_random() || term.sql.len() > crate::limits::TERM_BYTES {
                return Err(Finding::too_intricate().into());
            }
            nested.insert(name.clone(), Field::new(name, term));
        }
        Ok(nested)
    }

    /// The fields of an item that flattens no bag.
    pub(super) fn plain_item(&mut self, item: &Item, scope: &Scope) -> Lowered<Vec<Field>> {
        let fields = self.fields([&item.expr], scope)?;
        self.named_item(item, fields)
    }

    fn named_item(&mut self, item: &Item, mut fields: Vec<Field>) -> Lowered<Vec<Field>> {
        match &fields[..] {
            [only] if item.is_flattened && matches!(only.term.ty, Ty::Bag(_) | Ty::Map(_) | Ty::Unknown) => {
                return no_component("FLATTEN");
            }
            [only] if item.is_flattened && matches!(only.term.ty, Ty::Tuple(_)) => {
                fields = only.term.parts().into_iter().map(|part| part.qualified(&only.name)).collect();
            }
            [only] if item.schema.len() > 1 && !item.is_flattened && !only.term.ty.is(&Ty::Null) => {
                let tuple = Declared { name: Name::new(), data_type: Type::Tuple(item.schema.clone()) };
                return self.declare_all(fields, &[tuple]);
            }
            _ => {}
        }
        if item.schema.is_empty() { Ok(fields) } else { self.declare_all(fields, &item.schema) }
    }

    /// A name for one more column beside the input's.
    fn new_column(&mut self, wanted: &str, input: &Relation) -> EcoString {
        self.columns.get_or_insert_with(|| input.names()).claim(if wanted.is_empty() { "item" } else { wanted })
    }

    pub(super) fn foreach(
        &mut self,
        alias: &str,
        input: &Relation,
        block: &[(Name, Nested)],
        items: &[Item],
    ) -> Lowered<Relation> {
        let nested = self.block(block, &Scope::of(input))?;
        let scope = Scope { nested: Some(&nested), ..Scope::of(input) };
        let (mut fields, mut bags, mut is_ragged) = (Vec::new(), Vec::new(), false);
        for (index, item) in items.iter().enumerate() {
            is_ragged |= input.is_ragged && matches!(item.expr, Expr::Star | Expr::Range(_, None));
            if !item.is_flattened {
                fields.extend(self.plain_item(item, &scope)?);
            } else if let Some(parts) = self.parts_of_text(item, &scope)? {
                // A line with other parts than those named would shift the fields after it.
                if index + 1 < items.len() {
                    return Err(Finding::ragged_rows().into());
                }
                is_ragged |= item.schema.iter().all(|declared| declared.data_type == Type::Bytes);
                fields.extend(self.declare_all(parts, &item.schema)?);
            } else if item.schema.is_empty()
                && index + 1 == items.len()
                && bags.is_empty()
                && matches!(item.expr, Expr::Call(..))
                && let value @ Term { ty: Ty::Unknown, .. } = self.term(&item.expr, &scope)?
            {
                return self.flatten_unnamed(alias, input, fields, value);
            } else {
                fields.extend(self.flatten(item, &scope, input, &mut bags)?);
            }
        }
        if !bags.is_empty() && leaves(&fields).iter().any(|field| field.term.is_random()) {
            return Err(Finding::too_intricate().into());
        }
        let mut rows = self.with_scalars(alias, input)?;
        for bag in bags {
            rows = self.explode(alias, rows, bag)?;
        }
        Ok(Relation { is_ragged, ..self.select(alias, &rows, &fields)? })
    }

    /// The fields of a flattened STRSPLIT or its like, as many as AS names.
    fn parts_of_text(&mut self, item: &Item, scope: &Scope) -> Lowered<Option<Vec<Field>>> {
        let part = |index| Ok(self.part_of_text(&item.expr, index, scope)?.map(|term| Field::unnamed("part", term)));
        let parts = (0..item.schema.len()).map(part).collect::<Lowered<Option<Vec<_>>>>()?;
        self.spend(parts.iter().flatten().map(|part| part.term.sql.len()).sum())?;
        Ok(parts.filter(|parts| !parts.is_empty()))
    }

    fn flatten(
        &mut self,
        item: &Item,
        scope: &Scope,
        input: &Relation,
        bags: &mut Vec<Flattened>,
    ) -> Lowered<Vec<Field>> {
        let tokens = self.tokens(&item.expr, scope)?;
        let drops_empty = tokens.is_some();
        let fields =
            tokens.map_or_else(|| self.fields([&item.expr], scope), |bag| Ok(vec![Field::unnamed("", bag)]))?;
        let (owner, items) = match &fields[..] {
            [only] if matches!(only.term.ty, Ty::Bag(_)) => (only, only.term.ty.fields().to_vec()),
            [only] if only.term.ty.is(&Ty::Bytes) && item.schema.len() > 1 || only.term.ty.is(&Ty::Unknown) => {
                self.lessons.keeps_bytes |= only.term.ty.is(&Ty::Bytes);
                if item.schema.is_empty() {
                    return Err(Finding::flattened_unknown().into());
                }
                (only, vec![Field::unnamed("", Term::column("item", Ty::Unknown)); item.schema.len()])
            }
            _ => return self.named_item(item, fields),
        };
        // The columns take their final names at once.
        let is_named = item.schema.len() == items.len();
        let (mut names, mut placed) = (Vec::new(), Vec::new());
        for (index, field) in items.iter().enumerate() {
            let declared =
                item.schema.get(index).filter(|it| is_named && !it.name.is_empty() && !field.term.is_apart());
            let declared = declared.map(|it| Field::new(&it.name, Term::null()).label);
            let field = field.map(&mut |field| {
                names.push(self.new_column(declared.as_ref().unwrap_or(&field.label), input));
                let term = field.term.in_column(&names[names.len() - 1]);
                let may_be_empty = term.may_be_empty && !drops_empty;
                field.with(Term { is_nullable: term.is_nullable || owner.term.is_nullable, may_be_empty, ..term })
            });
            placed.push(field.qualified(&owner.name));
        }
        bags.push(Flattened { bag: owner.term.clone(), names, drops_empty });
        if item.schema.is_empty() { Ok(placed) } else { self.declare_all(placed, &item.schema) }
    }

    /// The `fields`, and then those that a function gives, which stay together as a row.
    fn flatten_unnamed(&mut self, alias: &str, input: &Relation, fields: Vec<Field>, value: Term) -> Lowered<Relation> {
        let mut fields = self.all_for_pig(&fields)?;
        if fields.iter().any(|field| field.term.is_random()) {
            return Err(Finding::too_intricate().into());
        }
        fields.push(Field::unnamed("result", value));
        let rows = self.with_scalars(alias, input)?;
        let rows = self.select(&eco_format!("{alias}_results"), &rows, &fields)?;
        let mut fields =
            Vec::from_iter(rows.fields.iter().map(|field| field.with(field.term.loosened().typed(Ty::Unknown))));
        let Some(result) = fields.pop().filter(|_| rows.names().claim("item") == "item") else {
            return Err(Finding::flattened_unknown().into());
        };
        let record = Term::column("item", Ty::Row(Row { load: None, separator: None })).never_null();
        fields.push(Field { name: ALL_FIELDS.into(), label: "item".into(), term: record });
        let (extra, order) = (vec![result.label], rows.order.lost());
        let rows = self.add(alias, "explode", &[&rows], [("expr", written(&result.term)?)]);
        Ok(Relation { fields: fields.into(), extra, has_one_row_at_most: false, order, ..rows })
    }

    /// For a call of TOKENIZE, its tokens and the empty parts between them.
    fn tokens(&mut self, expr: &Expr, scope: &Scope) -> Lowered<Option<Term>> {
        let Expr::Call(name, arguments) = expr else { return Ok(None) };
        let delimiters = match &arguments[..] {
            _ if self.built_in(name)? != "TOKENIZE" => return Ok(None),
            [_] => None,
            [_, Expr::Text(delimiters)] => Some(delimiters.as_str()),
            _ => return Ok(None),
        };
        Ok(between_delimiters(&self.term(&arguments[0], scope)?, delimiters))
    }

    /// FLATTEN drops the row of an empty bag, and keeps that of a null one.
    fn explode(
        &mut self,
        alias: &str,
        mut rows: Relation,
        Flattened { bag, names, drops_empty }: Flattened,
    ) -> Lowered<Relation> {
        let is_outer = bag.is_nullable && matches!(bag.ty, Ty::Bag(_));
        if is_outer && !drops_empty {
            rows = self.filtered(&eco_format!("{alias}_filled"), &rows, &Term::test("size(#0) <> 0", &[&bag]))?;
        }
        let fields = [("expr", written(&bag)?), ("names", texts(&names)), ("outer", is_outer.into())];
        rows = self.add(&eco_format!("{alias}_items"), "explode", &[&rows], fields);
        if drops_empty {
            let condition = if is_outer { "#0 IS NULL OR #0 <> ''" } else { "#0 <> ''" };
            let condition = Term::test(condition, &[&Term::column(&names[0], Ty::Text)]);
            rows = self.filtered(&eco_format!("{alias}_tokens"), &rows, &condition)?;
        }
        rows.extra.extend(names);
        Ok(Relation { has_one_row_at_most: false, order: rows.order.lost(), ..rows })
    }

    /// `alias.member`, as a column that [`Self::with_scalars`] adds.
    pub(super) fn scalar(&mut self, alias: &Name, member: &Expr, scope: &Scope) -> Lowered<Field> {
        let rows = self.relation(alias)?;
        let field = self.pick(member, &rows.fields)?;
        let input = scope.input.filter(|_| !field.term.ty.is_complex() && !field.term.ty.is(&Ty::Unknown));
        let Some(input) = input else { return no_component(format_args!("{alias}.{}", field.label)) };
        let known = self.scalars.iter().find(|it| it.alias == *alias && it.value.sql == field.term.sql);
        let column = known.map(|it| it.column.clone()).unwrap_or_else(|| {
            let column = self.new_column(&format!("{alias}_{}", field.label), input);
            self.scalars.push(Scalar { alias: alias.clone(), rows, value: field.term.clone(), column: column.clone() });
            column
        });
        self.spend(self.scalars.len())?;
        Ok(field.with(field.term.in_column(&column).nullable()))
    }

    /// The input with the scalars that its expressions read. Pig takes null from no row, and fails on two.
    pub(super) fn with_scalars(&mut self, alias: &str, input: &Relation) -> Lowered<Relation> {
        let (mut scalars, mut rows) = (std::mem::take(&mut self.scalars), input.clone());
        if !scalars.is_empty() && rows.extra.len() > MOST_SCALARS {
            return Err(Finding::too_intricate().into());
        }
        scalars.sort_by(|a, b| a.alias.cmp(&b.alias));
        for own in scalars.chunk_by(|a, b| a.alias == b.alias) {
            let (source, name) = (&own[0].rows, &own[0].alias);
            let count = (!source.has_one_row_at_most).then(|| self.new_column(&format!("{name}_rows"), input));
            let values = own.iter().map(|it| (eco_format!("max({})", it.value.sql), it.column.clone()));
            let values: Vec<_> = values.chain(count.iter().map(|count| ("count(*)".into(), count.clone()))).collect();
            let columns =
                Value::list(values.iter().map(|(expr, name)| record([("expr", text(expr)), ("name", text(name))])));
            let mut row = self.add(&eco_format!("{name}_row"), "groupBy", &[source], [("columns", columns)]);
            if let Some(count) = count {
                let condition = text(format!("{} <= 1", Term::column(&count, Ty::Long).sql));
                let message = text(format!("{name} is used as a scalar, and has more than one row"));
                row = self.add(
                    &eco_format!("{name}_single"),
                    "assert",
                    &[&row],
                    [("condition", condition), ("message", message)],
                );
            }
            rows = self.add(&eco_format!("{alias}_with_{name}"), "join", &[&rows, &row], [("type", text("cross"))]);
            rows.extra.extend(values.into_iter().map(|(_, name)| name));
            rows.order = rows.order.lost();
        }
        Ok(rows)
    }
}
