//! Java classes of Drover's own, which are compiled against an engine's jars on first use.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Report, cached, join, run_logged, tool};
use crate::tether::Tethered;

const JAR: &str = "drover.jar";
/// Java 8 is the oldest that a cluster may run, and its `javac` has no `--release`.
const OPTIONS: [&str; 9] = ["-proc:none", "-nowarn", "-encoding", "UTF-8", "-source", "8", "-target", "8", "-d"];

#[derive(Hash)]
pub struct Classes {
    /// Sources in Java 8, and resources, by path.
    pub files: &'static [(&'static str, &'static str)],
    /// A class to copy from the engine's first jar.
    pub borrowed: Option<&'static str>,
}

impl Classes {
    pub async fn jar(&self, engine: &[PathBuf], report: Report<'_>) -> Result<PathBuf> {
        // A jar's name holds its version.
        let versions: Vec<_> = engine.iter().map(|jar| jar.file_name()).collect();
        let folder = cached("classes", (self, versions), report, async |folder| {
            report("Compiling Drover's own classes, once");
            self.build(folder, engine).await.context("cannot build Drover's own classes")
        });
        Ok(folder.await?.join(JAR))
    }

    async fn build(&self, folder: &Path, engine: &[PathBuf]) -> Result<()> {
        let content = folder.join("content");
        for (name, text) in self.files {
            let path = content.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&content))?;
            fs::write(path, text)?;
        }
        let run = async |name: &str, arguments: &[&str]| {
            let mut command = Tethered::command(tool(name));
            command.arg("-J-XX:TieredStopAtLevel=1").args(arguments);
            command.env("CLASSPATH", join(engine)?).current_dir(&content);
            run_logged(&mut command, &folder.join("build.log"), || ()).await
        };
        let sources = self.files.iter().map(|file| file.0).filter(|name| name.ends_with(".java"));
        run("javac", &OPTIONS.into_iter().chain(["."]).chain(sources).collect::<Vec<_>>()).await?;
        if let Some(class) = self.borrowed {
            let lender = engine.first().and_then(|jar| jar.to_str()).context("the engine's jars are missing")?;
            run("jar", &["xf", lender, class]).await?;
        }
        run("jar", &["cf", &format!("../{JAR}"), "."]).await
    }
}
