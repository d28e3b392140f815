//! The life of a gateway: start, say where it is, serve, stop.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;
use std::{future, io, process, thread};

use anyhow::{Context, Result, ensure};
use drover_client::RunningSandbox;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::config::Config;
use crate::history::History;
use crate::http::{Access, Door, Listener, Service};
use crate::jobs::Jobs;
use crate::mapreduce::MapReduce;
use crate::options::Options;
use crate::people::People;
use crate::sites;
use crate::uploads::Uploads;
use crate::{audit, sharing};

pub const PASSWORD_VARIABLE: &str = "DROVER_HIVE_PASSWORD";
/// How long a stopping gateway waits for its jobs to clean up.
const CLEAN_UP_TIME: Duration = Duration::from_secs(60);
/// How long listeners get to receive the last events.
const FAREWELL_TIME: Duration = Duration::from_millis(50);

pub async fn serve(options: &Options) -> Result<()> {
    if let Some(folder) = &options.editor {
        ensure!(folder.join("index.html").is_file(), "--editor: there is no index.html in {}", folder.display());
    }
    Listener::check(options)?;
    let uploads = Uploads::new(options.uploads.as_deref())?;
    let config = Config::load(options)?;
    let people = sharing::prepare(options, &config)?;
    let token = if let People::Owner { token } = &people { Some(token) } else { None };
    let sites = sites::start(options, &config).await?;
    let listener = Listener::bind(options).await?;
    let url = listener.url()?;
    let name = if options.sandbox { "sandbox".to_owned() } else { format!("port-{}", options.port) };
    let jobs = Jobs::new(sites, uploads, History::open(&options.history, &name)?)?;
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut signalled = async || tokio::select! { _ = interrupt.recv() => (), _ = terminate.recv() => () };

    if let Some((sandbox, token)) = jobs.sandbox().zip(token) {
        let (url, token, hive_port) = (url.clone(), token.clone(), sandbox.hive_port);
        let running = RunningSandbox { url, token, pid: process::id(), hive_port, idle_seconds: options.idle };
        sandbox.home.announce(&running).context("cannot write the sandbox's address")?;
    }
    writeln!(io::stdout(), "{url}/{}", token.map(|token| format!("#token={token}")).unwrap_or_default())?;
    audit::note("start", &[("url", &url)]);

    let stop = CancellationToken::new();
    let access = Access { has_tls: options.tls_cert.is_some(), guests: options.allow_origin.clone() };
    let door = Door::new(people, options.rate_limit);
    let service = Service { access, door, jobs: jobs.clone(), editor: options.editor.clone(), stop: stop.clone() };
    tokio::spawn(listener.serve(Arc::new(service)));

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

    let sandbox = jobs.sandbox();
    sandbox.inspect(|sandbox| sandbox.home.withdraw());
    let drain_time = Duration::from_secs(options.drain.into());
    if !drain_time.is_zero() {
        tokio::select! { () = jobs.drain() => (), () = signalled() => (), () = sleep(drain_time) => () }
    }
    tokio::select! { () = jobs.close() => (), () = signalled() => (), () = sleep(CLEAN_UP_TIME) => () }
    if let Some(sandbox) = sandbox {
        sandbox.stop().await;
    }
    jobs.uploads.remove_all();
    jobs.sites().flat_map(|site| &site.engines.mapreduce).for_each(MapReduce::remove_files);
    audit::note("stop", &[]);
    sleep(FAREWELL_TIME).await;
    Ok(())
}
