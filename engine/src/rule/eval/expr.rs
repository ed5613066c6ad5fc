//! Evaluating an expression for many cells at once.

use std::cell::Cell;

use super::{Column, Evaluator, Flow, Scene};
use crate::CellKind;
use crate::rule::formula::{Expr, Op, Step};
use crate::rule::function::{Args, Body, Function, Value};
use crate::store::{Paths, Row};

/// Which way an `IF` goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Branch {
    Then,
    Otherwise,
    Failed,
}

impl<'a> Evaluator<'a> {
    pub(super) fn evaluate(
        &mut self,
        scene: Scene<'_, 'a>,
        expr: &Expr,
        paths: &Paths,
    ) -> Flow<Column> {
        self.spend(100 + 3 * paths.len())?;
        self.nested(|this| match &expr.op {
            Op::Number(number) => Ok(Column::Numbers(vec![*number; paths.len()])),
            Op::Text(text) => Ok(Column::of(Value::Text(text.clone()), paths.len())),
            Op::Source(steps) => this.source(scene, steps, paths),
            Op::Name(_) | Op::Call(..) => {
                let (few, groups) = this.evaluate_once_each(scene, expr, paths)?;
                Ok(if let Some(groups) = groups { few.take(&groups) } else { few })
            }
        })
    }

    /// Evaluates once for paths that differ only where the expression does not look. If there are
    /// such, it also tells which value belongs to each path.
    pub(super) fn evaluate_once_each(
        &mut self,
        scene: Scene<'_, 'a>,
        expr: &Expr,
        paths: &Paths,
    ) -> Flow<(Column, Option<Vec<Row>>)> {
        let mut grouped = None;
        if paths.len() > 1 {
            let bits = scene.site.bits(expr.depends.iter().copied());
            if paths.varying().iter().zip(&bits).any(|(varying, bits)| varying & !bits != 0) {
                self.spend(6 * paths.len())?;
                grouped = Some(paths.groups(&bits));
            }
        }
        let paths = grouped.as_ref().map_or(paths, |(few, _)| few);
        let column = match &expr.op {
            Op::Name(place) => {
                let name = |id| {
                    let name = scene.site.elements(*place).get(id).map_or("", |it| it.name());
                    self.spend(40 + 4 * name.len()).map(|()| name.into())
                };
                paths.ids(scene.site.field(*place)).map(name).collect()
            }
            Op::Call(function, arguments) => self.call(scene, function, arguments, paths),
            _ => self.evaluate(scene, expr, paths),
        };
        Ok((column?, grouped.map(|(_, groups)| groups)))
    }

    fn source(
        &mut self,
        scene: Scene<'_, 'a>,
        steps: &[(usize, Step)],
        paths: &Paths,
    ) -> Flow<Column> {
        let site = scene.site;
        let (mut moved, mut inside) = (paths.clone(), Vec::new());
        let mut all_base = scene.kind == CellKind::Base;
        for &(place, step) in steps {
            let field = site.field(place);
            match step {
                Step::To(id) => {
                    moved.fill(field, id);
                    all_base &= site.kind(place, id) == CellKind::Base;
                }
                Step::By(steps) => {
                    self.spend(10 * paths.len())?;
                    inside.resize(paths.len(), true);
                    let ids = paths.ids(field).zip(&mut inside).map(|(id, inside)| {
                        let there = site.offset(place, id, steps);
                        *inside &= there.is_some();
                        all_base &= there.is_none_or(|id| site.kind(place, id) == CellKind::Base);
                        there.unwrap_or(id)
                    });
                    moved.set(field, ids);
                }
            }
        }
        let read = |this: &mut Self, inside: bool, paths: &Paths| match (inside, all_base) {
            (false, _) => Ok(Column::blank(paths.len())),
            (true, true) => this.of_kind(site, CellKind::Base, paths),
            (true, false) => this.cells(site, paths),
        };
        if inside.is_empty() {
            read(self, true, &moved)
        } else {
            self.in_groups(&moved, &inside, read)
        }
    }

    fn call(
        &mut self,
        scene: Scene<'_, 'a>,
        function: &Function,
        arguments: &[Expr],
        paths: &Paths,
    ) -> Flow<Column> {
        match (function.body, arguments) {
            (Body::Stet, _) => self.unruled(scene.site, scene.kind, paths),
            (Body::Continue, _) => self.ruled(scene.site, scene.kind, scene.rule + 1, paths),
            (Body::Data, _) => self.data(scene, arguments, paths),
            (Body::If, [condition, then, otherwise]) => {
                self.choose(scene, condition, [then, otherwise], paths)
            }
            _ => {
                // The columns are all held at once, so memory is what this guards.
                self.spend(arguments.len().saturating_sub(8) * paths.len() * 64)?;
                let columns = arguments.iter().map(|it| self.evaluate(scene, it, paths));
                let columns = columns.collect::<Flow<Vec<_>>>()?;
                self.apply(scene, function, &columns, paths.len())
            }
        }
    }

    fn choose(
        &mut self,
        scene: Scene<'_, 'a>,
        condition: &Expr,
        [then, otherwise]: [&Expr; 2],
        paths: &Paths,
    ) -> Flow<Column> {
        let condition = self.evaluate(scene, condition, paths)?;
        let branch = |&number: &f64| if number == 0.0 { Branch::Otherwise } else { Branch::Then };
        let mut branches: Vec<_> = condition.numbers().iter().map(branch).collect();
        condition.errors().for_each(|(row, _)| branches[row] = Branch::Failed);
        self.in_groups(paths, &branches, |this, branch, paths| match branch {
            Branch::Then => this.evaluate(scene, then, paths),
            Branch::Otherwise => this.evaluate(scene, otherwise, paths),
            Branch::Failed => {
                let mut column: Column = condition.errors().map(|it| Value::Error(it.1)).collect();
                if this.lenient {
                    let one = this.evaluate(scene, then, paths)?;
                    let other = this.evaluate(scene, otherwise, paths)?;
                    for (row, value) in one.values().enumerate() {
                        if value.is_empty() && other.get(row).is_empty() {
                            column.set(row, value);
                        }
                    }
                }
                Ok(column)
            }
        })
    }

    /// Applies a function that needs nothing but the values of its arguments.
    pub(super) fn apply(
        &mut self,
        scene: Scene<'_, 'a>,
        function: &Function,
        columns: &[Column],
        len: usize,
    ) -> Flow<Column> {
        let numbers: Vec<_> = columns.iter().map(Column::numbers).collect();
        let pairs = || numbers[0].iter().zip(numbers[1].iter());
        let mut result = match (function.body, columns) {
            (Body::IsError, [column]) => {
                let fails = |value: Value| f64::from(value.finite().error().is_some());
                return Ok(Column::Numbers(column.values().map(fails).collect()));
            }
            (Body::Unary(body), _) => {
                Column::Numbers(numbers[0].iter().map(|&x| body(x)).collect())
            }
            (Body::Binary(body), _) => {
                Column::Numbers(pairs().map(|(&x, &y)| body(x, y)).collect())
            }
            (Body::Compare(holds), [Column::Numbers(_), Column::Numbers(_)]) => {
                Column::Numbers(pairs().map(|(x, y)| f64::from(holds(x.partial_cmp(y)))).collect())
            }
            (Body::Several(body) | Body::Chance(body), _) => {
                let mut row = vec![0.0; columns.len()];
                let each = |at: usize| {
                    row.iter_mut().zip(&numbers).for_each(|(x, numbers)| *x = numbers[at]);
                    body(&row)
                };
                Column::Numbers((0..len).map(each).collect())
            }
            _ => self.apply_by_row(scene, function, columns, len)?,
        };
        // The first argument's error wins, unless an empty factor makes it irrelevant.
        let absorbs =
            function.is_product && (self.lenient || scene.site.formula(scene.rule).is_arithmetic);
        let is_zero = |value: Value| value.error().is_none() && value.number() == 0.0;
        for (row, code) in columns.iter().rev().flat_map(Column::errors) {
            self.spend(20 + 5 * columns.len())?;
            if !(absorbs && columns.iter().any(|column| is_zero(column.get(row)))) {
                result.set(row, Value::Error(code));
            }
        }
        Ok(result)
    }

    fn apply_by_row(
        &mut self,
        scene: Scene<'_, 'a>,
        function: &Function,
        columns: &[Column],
        len: usize,
    ) -> Flow<Column> {
        let mut values = Vec::new();
        let each = |row| {
            values.clear();
            values.extend(columns.iter().map(|column| column.get(row)));
            let args = self.args(scene, &values);
            let result = match function.body {
                Body::Compare(holds) => f64::from(holds(values[0].compare(&values[1]))).into(),
                Body::General(body) => body(&args).unwrap_or_else(|error| Value::Error(error.code)),
                _ => 0.0.into(),
            };
            let bytes: usize = values.iter().chain([&result]).map(|it| it.text().len()).sum();
            self.spend(200 + 12 * bytes + args.work.get()).map(|()| result)
        };
        (0..len).map(each).collect()
    }

    pub(super) fn args<'v>(&self, scene: Scene<'_, 'a>, values: &'v [Value]) -> Args<'v, 'a> {
        let (database, cube) = (scene.site.database, scene.site.cube);
        Args { values, model: self.model, database, cube, work: Cell::new(0) }
    }
}
