//! The life of a gateway: start, say where it is, serve, stop.

use std::io::Write;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;
use std::{env, future, io, process, thread};

use anyhow::{Context, Result, ensure};
use drover_client::{Home, RunningSandbox, TOKEN_VARIABLE};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::cluster::Cluster;
use crate::engines::{Engines, Host};
use crate::hive::Server;
use crate::http::{self, Access, Service};
use crate::jobs::Jobs;
use crate::mapreduce::MapReduce;
use crate::options::Options;
use crate::pig::Launcher;
use crate::sandbox::Sandbox;
use crate::staging::Staging;
use crate::uploads::Uploads;

pub const PASSWORD_VARIABLE: &str = "DROVER_HIVE_PASSWORD";
/// How long a stopping gateway waits for its jobs to clean up.
const CLEAN_UP_TIME: Duration = Duration::from_secs(60);
/// How long listeners get to receive the last events.
const FAREWELL_TIME: Duration = Duration::from_millis(50);

pub async fn serve(options: &Options) -> Result<()> {
    if let Some(folder) = &options.editor {
        ensure!(folder.join("index.html").is_file(), "--editor: there is no index.html in {}", folder.display());
    }
    let token = token()?;
    let uploads = Uploads::new(options.uploads.as_deref())?;
    let cluster = Cluster::at_site(options)?.map(Arc::new);
    let staging = Staging::new(options, cluster.clone())?;
    let engines = engines(options).await?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, options.port))
        .await
        .with_context(|| format!("cannot listen on port {} (--port chooses another)", options.port))?;
    let url = format!("http://{}", listener.local_addr()?);
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut signalled = async || tokio::select! { _ = interrupt.recv() => (), _ = terminate.recv() => () };

    if let Some(sandbox) = engines.sandbox() {
        let (url, token, hive_port) = (url.clone(), token.clone(), sandbox.hive_port);
        let running = RunningSandbox { url, token, pid: process::id(), hive_port, idle_seconds: options.idle };
        sandbox.home.announce(&running).context("cannot write the sandbox's address")?;
    }
    writeln!(io::stdout(), "{url}/#token={token}")?;

    let (jobs, stop) = (Jobs::new(engines, uploads, cluster, staging), CancellationToken::new());
    let access = Access { token, guests: options.allow_origin.clone() };
    let service = Service { access, jobs: jobs.clone(), editor: options.editor.clone(), stop: stop.clone() };
    tokio::spawn(http::serve(listener, Arc::new(service)));

    if options.watch_stdin {
        let stop = stop.clone();
        thread::spawn(move || {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            stop.cancel();
        });
    }
    let idle = async {
        match options.idle {
            Some(seconds) => jobs.idle_for(Duration::from_secs(seconds)).await,
            None => future::pending().await,
        }
    };
    tokio::select! { () = signalled() => (), () = stop.cancelled() => (), () = idle => () }

    let sandbox = jobs.engines.sandbox();
    sandbox.inspect(|sandbox| sandbox.home.withdraw());
    tokio::select! { () = jobs.close() => (), () = signalled() => (), () = sleep(CLEAN_UP_TIME) => () }
    if let Some(sandbox) = sandbox {
        sandbox.stop().await;
    }
    jobs.uploads.remove_all();
    jobs.engines.mapreduce.iter().for_each(MapReduce::remove_files);
    sleep(FAREWELL_TIME).await;
    Ok(())
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn token() -> Result<String> {
    let token = variable(TOKEN_VARIABLE).unwrap_or_else(crate::random_hex::<24>);
    ensure!(
        token.chars().all(|c| c.is_ascii_alphanumeric() || "-._~".contains(c)),
        "{TOKEN_VARIABLE} is part of an address, so it may hold only letters, digits and - . _ ~"
    );
    Ok(token)
}

async fn engines(options: &Options) -> Result<Engines> {
    let (user, timeout) = (options.user.clone(), Duration::from_secs(options.hive_timeout));
    // A server that checks no password still refuses an empty one.
    let no_password = || "none".to_owned();
    let host = if options.sandbox {
        let login = |address| Server { address, user, password: no_password(), timeout };
        Host::Sandbox(Box::new(Sandbox::start(Home::from_environment()?, options, login).await?))
    } else {
        let password = variable(PASSWORD_VARIABLE).unwrap_or_else(no_password);
        let hive = options.hive.clone().map(|address| Server { address, user, password, timeout });
        let pig = options.pig.as_ref().map(|pig| Launcher::find(pig, &options.pig_exec_type, &options.pig_conf));
        Host::Site { hive, pig: pig.transpose()? }
    };
    let mapreduce = MapReduce::new(options)?;
    Ok(Engines { host, mapreduce, pig_time_limit: Duration::from_secs(options.pig_time_limit.into()) })
}
