//! MapReduce programs that come as jars, and programs of both kinds at a site.

use std::fs;
use std::sync::LazyLock;

use drover_protocol::*;
use drover_testkit::Gateway;

use crate::programs::*;
use crate::support::*;

static GATEWAY: LazyLock<Gateway> = LazyLock::new(|| Gateway::lazy_sandbox(PROGRAM));

const DOUBLED: [&str; 3] = ["1\t2 kg!", "2\t4 kg!", "3\t6 kg!"];

fn main_classes(run: &Run) -> Vec<String> {
    run.select(|event| if let Event::MainClasses { classes, .. } = event { Some(classes.clone()) } else { None })
        .concat()
}

#[tokio::test]
async fn a_build_lists_the_main_classes_and_runs_none() {
    let all = ["Drivers", "Drivers$Careless", "Drivers$Echo", "Drivers$Endless", "Drivers$Loud"];
    let run = build(&GATEWAY, drivers("Loud")).await;
    assert_eq!((run.outcome(), main_classes(&run)), (&Outcome::Succeeded, all.map(String::from).into()));

    let files = Files::new();
    let (bare, text) = (jar_path("bare.jar"), files.write("notes.jar", "text"));
    for (program, words, listed) in [
        (jar(&bare, ""), "`bare.jar` has several main classes, so name one: Drivers, Drivers$Careless,", 5),
        (jar(&bare, "Divers"), "the main class `Divers` does not exist: there is Drivers,", 5),
        (jar(&bare, "InLib"), "the main class InLib has no method `public static void main(String[])`", 5),
        (jar(&jar_path("extra.jar"), ""), "`extra.jar` has no class with a main method", 0),
        (jar(&jar_path("future.jar"), ""), "the class Drivers needs Java 99, and Hadoop runs on Java 17", 1),
        (jar(&text, ""), "`notes.jar` is not a jar", 0),
        (Program { jars: vec![text.clone()], ..drivers("") }, "`notes.jar` is not a jar", 0),
        (jar(&format!("file://{}", files.path("absent.jar")), ""), "there is no file `file:///", 0),
    ] {
        let run = build(&GATEWAY, program).await;
        assert!(message(&run).starts_with(words), "{}", message(&run));
        assert_eq!(main_classes(&run).len(), listed, "{words}");
    }
}

#[tokio::test]
async fn sources_compile_against_further_jars() {
    let source = "class Marked extends org.apache.hadoop.mapreduce.Mapper { String mark = InExtra.mark(); }";
    let program = java(&[("Marked.java", source)], ["Marked", "", ""]);
    let with_jar = Program { jars: vec![jar_path("extra.jar")], ..program.clone() };
    assert_eq!(build(&GATEWAY, with_jar).await.outcome(), &Outcome::Succeeded);
    assert!(message(&build(&GATEWAY, program).await).contains("cannot find symbol"));
}

#[tokio::test]
async fn a_plain_driver_gets_its_counts_and_all_its_classes() {
    let files = Files::new();
    let program = Program { jars: drivers("").jars, ..jar(&format!("file://{}", jar_path("my drivers (1).jar")), "") };
    let run =
        execute(&GATEWAY, program, Invocation { maps: Some(3), reduces: Some(2), ..invocation(&files, "numbers") })
            .await;
    assert_eq!((written(&run, &files), tasks(&run)), (DOUBLED.map(String::from).into(), vec![(3, 2)]));

    let run = execute(&GATEWAY, Program { jars: Vec::new(), ..drivers("") }, invocation(&files, "numbers")).await;
    assert!(message(&run).ends_with(": the class InExtra is missing: add the jar that holds it"), "{}", message(&run));
}

#[tokio::test]
async fn arguments_and_settings_arrive_as_they_are() {
    let files = Files::new();
    let motto = " <a href=\"x\"> & ]]> ${unbound}\t数据\r\n";
    let arguments = [&files.path("said"), "-Da=b", "", "two words", "'$HOME' * \0 数\n"].map(String::from).to_vec();
    let said = format!("{}|{motto}|null", arguments.join("|"));
    let invocation = Invocation { arguments, settings: settings(&[("motto", motto)]), ..Invocation::default() };
    let run = execute(&GATEWAY, drivers("Drivers.Echo"), invocation).await;
    assert_eq!(fs::read_to_string(files.path("said")).unwrap(), said);
    assert_eq!(message(&run), "the program exited with code 7. It printed: 0 | 1 | 2 | … | 19997 | 19998 | 19999");
    assert!(run.log().len() < 10_000 && run.log().last().unwrap().ends_with("the rest is left out"));
}

#[tokio::test]
async fn a_job_is_followed_to_its_end_whatever_its_driver_does() {
    let files = Files::new();
    let run = execute(&GATEWAY, drivers("Careless"), invocation(&files, "numbers")).await;
    assert_eq!(written(&run, &files), DOUBLED);

    files.write("words", "1\nx\n");
    let run = execute(&GATEWAY, drivers("Careless"), invocation(&files, "words")).await;
    assert_eq!(message(&run), place("parses") + "NumberFormatException: For input string: \"x\"");
    assert_eq!(tasks(&run), [(1, 1)]);
}

#[tokio::test]
async fn a_driver_that_writes_no_output_is_quoted() {
    let invocation = Invocation { arguments: Vec::new(), ..invocation(&Files::new(), "numbers") };
    let run = execute(&GATEWAY, drivers(""), invocation).await;
    assert_eq!(
        message(&run),
        "the program ended without writing its output folder. It printed: Usage: drivers <in> <out>"
    );
}

#[tokio::test]
async fn an_endless_driver_is_stopped_at_the_time_limit() {
    let gateway = Gateway::start(PROGRAM, ["--sandbox", "--lazy", "--hadoop-time-limit", "4"]);
    let run = execute(&gateway, drivers("Endless"), Invocation::default()).await;
    assert!(message(&run).ends_with("stopped after 4 s, the gateway's --hadoop-time-limit"), "{}", message(&run));
}

#[tokio::test]
async fn a_site_runs_programs_with_its_own_launcher_and_settings() {
    let files = Files::new();
    let property = |name, value, is_final| {
        format!("<property><name>{name}</name><value>{value}</value><final>{is_final}</final></property>")
    };
    let properties = [
        property("mapreduce.job.reduces", "4", false),
        property("mapreduce.cluster.local.dir", &files.path("local"), false),
        property("mapreduce.jobtracker.staging.root.dir", &files.path("staging"), false),
        property("mapreduce.job.queuename", "etl", true),
    ];
    files.write("mapred-site.xml", &format!("<configuration>{}</configuration>", properties.concat()));
    let gateway =
        Gateway::start(PROGRAM, ["--hadoop", &site_launcher(&files), "--hadoop-conf", "mapreduce.job.reduces=2"]);

    let run = execute(&gateway, drivers("Careless"), invocation(&files, "numbers")).await;
    assert_eq!((run.outcome(), tasks(&run)), (&Outcome::Succeeded, vec![(1, 2)]));
    assert!(files.has("out/part-r-00001") && files.has("local"));

    let settings = settings(&[("mapreduce.job.queuename", "fast")]);
    let run =
        execute(&gateway, stages(["Words", "", ""]), Invocation { settings, ..invocation(&files, "numbers") }).await;
    assert_eq!(message(&run), "the site does not let a job change the setting `mapreduce.job.queuename`");

    let run =
        build(&gateway, java(&[("New.java", "class New { Object o = java.util.List.of(); }")], ["New", "", ""])).await;
    assert!(message(&run).starts_with("New.java:1: cannot find symbol"), "Java 8 has no List.of");
}
