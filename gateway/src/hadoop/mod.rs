//! Runs Java classes of Drover's own on Hadoop's class path: a site's, or the sandbox's. It knows nothing of jobs.

mod site;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tokio::process::Command;
use tokio::sync::OnceCell;

use crate::jvm::{Classes, Report};
use crate::sandbox;
use crate::tether::find_program;

pub struct Hadoop {
    /// A site's `hadoop`. With none, it is the sandbox's jars, in local mode.
    launcher: Option<PathBuf>,
    /// Those of `--hadoop-conf`. A class that is run gets them only from its caller.
    pub settings: Vec<(String, String)>,
    class_path: OnceCell<Vec<PathBuf>>,
}

impl Hadoop {
    pub fn new(launcher: Option<&Path>, settings: Vec<(String, String)>) -> Result<Self> {
        let find = |name| find_program(name).with_context(|| format!("--hadoop: there is no {}", name.display()));
        Ok(Self { launcher: launcher.map(find).transpose()?, settings, class_path: OnceCell::new() })
    }

    pub fn is_site(&self) -> bool {
        self.launcher.is_some()
    }

    /// Hadoop's jars.
    pub async fn class_path(&self, report: Report<'_>) -> Result<&[PathBuf]> {
        let find = async || match &self.launcher {
            Some(launcher) => site::class_path(launcher).await,
            None => sandbox::hadoop_class_path(report).await,
        };
        Ok(self.class_path.get_or_try_init(find).await?)
    }

    /// Compiles the classes, unless the cache has them.
    pub async fn jar(&self, classes: &Classes, report: Report<'_>) -> Result<PathBuf> {
        classes.jar(self.class_path(report).await?, report).await
    }

    /// A command for `Tethered::spawn` that runs `main` of a [`Self::jar`], to add arguments and outputs to.
    /// It works in `folder`, and keeps its temporary files there. The JVM's `options` hold no spaces.
    pub async fn command(&self, jar: &Path, main: &str, options: &[&str], folder: &Path) -> Result<Command> {
        let options = [&["-Djava.io.tmpdir=."], options].concat();
        let mut command = match &self.launcher {
            Some(launcher) => site::command(launcher, jar, &options),
            None => {
                let mut command = sandbox::isolated(&[&[jar.to_owned()], self.class_path(&|_| ()).await?].concat())?;
                command.args(options);
                command
            }
        };
        command.arg(main).current_dir(folder);
        Ok(command)
    }
}
