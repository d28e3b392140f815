//! Lists a folder of the cluster's file system: with Hadoop's client if the gateway has one, or else through Hive.

use drover_protocol::catalog::{Answer, Entry, Kind, LISTED};

use super::{Fault, Listing, Metastore, Result};
use crate::cluster::Cluster;
use crate::hive::Row;

pub async fn through_hadoop(cluster: &Cluster, user: Option<&str>, path: &str, search: &str) -> Result<Answer> {
    let (path, search) = (checked(path)?, search.trim().replace(char::is_control, " "));
    let cluster = cluster.acting_for(user);
    let refused = |error: anyhow::Error| Fault::Refused(format!("{error:#}"));
    if user.is_some() {
        // Any other would be read with the gateway's own rights.
        let system = if path.starts_with('/') { &cluster.site().await.map_err(refused)?.file_system } else { path };
        if !system.starts_with("hdfs:") && !system.starts_with("viewfs:") {
            return Err(Fault::Refused("a gateway that has users lists only the folders of HDFS".into()));
        }
    }
    let (entries, total) = cluster.list(path, &search, LISTED).await.map_err(refused)?;
    Ok(Answer::List { entries, total })
}

pub async fn through_hive(hive: &mut Metastore, path: &str, search: &str) -> Result<Answer> {
    let path = checked(path)?;
    // Hive splits the command at spaces and fills in `${...}`, and Hadoop expands wildcards.
    let tame = |c: char| if c.is_alphanumeric() || "/._-=:@+%~".contains(c) { c } else { '?' };
    let pattern: String = path.chars().map(tame).collect();
    let mut listing = Listing::new(search);
    let take = |row: Row| {
        let Some(entry) = row.iter().flatten().next().and_then(|line| entry(line)) else { return };
        let (folder, name) = entry.name.rsplit_once('/').unwrap_or_default();
        if !pattern.contains('?') || folder == path.trim_end_matches('/') || entry.name == path {
            listing.offer(name, entry.clone());
        }
    };
    match hive.query(&format!("DFS -ls {pattern}"), take).await.map_err(Fault::from) {
        Ok(()) => Ok(listing.finish()),
        Err(Fault::Refused(cause)) if cause.contains("Permission denied") => Err(Fault::Refused(format!(
            "Hive does not allow DFS, so listing folders needs a gateway with --hadoop: {cause}"
        ))),
        // Hive does not pass on Hadoop's reason.
        Err(Fault::Refused(_)) => Err(Fault::Refused(format!("{path} does not exist, or may not be listed"))),
        Err(fault) => Err(fault),
    }
}

fn checked(path: &str) -> Result<&str> {
    let has_scheme = path.split_once(":/").is_some_and(|(scheme, _)| {
        scheme.starts_with(char::is_alphabetic) && scheme.chars().all(|c| c.is_ascii_alphanumeric())
    });
    match (path.starts_with('/') || has_scheme) && !path.contains(char::is_control) {
        true => Ok(path),
        false => Err(Fault::Refused("a path is one line that begins with / or with a scheme, such as hdfs://".into())),
    }
}

/// Reads `drwxr-xr-x   - alice staff   0 2024-03-01 12:00 /data/my orders`.
fn entry(line: &str) -> Option<Entry> {
    let (mut rest, mut fields) = (line, [""; 7]);
    for field in &mut fields {
        (*field, rest) = rest.trim_start().split_once(' ')?;
    }
    // A group's name may hold spaces.
    while !fields[6].contains(':') {
        fields.rotate_left(1);
        (fields[6], rest) = rest.trim_start().split_once(' ')?;
    }
    Some(match line.starts_with('d') {
        true => Entry::new(rest, Kind::Folder),
        false => Entry { bytes: Some(fields[4].parse().ok()?), ..Entry::new(rest, Kind::File) },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_of_ls_gives_the_path_and_the_size() {
        let file = entry("-rw-r--r--+  3 alice domain users    1234 2024-03-01 12:00 /data/a  b 10:00.txt").unwrap();
        assert_eq!(file, Entry { bytes: Some(1234), ..Entry::new("/data/a  b 10:00.txt", Kind::File) });
        assert_eq!(entry("Found 7 items"), None);
    }
}
