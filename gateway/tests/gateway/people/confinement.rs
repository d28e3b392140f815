//! What users' code can reach on the gateway's machine.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use drover_client::Upload;
use drover_protocol::{Invocation, Outcome, Role};
use drover_testkit::Gateway;

use super::*;
use crate::programs::{java, site_launcher, steps_of};

pub fn script(files: &Files, name: &str, body: &str) -> String {
    let path = files.write(name, &format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

/// For a Pig that takes its script for the shell's: it logs the names of the commands that succeed.
fn trying(commands: &[(&str, String)]) -> Job {
    let lines: Vec<_> =
        commands.iter().map(|(name, it)| format!("({it}) >/dev/null 2>&1 && echo did {name} >&2")).collect();
    job([pig_script(Role::Stage, &[&(lines.join("\n") + "\ntrue")])])
}

/// Settings for where Hadoop's local mode writes.
fn local_folders(open: &Files) -> [String; 2] {
    ["hadoop.tmp.dir", "mapreduce.jobtracker.staging.root.dir"].map(|key| format!("{key}={}", open.path(key)))
}

fn done(run: &Run) -> Vec<&str> {
    assert_eq!(run.outcome(), &Outcome::Succeeded);
    run.log().into_iter().filter_map(|line| line.strip_prefix("did ")).collect()
}

#[tokio::test]
async fn code_reaches_no_secret_of_the_gateway_and_no_file_of_another_user() {
    let (files, data) = (Files::new(), Files::new());
    let pig = script(&files, "pig", "exec sh drover-step.pig");
    // By a link, as where a tool renews certificates or mounts secrets.
    symlink(data.write("password", "hunter2"), files.path("password")).unwrap();
    let cluster = format!("pig = '{pig}'\npassword-file = 'password'\nticket-cache = 'FILE:{}'", files.path("tickets"));
    files.write("keytab", "key");
    let config = files.write("config.toml", &format!("[clusters.site]\n{cluster}"));
    let variables = format!(
        "SITE_KEY=hunter2 HADOOP_CREDSTORE_PASSWORD=hunter2 SITE_NAME=ours KRB5_KTNAME=FILE:{}",
        files.path("keytab")
    );
    let program = script(&files, "gateway", &format!("{variables} exec '{PROGRAM}' \"$@\""));
    let (extra, open) = (files.write("extra", "hunter2"), Files::new());
    let options = ["--config", &config, "--hide", &extra, "--pass-env", "SITE_NAME", "--writable", &open.path("")];
    let company = Company::start_by(&program, files, "", &options);
    let (files, home, pid) =
        (&company.files, company.gateway.home().path().display().to_string(), company.gateway.pid());
    files.write("tickets", "made after the start");
    let mut uploads = Vec::new();
    for user in ["alice", "carol"] {
        let upload = Upload::read(data.write(user, user).as_ref()).unwrap();
        company.client(user).upload(&upload).await.unwrap();
        let found = Command::new("find").args([&home, "-name", &upload.id]).output().unwrap().stdout;
        uploads.push(format!("{}/content", String::from_utf8(found).unwrap().trim()));
    }

    let read = |path: &str| format!("cat '{path}'");
    let allowed = [
        ("public", read(&files.path("numbers"))),
        ("own-upload", read(&uploads[0])),
        ("own-folder", "mkdir a b && echo >a/c && mv a/c b".to_owned()),
        ("writable", format!("echo >{}", open.path("new"))),
        ("variable", "test $SITE_NAME = ours".to_owned()),
    ];
    let forbidden = [
        ("users", read(&files.path("users.toml"))),
        ("config", read(&config)),
        ("password", read(&data.path("password"))),
        ("keytab", read(&files.path("keytab"))),
        ("tickets", read(&files.path("tickets"))),
        ("extra", read(&extra)),
        ("link", format!("ln -s {extra} soft && cat soft")),
        ("hard-link", format!("ln {extra} hard")),
        ("audit-log", read(&format!("{home}/audit.log"))),
        ("home", format!("ls {home}")),
        ("history", format!("grep -rq alice {home}/history")),
        ("others-upload", read(&uploads[1])),
        ("environment", "env | grep hunter2".to_owned()),
        ("gateways-environment", format!("grep hunter2 /proc/{pid}/environ")),
        ("memory", format!(": </proc/{pid}/mem")),
        ("way-round", read(&format!("/proc/{pid}/root{extra}"))),
        ("launcher", format!(": >>{pig}")),
    ];
    let all = [&allowed[..], &forbidden].concat();
    let names = |commands: &[(&'static str, String)]| Vec::from_iter(commands.iter().map(|(name, _)| *name));
    assert_eq!(done(&company.submit("alice", &trying(&all)).await.finish().await), names(&allowed));

    // Unconfined, all succeeds, so the commands are sound. Some systems let only root open another process's memory.
    let alone = Gateway::start(&program, ["--pig", &pig]);
    let sound: Vec<_> = all.into_iter().filter(|(name, _)| *name != "memory").collect();
    assert_eq!(done(&run(&alone, trying(&sound).steps).await), names(&sound));

    // The gateway itself reads this file after a failure.
    let baited = job([pig_script(Role::Stage, &[&format!("ln -s {extra} drover-step.log; false")])]);
    let run = company.submit("alice", &baited).await.finish().await;
    assert!(matches!(run.outcome(), Outcome::Failed(_)) && !format!("{:?}", run.events).contains("hunter2"));
}

#[tokio::test]
async fn real_pig_runs_confined_and_gets_a_secret_setting_by_no_argument() {
    let (files, open) = (Files::new(), Files::new());
    let pig = script(&files, "pig", &format!("echo \"as $HADOOP_PROXY_USER: $*\" >&2\nexec '{PROGRAM}' pig \"$@\""));
    crate::programs::hadoop_jars();
    let settings = ["--pig-conf", "our.secret=hunter2 é", "--pig-conf", "mapreduce.output.basename=${our.secret}"];
    let site = ["--pig", &pig, "--pig-exec-type", "local", "--writable", &open.path("")];
    let [temporary, staging] = local_folders(&open);
    let staging = ["--pig-conf", &temporary, "--pig-conf", &staging];
    let company = Company::start(files, &[&site[..], &settings, &staging].concat());
    let steal = format!("fs -cat {}", company.files.path("users.toml"));
    let work = pig_script(Role::Stage, &[&company.files.load_numbers("a"), &open.store("a", "out"), "exec", &steal]);
    let run = company.submit("alice", &job([work])).await.finish().await;

    assert!(run.failure().1.contains("Permission denied"), "{:?} {:#?}", run.failure(), run.log());
    assert_eq!(fs::read_to_string(open.path("out/hunter2 é-m-00000")).unwrap(), "1\n2\n3\n");
    assert!(run.log().iter().any(|line| line.starts_with("as alice: -D") && !line.contains("hunter2")));
}

#[tokio::test]
async fn a_real_program_is_built_and_run_confined_and_as_its_user() {
    let (files, open) = (Files::new(), Files::new());
    let source = format!(
        "import java.io.*;
        import org.apache.hadoop.io.*;
        public class Map extends org.apache.hadoop.mapreduce.Mapper<LongWritable, Text, Text, Text> {{
          protected void map(LongWritable at, Text line, Context context) throws IOException, InterruptedException {{
            String seen;
            try (InputStream secret = new FileInputStream({:?})) {{ seen = \"read\"; }}
            catch (IOException refusal) {{ seen = refusal.getMessage().replaceAll(\".* [(]|[)]\", \"\"); }}
            String user = org.apache.hadoop.security.UserGroupInformation.getCurrentUser().getUserName();
            if (at.get() == 0) context.write(new Text(user), new Text(seen));
          }}
        }}",
        files.path("users.toml")
    );
    let (launcher, [temporary, staging]) = (Files::new(), local_folders(&open));
    let options = ["--hadoop", &site_launcher(&launcher), "--writable", &open.path("")];
    let company = Company::start(files, &[options, ["--hadoop-conf", &temporary, "--hadoop-conf", &staging]].concat());
    let invocation = Invocation { reduces: Some(0), ..crate::programs::invocation(&open, "numbers") };
    let steps = steps_of(java(&[("Map.java", &source)], ["Map", "", ""]), Some(invocation));
    let run = company.submit("alice", &job(steps)).await.finish().await;
    assert_eq!(run.outcome(), &Outcome::Succeeded);
    assert_eq!(fs::read_to_string(open.path("out/part-m-00000")).unwrap(), "alice\tPermission denied\n");

    let stolen = crate::programs::jar(&format!("file://{}", company.files.path("users.toml")), "");
    let run = company.submit("alice", &job(steps_of(stolen, None))).await.finish().await;
    assert!(run.failure().1.starts_with("there is no file"), "{:?}", run.failure());
}
