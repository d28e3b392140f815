//! Has a new Hive load its classes before the first job does, which saves that job several seconds.

use crate::hive::{Result, Server, Session, State};

const STATEMENTS: [&str; 3] = [
    "CREATE TEMPORARY TABLE warm_up (k STRING, n INT)",
    "INSERT OVERWRITE TABLE warm_up SELECT 'a', 1",
    "SELECT k, sum(n) FROM warm_up WHERE n > 0 GROUP BY k ORDER BY k",
];

pub async fn warm_up(server: &Server) -> Result<()> {
    let mut session = Session::open(server).await?;
    for statement in STATEMENTS {
        let operation = session.execute(statement, &[]).await?;
        while let State::Running { .. } = session.poll(&operation, false).await? {}
    }
    session.close().await
}
