//! The folders in which a run's steps hand rows on.
//!
//! A run's folder is `PARENT/drover-staging-RANDOM/RANDOM`. The outer one decides who may enter, so that all in the
//! inner one can be open to each engine, whichever user that runs as.

mod ledger;
mod place;

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use drover_client::Home;
use drover_protocol::{Action, Job, Statement};

use ledger::{Ledger, Note};
use place::{Gate, Place};

use crate::cluster::Cluster;
use crate::engines::Engines;
use crate::options::Options;
use crate::uploads::{PLAIN, can_name};

const PREFIX: &str = "drover-staging-";

pub struct Staging {
    place: Option<Place>,
    parent: String,
    gate: Gate,
    /// Whether HiveServer2 gets its uploads through the cluster, for want of a folder that it shares with the gateway.
    takes_uploads: bool,
    ledger: Ledger,
}

/// One run's folder, which does not exist until it is created.
pub struct Folder<'a> {
    staging: &'a Staging,
    place: &'a Place,
    gate: Gate,
    name: String,
    path: String,
    /// Files of this machine to copy into it.
    uploads: BTreeSet<String>,
    note: Option<Note>,
    may_exist: bool,
}

impl Staging {
    pub fn new(options: &Options, cluster: Option<Arc<Cluster>>) -> Result<Self> {
        let home = Home::from_environment().ok().map(|home| home.path().join("staging"));
        let parent = match &options.staging {
            Some(given) if options.sandbox => std::path::absolute(given)?,
            Some(given) => given.clone(),
            None if options.sandbox => home.clone().filter(|home| is_plain(home)).unwrap_or_else(env::temp_dir),
            None => PathBuf::from(format!("/tmp/drover-{}", user())),
        };
        let is_usable = parent.is_absolute() && is_plain(&parent);
        ensure!(is_usable || options.staging.is_none(), "--staging: the path must begin with /, and in ASCII {PLAIN}");
        let parent = parent.to_string_lossy().trim_end_matches('/').to_owned();
        let place = match cluster {
            _ if options.sandbox => Some(Place::Local),
            Some(cluster) => Some(Place::Cluster(cluster)),
            None => options.pig.is_some().then_some(Place::Pig),
        };
        // The same path on another cluster is another folder.
        let site = (&options.hadoop, &options.pig, env::var_os("HADOOP_CONF_DIR").filter(|_| !options.sandbox));
        let ledger = Ledger::new(home, format!("{parent} {site:?}"));
        let takes_uploads = options.hadoop.is_some() && options.uploads.is_none();
        let hive_users = BTreeSet::from(["hive", &options.user]).into_iter().filter(|name| can_name(name.as_ref()));
        let gate = match options.staging {
            Some(_) => Gate::Parent,
            None => Gate::Acl(Vec::from_iter(hive_users.map(|name| format!("user:{name}:--x"))).join(",")),
        };
        Ok(Self { place, parent, gate, takes_uploads, ledger })
    }

    /// Why a job cannot have a folder.
    pub fn check(&self) -> Result<()> {
        self.folder().map(drop)
    }

    /// The folder that the job needs, if any. From now on the job spells its path.
    pub async fn plan(&self, job: &mut Job, user: Option<&str>) -> Option<Folder<'_>> {
        let mut folder = self.folder().ok()?;
        folder.gate = self.gate.also_for(user);
        folder.stand_in(job);
        // If the cluster cannot be asked, the job will fail for that.
        if let (Place::Cluster(cluster), true) =
            (folder.place, self.takes_uploads && hive_uploads(job).next().is_some())
            && let Ok(site) = cluster.site().await
            && !site.file_system.starts_with("file:")
        {
            hive_uploads(job).for_each(|statement| folder.take_upload(statement, &site.file_system));
        }
        (job.staging.is_some() || !folder.uploads.is_empty()).then_some(folder)
    }

    fn folder(&self) -> Result<Folder<'_>> {
        let Some(place) = &self.place else {
            bail!("the job hands rows on in files, and this gateway was started without --hadoop or --pig")
        };
        ensure!(is_plain(self.parent.as_ref()), "the path of the folder for staging {PLAIN}: see --staging");
        let name = format!("{PREFIX}{}", crate::random_hex::<8>());
        let path = format!("{}/{name}/{}", self.parent, crate::random_hex::<12>());
        Ok(Folder {
            staging: self,
            place,
            gate: self.gate.clone(),
            name,
            path,
            uploads: BTreeSet::new(),
            note: None,
            may_exist: false,
        })
    }

    fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.parent)
    }
}

impl Folder<'_> {
    /// Puts its path wherever the job has its placeholder.
    fn stand_in(&self, job: &mut Job) {
        let Some(placeholder) = &job.staging else { return };
        let replace = |text: &mut String| *text = text.replace(placeholder, &self.path);
        for step in &mut job.steps {
            for statement in step.action.statements_mut() {
                [&mut statement.text].into_iter().chain(&mut statement.on_failure).for_each(replace);
            }
            match &mut step.action {
                Action::Pig { staged, .. } => staged.iter_mut().for_each(replace),
                Action::MapReduce(run) => {
                    let paths = run.inputs.iter_mut().chain(&mut run.output);
                    paths.chain(&mut run.arguments).chain(run.settings.values_mut()).for_each(replace);
                }
                Action::Hive { .. } | Action::Build(_) => (),
            }
        }
    }

    /// The statement ends with the path of an upload on this machine.
    fn take_upload(&mut self, statement: &mut Statement, file_system: &str) {
        let Some((command, local)) = statement.text.rsplit_once(' ') else { return };
        let name = local.rsplit('/').next().unwrap_or(local);
        self.uploads.insert(local.to_owned());
        statement.text = format!("{command} {}{}/{name}", file_system.trim_end_matches('/'), self.path);
        statement.on_failure = None;
    }

    /// Also removes what killed gateways have left.
    pub async fn create(&mut self, engines: &Engines) -> Result<()> {
        let Staging { parent, ledger, .. } = self.staging;
        let outer = self.staging.path(&self.name);
        (self.note, self.may_exist) = (ledger.note(&self.name), true);
        let created = self.place.create(engines, &self.gate, [parent, &outer, &self.path]).await;
        created.with_context(|| format!("cannot make a folder for staging in {parent} (--staging chooses another)"))?;
        for upload in &self.uploads {
            let copied = self.place.run(engines, &[vec!["-put", upload, &self.path]]).await;
            copied.context("cannot copy an upload to the cluster")?;
        }
        for (name, note) in ledger.abandoned(PREFIX) {
            if self.place.remove(engines, &self.staging.path(&name)).await.is_ok() {
                note.remove();
            }
        }
        Ok(())
    }

    pub async fn remove(self, engines: &Engines) -> Result<()> {
        if self.may_exist {
            let outer = self.staging.path(&self.name);
            let removed = self.place.remove(engines, &outer).await;
            removed.with_context(|| format!("the staging folder {outer} could not be removed"))?;
            self.note.into_iter().for_each(Note::remove);
        }
        Ok(())
    }
}

fn hive_uploads(job: &mut Job) -> impl Iterator<Item = &mut Statement> {
    let steps = job.steps.iter_mut().filter(|step| matches!(step.action, Action::Hive { .. }));
    steps.flat_map(|step| step.action.statements_mut()).filter(|statement| statement.upload.is_some())
}

/// Pig's commands have no quoting, Hadoop reads paths as globs, and Pig reads scripts in the machine's encoding.
fn is_plain(path: &Path) -> bool {
    can_name(path) && path.as_os_str().is_ascii()
}

fn user() -> String {
    let name = ["HADOOP_USER_NAME", "USER", "LOGNAME"].into_iter().find_map(|variable| env::var(variable).ok());
    let name = name.or_else(|| Some(env::home_dir()?.file_name()?.to_str()?.to_owned()));
    name.unwrap_or_default().replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}
