//! The clusters that a gateway serves, each with its engines started.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use drover_client::Home;

use crate::cluster::Cluster;
use crate::config::{Config, Plan};
use crate::engines::{Engines, Host};
use crate::hive::Server;
use crate::mapreduce::MapReduce;
use crate::options::Options;
use crate::pig::Launcher;
use crate::sandbox::Sandbox;
use crate::staging::Staging;

pub struct Site {
    pub name: String,
    pub engines: Engines,
    pub cluster: Option<Arc<Cluster>>,
    pub staging: Staging,
}

/// The default one comes first.
pub async fn start(options: &Options, config: &Config) -> Result<Vec<Site>> {
    let mut sites = Vec::new();
    for name in config.cluster_names(options)? {
        let site = async { Site::start(name, config.plan(name, options)?).await };
        sites.push(match config.clusters.contains_key(name) {
            true => site.await.with_context(|| format!("cluster `{name}`"))?,
            false => site.await?,
        });
    }
    Ok(sites)
}

impl Site {
    pub async fn start(name: &str, Plan { options, hive }: Plan) -> Result<Self> {
        let cluster = Cluster::at_site(&options)?.map(Arc::new);
        let staging = Staging::new(&options, cluster.clone())?;
        Ok(Self { name: name.to_owned(), engines: engines(&options, hive).await?, cluster, staging })
    }
}

async fn engines(options: &Options, hive: Option<Server>) -> Result<Engines> {
    let host = if options.sandbox {
        let (user, timeout) = (options.user.clone(), Duration::from_secs(options.hive_timeout));
        let login = |address, password| Server::plain(address, user, password, timeout);
        Host::Sandbox(Box::new(Sandbox::start(Home::from_environment()?, options, login).await?))
    } else {
        let pig = options.pig.as_ref().map(|pig| Launcher::find(pig, &options.pig_exec_type, &options.pig_conf));
        Host::Site { hive, pig: pig.transpose()? }
    };
    let mapreduce = MapReduce::new(options)?;
    Ok(Engines { host, mapreduce, pig_time_limit: Duration::from_secs(options.pig_time_limit.into()) })
}
