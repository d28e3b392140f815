//! Questions about the metastore, on each version of Hive and with each user's own rights.

use drover_protocol::catalog::{Answer, Column, Question};

use super::*;

async fn names(gateway: &Gateway, question: Question) -> Result<Vec<String>, String> {
    match gateway.client().ask(&question, &mut |_| ()).await.map_err(|error| error.to_string())? {
        Answer::List { entries, .. } => Ok(entries.into_iter().map(|entry| entry.name).collect()),
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
#[ignore = "./x test secure"]
async fn a_table_is_described_to_those_who_may_see_it() {
    let [carol, dave] = ["carol", "dave"].map(|user| gateway(&format!("localhost:10009/;user={user}")));
    let table = format!("default.described_{}", carol.pid());
    let create = format!(
        "CREATE TABLE {table} (id int COMMENT 'The \"id\"', tags array<string>) COMMENT 'Of carol' PARTITIONED BY (dt date) \
         ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' STORED AS TEXTFILE"
    );
    let statements = [work(&create), work(&format!("ALTER TABLE {table} ADD PARTITION (dt = '2024-03-01')"))];
    assert_eq!(run(&carol, [step(Role::Prepare, "create", statements)]).await.outcome(), &Outcome::Succeeded);

    let asked = [table.clone(), "default.nothing".into(), "nowhere.nothing".into()];
    let described = carol.client().describe(&asked, &mut |_| ()).await.unwrap();
    let [Some(found), None, None] = &described[..] else { panic!("{described:?}") };
    let column = |name: &str, data_type: &str, comment: Option<&str>| Column {
        name: name.into(),
        data_type: data_type.into(),
        comment: comment.map(Into::into),
    };
    assert_eq!(found.columns, [column("id", "int", Some("The \"id\"")), column("tags", "array<string>", None)]);
    assert_eq!(found.partition_keys, [column("dt", "date", None)]);
    assert_eq!((&found.full_name(), found.comment.as_deref()), (&table, Some("Of carol")));
    assert!(
        found.property("field.delim") == Some("\t") && found.location.is_some() && found.serde.is_some(),
        "{found:?}"
    );

    let partitions = || Question::Partitions { table: table.clone(), search: String::new() };
    assert_eq!(names(&carol, Question::Tables { database: None, search: table.clone() }).await.unwrap(), [&*table]);
    assert_eq!(names(&carol, partitions()).await.unwrap(), ["dt=2024-03-01"]);
    assert!(names(&dave, partitions()).await.unwrap_err().contains("Permission denied"));
    assert!(dave.client().describe(&asked, &mut |_| ()).await.unwrap_err().to_string().contains("Permission denied"));
    let refusal = names(&carol, Question::Folder { path: "/".into(), search: String::new() }).await.unwrap_err();
    assert!(refusal.contains("--hadoop"), "{refusal}");
}
