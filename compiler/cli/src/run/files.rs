//! The user's files that go along with a job.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use drover_client::{Client, Upload};
use drover_protocol::Job;
use indicatif::HumanBytes;

use super::report::Report;

/// Each by the path that the workflow gives.
pub struct Files<'a>(Vec<(&'a str, Upload)>);

impl<'a> Files<'a> {
    /// A relative path starts at the workflow's `folder`, or else at the working directory.
    pub fn find(job: &'a Job, folder: Option<&Path>) -> Result<Self> {
        let find = |own: &'a str| {
            let path = std::path::absolute(folder.unwrap_or(Path::new("")).join(own))?;
            let upload = Upload::read(&path).map_err(|error| {
                anyhow!(
                    "cannot upload {}: {error}. A jar or resource with no scheme is a file of yours; \
                     for one on the server, begin its path with file:// or hdfs://",
                    path.display()
                )
            });
            Ok((own, upload?))
        };
        job.uploads().into_iter().map(find).collect::<Result<_>>().map(Self)
    }

    /// Sends those that the gateway lacks, and returns the job with the ids of all.
    pub async fn send(&self, job: &Job, client: &Client, report: &Report<'_>) -> Result<Job> {
        let mut job = job.clone();
        for (own, upload) in &self.0 {
            let path = upload.path.display();
            if client.has(upload).await? {
                report.say(&format!("The gateway already has {path}"));
            } else {
                report.say(&format!("Uploading {path} ({})", HumanBytes(upload.bytes)));
                client.upload(upload).await.with_context(|| format!("cannot upload {path}"))?;
            }
            job.files.insert((*own).to_owned(), upload.id.clone());
        }
        Ok(job)
    }
}

#[cfg(test)]
mod tests {
    use drover_compiler::{Document, Options, check};

    use super::*;

    #[test]
    fn a_resource_with_no_scheme_is_looked_for_beside_the_workflow() {
        let workflow = r#"{"drover": 1, "nodes": {
            "own": {"kind": "set", "resources": ["shop.jar", "hdfs:///lib/site.jar"]},
            "a": {"kind": "read", "table": "a", "columns": [{"name": "n", "type": "int"}]},
            "b": {"kind": "store", "inputs": ["a"], "table": "b"}
        }}"#;
        let job = check(&Document::parse(workflow).unwrap(), &Options::default()).job(false).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let (jar, find) = (folder.path().join("shop.jar"), || Files::find(&job, Some(folder.path())));
        let says = |words: &str| find().is_err_and(|error| error.to_string().contains(words));
        assert!(says(jar.to_str().unwrap()) && says("file:// or hdfs://"));

        let file = std::fs::File::create(&jar).unwrap();
        assert!(matches!(&find().unwrap().0[..], [("shop.jar", upload)] if upload.path == jar));
        file.set_len(drover_protocol::FILE_BYTES + 1).unwrap();
        assert!(says("larger than 512 MiB"));
    }
}
