//! Asks Hive about its databases, tables and partitions. Nothing but checked names enters a statement.

use std::time::Duration;

use drover_protocol::catalog::{DESCRIBED, Entry, Kind, Table};
use tokio::time::{Instant, sleep_until};

use super::{Fault, Listing, Result, description};
use crate::hive::{self, Operation, Row, Session, State};
use crate::limits::{DESCRIPTION_ROWS, TEXT_BYTES, shorten};

/// Hive holds a poll until there is news. This floor is for a server that does not.
const POLL_FLOOR: Duration = Duration::from_millis(20);
/// Hive's codes for a table and for a database that does not exist.
const ABSENT: [&str; 2] = ["[Error 10001]", "[Error 10072]"];

pub struct Metastore(pub Session);

impl Metastore {
    pub async fn databases(&mut self, search: &str) -> Result<Listing> {
        self.names("SHOW DATABASES", Kind::Database, search).await
    }

    pub async fn partitions(&mut self, table: &str, search: &str) -> Result<Listing> {
        self.names(&format!("SHOW PARTITIONS {}", quoted(table)?), Kind::Partition, search).await
    }

    /// A search with a dot looks at the database's name too.
    pub async fn tables(&mut self, database: Option<&str>, search: &str) -> Result<Listing> {
        let database = database.map(|name| plain(name).map(str::to_lowercase)).transpose()?;
        let own = search.trim().rsplit('.').next().unwrap_or_default();
        // Hive takes a pattern for a regular expression. `_` stands for any character, and the listing is exact.
        let pattern: String = own.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        let operation = self.0.tables(database.as_deref().unwrap_or("%"), &format!("%{pattern}%")).await?;
        let mut listing = Listing::new(search);
        let take = |row: Row| {
            let cell = |index: usize| row.get(index).and_then(Option::as_deref).unwrap_or_default();
            let name = format!("{}.{}", cell(1), cell(2));
            let kind = if cell(3).contains("VIEW") { Kind::View } else { Kind::Table };
            let comment = Some(shorten(cell(4), TEXT_BYTES)).filter(|comment| !comment.is_empty());
            if database.as_deref().is_none_or(|database| database == cell(1)) {
                let label = if search.contains('.') { &name } else { cell(2) };
                listing.offer(label, Entry { comment, ..Entry::new(&name, kind) });
            }
        };
        self.read(operation, take).await?;
        Ok(listing)
    }

    pub async fn describe_all(&mut self, names: &[String]) -> Result<Vec<Option<Table>>> {
        if names.len() > DESCRIBED {
            return Err(Fault::Refused(format!("one question may describe at most {DESCRIBED} tables")));
        }
        let mut tables = Vec::new();
        for name in names {
            tables.push(self.describe(name).await?);
        }
        Ok(tables)
    }

    async fn describe(&mut self, name: &str) -> Result<Option<Table>> {
        let mut rows = Vec::new();
        let keep = |row| rows.extend((rows.len() <= DESCRIPTION_ROWS).then_some(row));
        match self.query(&format!("DESCRIBE FORMATTED {}", quoted(name)?), keep).await {
            Err(hive::Error::Refused(said)) if ABSENT.iter().any(|code| said.contains(code)) => return Ok(None),
            result => result?,
        }
        if rows.len() > DESCRIPTION_ROWS {
            return Err(Fault::Refused(format!("the description of {name} has more than {DESCRIPTION_ROWS} lines")));
        }
        let name = name.rsplit('.').next().unwrap_or(name).to_lowercase();
        Ok(Some(Table { name, ..description::parse(&rows) }))
    }

    async fn names(&mut self, statement: &str, kind: Kind, search: &str) -> Result<Listing> {
        let mut listing = Listing::new(search);
        let take = |row: Row| row.iter().flatten().take(1).for_each(|it| listing.offer(it, Entry::new(it, kind)));
        self.query(statement, take).await?;
        Ok(listing)
    }

    pub async fn query(&mut self, statement: &str, take: impl FnMut(Row)) -> hive::Result<()> {
        let operation = self.0.execute(statement, &[]).await?;
        self.read(operation, take).await
    }

    async fn read(&mut self, operation: Operation, mut take: impl FnMut(Row)) -> hive::Result<()> {
        loop {
            let next_poll = Instant::now() + POLL_FLOOR;
            match self.0.poll(&operation, false).await? {
                State::Running { .. } => sleep_until(next_poll).await,
                State::Finished { .. } => break,
                State::Failed(said) => return Err(hive::Error::Refused(said)),
                State::Cancelled => return Err(hive::Error::Refused("it was cancelled on the server".into())),
            }
        }
        loop {
            let rows = self.0.rows(&operation).await?;
            if rows.is_empty() {
                return self.0.release(operation).await;
            }
            rows.into_iter().for_each(&mut take);
        }
    }
}

fn plain(name: &str) -> Result<&str> {
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_plain.then_some(name).ok_or_else(|| {
        Fault::Refused(format!("`{}` is no name of Hive's, which has only letters, digits and _", shorten(name, 200)))
    })
}

fn quoted(table: &str) -> Result<String> {
    let parts = table.splitn(2, '.').map(|part| Ok(format!("`{}`", plain(part)?)));
    Ok(parts.collect::<Result<Vec<_>>>()?.join("."))
}

#[cfg(test)]
mod tests {
    use super::quoted;

    #[test]
    fn only_plain_names_enter_a_statement() {
        assert_eq!(quoted("Shop.order_2").unwrap(), "`Shop`.`order_2`");
        for name in ["", "a.", "a.b.c", "a`b", "a b", "a;", "${env:HOME}"] {
            assert!(quoted(name).is_err(), "{name}");
        }
    }
}
