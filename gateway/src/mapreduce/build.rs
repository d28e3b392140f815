//! Gathers a program's jars in a folder, and has it compiled or inspected.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use drover_protocol::{Code, FILE_BYTES, Program, is_upload};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::builder::{Answer, Builder, JVM_OPTIONS, Reply, SANDBOX_JVM_OPTIONS};
use super::{Fault, Listener, MapReduce, Request, process};
use crate::confine::Cell;
use crate::jvm;
use crate::limits::{SOURCE_BYTES, SOURCES};

/// A program that is ready to run, for as long as this is kept.
pub struct Built {
    /// Its jars and classes.
    pub(super) request: Request,
    pub(super) has_driver: bool,
    pub(super) folder: TempDir,
}

impl MapReduce {
    /// The program's uploads must be paths on this machine by now.
    pub async fn build(
        &self,
        program: &Program,
        cell: &Cell,
        listener: Listener<'_>,
        cancel: &CancellationToken,
    ) -> Result<Built, Fault> {
        let folder = self.scratch()?;
        let own = folder.path().join("program.jar");
        // Hadoop cannot take every name, and ships jars by their names.
        let extra = |(path, number)| (folder.path().join(format!("extra-{number}.jar")), path);
        let mut jars: Vec<(PathBuf, &String)> = program.jars.iter().zip(1..).map(extra).collect();
        let mut files = Request::default();
        files.path("program", &own).all("extra", jars.iter().map(|(place, _)| place.display()));

        let mut request = files.clone();
        match &program.code {
            Code::Java { sources, mapper, combiner, reducer } => {
                check_size(sources)?;
                request.pairs("source", sources);
                request.add("mapper", mapper).all("combiner", combiner).all("reducer", reducer);
            }
            Code::Jar { jar, main_class } => {
                jars.insert(0, (own, jar));
                request.all("mainClass", main_class);
            }
        }
        request.pairs("jar", jars.iter().map(|(place, path)| (place.display(), name(path))));
        request.path("unpacked", &folder.path().join("unpacked"));

        let (uploads, remote): (Vec<_>, Vec<_>) = jars.into_iter().partition(|(_, path)| is_upload(path));
        uploads.iter().try_for_each(|(place, path)| symlink(path, place))?;
        let built = async {
            if !remote.is_empty() {
                self.fetch(&remote, folder.path(), cell, listener, cancel).await?;
            }
            self.ask_builder(&request, cell, folder.path(), listener).await
        };
        let classes = cancel.run_until_cancelled(built).await.ok_or_else(|| Fault::new("cancelled"))??;
        for (key, class) in &classes {
            files.add(key, class);
        }
        Ok(Built { request: files, has_driver: matches!(program.code, Code::Jar { .. }), folder })
    }

    async fn ask_builder(&self, request: &Request, cell: &Cell, folder: &Path, listener: Listener<'_>) -> Answer {
        // A jar can bring a plug-in for the compiler, so a user's build has a confined JVM to itself.
        let folder = if cell.is_closed() { folder.to_owned() } else { self.folder()? };
        let mut idle = self.builder.lock().await;
        let mut reply = match idle.take() {
            Some(builder) => builder.build(request, listener).await,
            None => Reply::Silent,
        };
        if let Reply::Silent = reply {
            reply = self.start_builder(cell, &folder, listener).await?.build(request, listener).await;
        }
        match reply {
            Reply::Answered(builder, answer) => {
                *idle = Some(*builder).filter(|builder| !builder.is_worn() && !cell.is_closed());
                answer
            }
            Reply::Lost(fault) => Err(fault),
            Reply::Silent => Err(Fault::new("the Java that builds programs has stopped without a word")),
        }
    }

    async fn start_builder(&self, cell: &Cell, folder: &Path, listener: Listener<'_>) -> Result<Builder, Fault> {
        let jar = self.own_jar(listener).await?;
        let class_path = jvm::join(self.hadoop.class_path(&|_| ()).await?)?;
        let mut options = JVM_OPTIONS.to_vec();
        options.extend(SANDBOX_JVM_OPTIONS.iter().filter(|_| !self.hadoop.is_site()));
        let command = self.hadoop.command(&jar, "drover.mapreduce.Builder", &options, folder).await?;
        let command = cell.enclose(command, None)?;
        Builder::start(command, Request::default().add("classPath", class_path.display()).add("release", self.release))
            .await
    }

    async fn fetch(
        &self,
        jars: &[(PathBuf, &String)],
        folder: &Path,
        cell: &Cell,
        listener: Listener<'_>,
        cancel: &CancellationToken,
    ) -> Result<(), Fault> {
        let mut request = Request::default();
        request.pairs("copy", jars.iter().map(|(place, uri)| (place.display(), uri))).add("limit", FILE_BYTES);
        let command = self.command("drover.mapreduce.Fetch", &mut request, &[], folder, listener).await?;
        let (_, record) =
            process::run(cell.enclose_with_tokens(command, None).await?, self.time_limit, listener, cancel).await?;
        record.lacks_output.map(drop).ok_or_else(|| record.printed.quoted_in("the Java that copies jars has stopped"))
    }
}

fn check_size(sources: &BTreeMap<String, String>) -> Result<(), Fault> {
    let bytes: usize = sources.iter().map(|(name, text)| name.len() + text.len()).sum();
    if sources.len() > SOURCES || bytes > SOURCE_BYTES {
        let mib = SOURCE_BYTES >> 20;
        return Err(Fault::new(format!(
            "a program may have {SOURCES} sources of {mib} MiB in all: make a jar of this one"
        )));
    }
    Ok(())
}

/// As the user knows it.
fn name(path: &str) -> &str {
    path.rsplit('/').next().filter(|_| is_upload(path)).unwrap_or(path)
}
