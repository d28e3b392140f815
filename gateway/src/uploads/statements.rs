//! Points a job's statements and programs at the files that were uploaded for it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use drover_protocol::{Action, Code, Job, is_upload};

use super::{Lease, Uploads};
use crate::people::Caller;

/// `ADD` and `REGISTER` have no quoting, and read their last word as a URI, a list or a glob.
const PUNCTUATION: &str = "._-+=@~";
pub const PLAIN: &str = "may hold only letters, digits and . _ - + = @ ~";
const NAME_BYTES: usize = 255;

/// The files stay for as long as the leases do. `is_site` says that Hive may be on another machine.
pub fn attach(job: &mut Job, uploads: &Uploads, owner: &Caller, is_site: bool) -> Result<Vec<Lease>, String> {
    let (mut leases, mut on_hive) = (Vec::new(), BTreeMap::new());
    for step in &mut job.steps {
        if let Action::Build(program) = &mut step.action {
            let own = if let Code::Jar { jar, .. } = &mut program.code { Some(jar) } else { None };
            for own in own.into_iter().chain(&mut program.jars).filter(|path| is_upload(path)) {
                let (_, path, lease) = lend(own, file_name(own)?, &job.files, uploads, owner)?;
                *own = path.to_string_lossy().into_owned();
                leases.push(lease);
            }
        }
        let is_hive = matches!(step.action, Action::Hive { .. });
        for statement in step.action.statements_mut() {
            let Some(own) = &statement.upload else { continue };
            let name = file_name(own)?;
            if !is_plain(name) {
                return Err(format!("cannot use `{own}`: the name of an upload {PLAIN}, and no --"));
            }
            let (id, path, lease) = lend(own, name, &job.files, uploads, owner)?;
            if is_hive && *on_hive.entry(name.to_owned()).or_insert(id) != id {
                return Err(format!("two files are called `{name}`, and Hive knows a file by its name: rename one"));
            }
            let path = path.to_str().filter(|_| can_name(&path));
            let path = path.ok_or_else(|| format!("the path of the folder for uploads {PLAIN}: see --uploads"))?;
            // `ADD JAR path`, or `REGISTER path` and any language.
            let mut words = Vec::from_iter(statement.text.split(' ').map(String::from));
            let word = if is_hive { words[1..].last_mut() } else { words.get_mut(1) };
            *word.ok_or(format!("no statement ends with `{own}`"))? = if is_hive { path.into() } else { for_pig(path) };
            statement.text = words.join(" ");
            if is_hive && is_site {
                statement.on_failure = Some(format!(
                    "Hive cannot see `{own}`, which was uploaded to {path}. Start the gateway with --uploads and a \
                     folder that HiveServer2 sees under the same path, or name a file on the server with file:// or hdfs://"
                ));
            }
            leases.push(lease);
        }
    }
    Ok(leases)
}

/// The file's id, and a path to it that ends in `name`.
fn lend<'a>(
    own: &str,
    name: &str,
    ids: &'a BTreeMap<String, String>,
    uploads: &Uploads,
    owner: &Caller,
) -> Result<(&'a String, PathBuf, Lease), String> {
    let missing = || format!("the job needs the file `{own}`, which has not been uploaded");
    let id = ids.get(own).ok_or_else(missing)?;
    let lent = uploads.lend(owner, id, name).map_err(|error| format!("cannot give `{own}` its name: {error}"))?;
    lent.map(|(path, lease)| (id, path, lease)).ok_or_else(missing)
}

pub fn can_name(path: &Path) -> bool {
    path.to_str().is_some_and(|path| path.split('/').all(is_plain))
}

fn is_plain(name: &str) -> bool {
    name.chars().all(|c| c.is_alphanumeric() || PUNCTUATION.contains(c)) && !name.contains("--")
}

fn file_name(path: &str) -> Result<&str, String> {
    match path.rsplit('/').next().unwrap_or(path) {
        "" | "." | ".." => Err(format!("`{path}` names no file")),
        name if name.len() > NAME_BYTES => Err(format!("the name of `{path}` is longer than {NAME_BYTES} bytes")),
        name => Ok(name),
    }
}

/// Pig reads a script in the machine's own encoding.
fn for_pig(path: &str) -> String {
    let escaped = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04X}"),
    };
    path.encode_utf16().map(escaped).collect()
}
