//! MapReduce programs in Java, and the steps that build and run them.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use drover_client::Upload;
use drover_protocol::*;
use drover_testkit::Gateway;

use crate::support::*;

pub const STAGES: &str = include_str!("Stages.java");
pub const DRIVERS: &str = include_str!("Drivers.java");

/// Such as `Stages.java:7: `, for the line that ends in `// COMMENT`.
pub fn place(comment: &str) -> String {
    let find = |(name, text): (&str, &str)| {
        Some(format!("{name}:{}: ", text.lines().position(|line| line.ends_with(&format!("// {comment}")))? + 1))
    };
    [("Stages.java", STAGES), ("Drivers.java", DRIVERS)].into_iter().find_map(find).unwrap()
}

/// `classes` are the mapper, the combiner and the reducer, where "" is none.
pub fn java(sources: &[(&str, &str)], classes: [&str; 3]) -> Program {
    let sources = sources.iter().map(|&(name, text)| (name.to_owned(), text.to_owned())).collect();
    let [mapper, combiner, reducer] = classes.map(|name| Some(name.to_owned()).filter(|name| !name.is_empty()));
    Program { code: Code::Java { sources, mapper: mapper.unwrap(), combiner, reducer }, jars: Vec::new() }
}

pub fn stages(classes: [&str; 3]) -> Program {
    java(&[("Stages.java", STAGES)], classes)
}

/// The jar of `Drivers.java`, whose manifest names `Drivers`, with the further jar that it needs.
pub fn drivers(main_class: &str) -> Program {
    Program { jars: vec![jar_path("extra.jar")], ..jar(&jar_path("my drivers (1).jar"), main_class) }
}

pub fn jar(path: &str, main_class: &str) -> Program {
    let main_class = Some(main_class.to_owned()).filter(|name| !name.is_empty());
    Program { code: Code::Jar { jar: path.to_owned(), main_class }, jars: Vec::new() }
}

pub fn settings(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
    pairs.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())).collect()
}

/// From one file to the folder `out`, with both as arguments too.
pub fn invocation(files: &Files, input: &str) -> Invocation {
    let (input, output) = (files.path(input), files.path("out"));
    let arguments = vec![input.clone(), output.clone()];
    Invocation { arguments, inputs: vec![input], output: Some(output), ..Invocation::default() }
}

/// Its build, and perhaps a run.
pub fn steps_of(program: Program, invocation: Option<Invocation>) -> Vec<Step> {
    let build = Step { action: Action::Build(program), ..step(Role::Prepare, "program", []) };
    let run = |it| Step { action: Action::MapReduce(it), needs: vec![0], ..step(Role::Stage, "program", []) };
    [build].into_iter().chain(invocation.map(run)).collect()
}

/// Uploads the program's jars, and submits its steps.
pub async fn start(gateway: &Gateway, program: Program, invocation: Option<Invocation>) -> Run {
    let mut job = job(steps_of(program, invocation));
    for path in job.clone().uploads() {
        let upload = Upload::read(path.as_ref()).unwrap();
        gateway.client().upload(&upload).await.unwrap();
        job.files.insert(path.to_owned(), upload.id);
    }
    Run::submit(gateway, &job).await
}

pub async fn build(gateway: &Gateway, program: Program) -> Run {
    start(gateway, program, None).await.finish().await
}

pub async fn execute(gateway: &Gateway, program: Program, invocation: Invocation) -> Run {
    start(gateway, program, Some(invocation)).await.finish().await
}

/// The message of a failure that is blamed on the program's node.
#[track_caller]
pub fn message(run: &Run) -> &str {
    assert_eq!(run.failure().0, "program");
    run.failure().1
}

/// The maps and reduces of each job.
pub fn tasks(run: &Run) -> Vec<(u32, u32)> {
    run.select(|event| if let Event::Counters { job, .. } = event { Some((job.maps, job.reduces)) } else { None })
}

/// Takes the sorted lines out of the folder `out`, which must hold nothing else.
#[track_caller]
pub fn written(run: &Run, files: &Files) -> Vec<String> {
    assert_eq!((run.outcome(), run.warnings()), (&Outcome::Succeeded, Vec::new()));
    let mut lines = Vec::new();
    for file in fs::read_dir(files.path("out")).unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        assert!(name.starts_with("part-") || name == "_SUCCESS", "{name}");
        lines.extend(fs::read_to_string(file.path()).unwrap().lines().map(str::to_owned));
    }
    fs::remove_dir_all(files.path("out")).unwrap();
    lines.sort();
    lines
}

/// A site's launcher, with no cluster behind it.
pub fn site_launcher(files: &Files) -> String {
    let script = format!(
        "#!/bin/sh\nexport CLASSPATH='{}:{}'\n[ $1 = classpath ] && exec echo \"$CLASSPATH\"\nshift\n\
         exec '{}' -XX:TieredStopAtLevel=1 $HADOOP_CLIENT_OPTS org.apache.hadoop.util.RunJar \"$@\"\n",
        files.path(""),
        hadoop_jars().display(),
        tool("java").display(),
    );
    let path = files.write("hadoop", &script);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o700)).unwrap();
    path
}

pub fn jar_path(name: &str) -> String {
    static JARS: LazyLock<PathBuf> = LazyLock::new(build_jars);
    JARS.join(name).display().to_string()
}

fn build_jars() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("programs");
    let _ = fs::remove_dir_all(&folder);
    ["all/classes", "all/lib"].iter().for_each(|name| fs::create_dir_all(folder.join(name)).unwrap());
    fs::write(folder.join("Drivers.java"), DRIVERS).unwrap();
    let run = |name, arguments: &[&str]| {
        let mut command = Command::new(tool(name));
        command.arg("-J-XX:TieredStopAtLevel=1").args(arguments).env("CLASSPATH", hadoop_jars());
        assert!(command.current_dir(&folder).status().unwrap().success());
    };
    let shift = |name, to: &str| fs::rename(folder.join("all").join(name), folder.join(to).join(name)).unwrap();
    run("javac", &["-proc:none", "--release", "8", "-d", "all", "Drivers.java"]);
    shift("InClasses.class", "all/classes");
    shift("InLib.class", ".");
    shift("InExtra.class", ".");
    run("jar", &["cf", "all/lib/lib.jar", "InLib.class"]);
    run("jar", &["cf", "extra.jar", "InExtra.class"]);
    run("jar", &["cfe", "my drivers (1).jar", "Drivers", "-C", "all", "."]);
    run("jar", &["cf", "bare.jar", "-C", "all", "."]);

    let mut class = fs::read(folder.join("all/Drivers.class")).unwrap();
    class[7] = 44 + 99;
    fs::write(folder.join("Drivers.class"), class).unwrap();
    run("jar", &["cf", "future.jar", "Drivers.class"]);
    folder
}

/// The sandbox's, as an entry of a class path.
pub fn hadoop_jars() -> &'static Path {
    static JARS: LazyLock<PathBuf> = LazyLock::new(|| {
        assert!(Command::new(PROGRAM).arg("fetch").status().unwrap().success());
        let cache =
            env::var_os("XDG_CACHE_HOME").map_or_else(|| env::home_dir().unwrap().join(".cache"), PathBuf::from);
        let mut folders = fs::read_dir(cache.join("drover/jars")).unwrap().map(|entry| entry.unwrap().path());
        let is_pig = |path: &PathBuf| path.extension().is_none() && path.to_string_lossy().contains("/jars/pig-");
        folders.find(is_pig).unwrap().join("*")
    });
    &JARS
}

fn tool(name: &str) -> PathBuf {
    env::var_os("JAVA_HOME").map_or_else(|| name.into(), |home| Path::new(&home).join("bin").join(name))
}
