//! Hadoop's client, the file system, YARN, Pig, and the folder for staging.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Result, ensure};
use drover_protocol::Job;
use tokio::time::sleep;

use super::Report;
use crate::engines::Engine;
use crate::lock;
use crate::pig::Ending;
use crate::sites::Site;

const PIG_TIME: Duration = Duration::from_secs(120);
/// No application has it.
const TAG: &str = "drover-doctor";

pub async fn examine(report: &mut Report, site: &Site, user: Option<&str>) {
    let failures = report.failures;
    if let Some(cluster) = site.cluster.as_ref().map(|cluster| cluster.acting_for(user)) {
        match cluster.site().await {
            Err(error) => report.fail("Hadoop", error),
            Ok(found) => {
                let listed = cluster.fs(&["-test", "-d", "/"]).await;
                report.judge("Hadoop", listed.map(|()| format!("{} answers", found.file_system)));
                if found.has_yarn {
                    let asked = cluster.applications(TAG, &[], &[]).await;
                    report.judge("YARN", asked.map(|_| "the ResourceManager answers"));
                    cluster.forget(TAG).await;
                }
            }
        }
    }
    if site.engines.present().any(|engine| engine == Engine::Pig) {
        report.judge("Pig", pig(site).await.map(|()| "it starts, reaches the file system, and has piggybank"));
    }
    if report.failures == failures && site.staging.check().is_ok() {
        report.judge("Staging", staging(site, user).await.map(|()| "a folder was made and removed"));
    }
}

async fn pig(site: &Site) -> Result<()> {
    let script = "fs -test -d /\n\
        a = LOAD 'nothing' USING org.apache.pig.piggybank.storage.CSVExcelStorage() AS (n:int);\nDESCRIBE a;\n";
    let (error, last) = (Mutex::new(None), Mutex::new(String::new()));
    let listener = |_, line: &str| {
        if line.contains("ERROR") {
            lock(&error).get_or_insert(line.to_owned());
        }
        line.clone_into(&mut lock(&last));
    };
    let ending = site.engines.run_pig(script, None, &Default::default(), &listener, sleep(PIG_TIME)).await?;
    ensure!(ending != Ending::Stopped, "a short script has not ended after {} s", PIG_TIME.as_secs());
    let said = lock(&error).take().unwrap_or_else(|| lock(&last).clone());
    ensure!(ending == Ending::Succeeded, "a short script with piggybank failed: {said}");
    Ok(())
}

async fn staging(site: &Site, user: Option<&str>) -> Result<()> {
    let mut job = Job { staging: Some("/drover-staging-doctor".to_owned()), ..Job::default() };
    let Some(mut folder) = site.staging.plan(&mut job, user).await else { return site.staging.check() };
    let created = folder.create(&site.engines).await;
    created.and(folder.remove(&site.engines).await)
}
