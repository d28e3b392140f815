//! The one call that finds tables in all databases at once.

use super::thrift::Malformed;
use super::{Operation, Result, Session};

impl Session {
    /// In the patterns, `%` and `_` are wildcards. A row has the catalog, the database, the name, the type and the comment.
    pub async fn tables(&mut self, databases: &str, names: &str) -> Result<Operation> {
        let request = vec![(1, self.handle.clone()), (3, databases.into()), (4, names.into())];
        let response = self.connection.call("GetTables", request).await?;
        Ok(Operation(response.field(2).ok_or(Malformed("it names no operation"))?.clone()))
    }
}
