//! MapReduce programs that come as sources.

use std::fs;
use std::sync::LazyLock;

use drover_protocol::*;
use drover_testkit::Gateway;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::programs::*;
use crate::support::*;

static GATEWAY: LazyLock<Gateway> = LazyLock::new(|| Gateway::lazy_sandbox(PROGRAM));

fn problems(run: &Run) -> Vec<(&str, u32, u32, bool)> {
    run.select(|event| match event {
        Event::Source { problem, .. } => Some((problem.file.as_str(), problem.line, problem.column, problem.is_error)),
        _ => None,
    })
}

fn wild(files: &Files, pairs: &[(&str, &str)]) -> Invocation {
    Invocation { settings: settings(pairs), ..invocation(files, "numbers") }
}

#[tokio::test]
async fn each_problem_has_its_file_line_and_column() {
    let files = Files::new();
    let outside = format!("../../../../../../../..{}", files.path("Old.java"));
    let old = "class Old {\r\n  Object day = new java.util.Date(1, 2, 3);\r\n}";
    let bad = "class Bad {\n\tString 𝒳 = \"数\" + absent;\n  int n = \"\";\n}";
    let run = build(&GATEWAY, java(&[(&outside, old), ("a b/Bad.java", bad)], ["Bad", "", ""])).await;
    assert_eq!(
        problems(&run),
        [(&*outside, 2, 16, false), ("a b/Bad.java", 2, 20, true), ("a b/Bad.java", 3, 11, true)]
    );
    let words = "a b/Bad.java:2: cannot find symbol; symbol: variable absent; location: class Bad (and 1 more error)";
    assert_eq!(message(&run), words);
    assert!(!files.has("Old.java") && !files.has("Old.class"));
}

#[tokio::test]
async fn unchanged_sources_are_not_compiled_again() {
    let is_reused = |run: &Run| run.log().iter().any(|line| line.contains("unchanged"));
    let source =
        |number| format!("class Once extends org.apache.hadoop.mapreduce.Mapper {{ Object n = new Long({number}); }}");
    for (number, reused) in [(1, false), (1, true), (2, false), (1, true)] {
        let run = build(&GATEWAY, java(&[("Once.java", &source(number))], ["Once", "", ""])).await;
        assert_eq!((run.outcome(), is_reused(&run), problems(&run).len()), (&Outcome::Succeeded, reused, 1));
    }
}

#[tokio::test]
async fn classes_that_cannot_make_a_job_fail_the_build() {
    let sum = "org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer";
    for (classes, words) in [
        (["Wrods", "", ""], "the mapper `Wrods` does not exist: there is shop.Stages"),
        (["Words", "", "Absent"], "the reducer `Absent` does not exist"),
        (["Twin", "", ""], "could be any of shop.Stages$Other$Twin, shop.Stages$Twin"),
        (["Mean", "", ""], "the mapper shop.Stages.Mean is not a Mapper"),
        (["Words", "Words", ""], "the combiner shop.Stages.Words is not a Reducer"),
        (["Splitter", "", ""], "is abstract"),
        (["Inner", "", ""], "declare it static"),
        (["Picky", "", ""], "has no constructor without parameters"),
        (["Words", "", "OldCount"], "a job cannot mix them"),
        (["Keyed", "", ""], "takes keys of type Text, but it gets each line's offset as a LongWritable"),
        (["Words", "", sum], "takes values of type IntWritable, but the mapper shop.Stages.Words writes LongWritable"),
        (["Words", "Mean", ""], "writes values of type DoubleWritable, but must write the LongWritable that it gets"),
        (["Tagged", "", sum], "writes keys of type String, and Hadoop needs a WritableComparable"),
        (["Vague", "", "org.apache.hadoop.mapreduce.Reducer"], "needs their exact class"),
    ] {
        let run = build(&GATEWAY, stages(classes)).await;
        assert!(message(&run).contains(words), "{classes:?}: {}", message(&run));
    }
    for name in ["shop.Stages$Words", "shop.Stages.Words", "Stages.Words", "Words"] {
        assert_eq!(build(&GATEWAY, stages([name, "", "Mean"])).await.outcome(), &Outcome::Succeeded, "{name}");
    }
}

#[tokio::test]
async fn sources_that_cannot_be_built_are_refused() {
    let deep = format!("class Deep {{ int n = {}1{}; }}", "(".repeat(200_000), ")".repeat(200_000));
    for (name, text, words) in [
        ("notes.txt", "", "must end in .java"),
        ("Big.java", &" ".repeat(5 << 20), "4 MiB in all"),
        ("Deep.java", &deep, "StackOverflowError"),
        ("Text.java", "package org.apache.hadoop.io; class Text {}", "would be run instead"),
    ] {
        let run = build(&GATEWAY, java(&[(name, text)], ["Any", "", ""])).await;
        assert!(message(&run).contains(words), "{name}: {}", message(&run));
    }
}

#[tokio::test]
async fn the_driver_finds_the_types_in_both_apis_and_in_stock_classes() {
    let files = Files::new();
    files.write("_a,b [*] {c} ${d}", "to be\n数据 be\n");
    let stock = |name: &str| format!("org.apache.hadoop.mapreduce.lib.{name}");
    let (long_sum, int_sum) = (stock("reduce.LongSumReducer"), stock("reduce.IntSumReducer"));
    for (program, maps, reduces, counts) in [
        (stages(["Words", &long_sum, &long_sum]), None, Some(3), (1, 3)),
        (stages(["OldWords", "", "OldCount"]), Some(4), None, (4, 1)),
        (java(&[], [&stock("map.TokenCounterMapper"), &int_sum, ""]), None, Some(1), (1, 1)),
    ] {
        let counts_words = matches!(reduces, Some(3));
        let run =
            execute(&GATEWAY, program, Invocation { maps, reduces, ..invocation(&files, "_a,b [*] {c} ${d}") }).await;
        assert_eq!(written(&run, &files), ["be\t2", "to\t1", "数据\t1"]);
        assert_eq!(tasks(&run), [counts]);
        let own = Counter { group: "Shop".to_owned(), name: "words".to_owned(), value: 4 };
        let is_counted = |event: &Event| matches!(event, Event::Counters { job, .. } if job.counters.contains(&own));
        assert_eq!(run.events.iter().any(is_counted), counts_words);
        assert!(run.events.contains(&Event::Progress { step: 1, fraction: 1.0 }));
    }
}

#[tokio::test]
async fn any_number_of_maps_reads_each_line_once_and_keeps_inputs_apart() {
    let text = proptest::collection::vec("[a-c]{0,9}", 0..6);
    let folders = proptest::collection::vec(proptest::collection::vec(text, 5), 2);
    let mut random = TestRunner::deterministic();
    for maps in [2, 3, 23] {
        let (files, mut lines) = (Files::new(), Vec::new());
        for (folder, texts) in ["left", "right"].into_iter().zip(folders.new_tree(&mut random).unwrap().current()) {
            fs::create_dir(files.path(folder)).unwrap();
            files.write(&format!("{folder}/_hidden"), "no row\n");
            for (number, text) in texts.iter().enumerate() {
                files.write(
                    &format!("{folder}/{number}, %20"),
                    &text.iter().map(|it| format!("{it}\n")).collect::<String>(),
                );
                lines.extend(text.iter().map(|line| format!("{folder}\t{line}")));
            }
        }
        let inputs = vec![files.path("left"), files.path("right")];
        let run = execute(
            &GATEWAY,
            stages(["Tagged", "", ""]),
            Invocation { inputs, maps: Some(maps), ..invocation(&files, "") },
        )
        .await;
        lines.sort();
        assert_eq!((written(&run, &files), tasks(&run)), (lines, vec![(maps, 0)]));
    }
}

#[tokio::test]
async fn a_task_that_goes_wrong_fails_its_step_with_the_cause() {
    let memory = "the program ran out of memory (Java heap space): the setting mapreduce.map.memory.mb gives it more";
    for (deed, words) in [
        ("throw", place("throws") + "NumberFormatException: For input string: \"many\""),
        ("exit", place("exits") + "a task called System.exit, and so did not finish"),
        ("hoard", memory.to_owned()),
    ] {
        let files = Files::new();
        let invocation = wild(&files, &[("deed", deed), ("mapreduce.map.memory.mb", "128")]);
        let run = execute(&GATEWAY, stages(["Wild", "", ""]), invocation).await;
        assert_eq!(message(&run), words);
        assert!(run.log().contains(&&*format!("about to {deed}")));
    }
}

#[tokio::test]
async fn a_task_that_makes_no_progress_times_out() {
    let files = Files::new();
    let invocation = wild(&files, &[("deed", "loop"), ("mapreduce.task.timeout", "3000")]);
    let run = execute(&GATEWAY, stages(["Wild", "", ""]), invocation).await;
    assert!(message(&run).contains("a task read and wrote nothing for 3 s"), "{}", message(&run));
    // On a loaded machine, the time may be up before the mapper starts.
    assert!(message(&run).starts_with(&place("loops")) || !run.log().contains(&"about to loop"), "{}", message(&run));
}

#[tokio::test]
async fn a_setting_that_hadoop_would_change_is_refused() {
    for (value, words) in [("${user.name}", "has no way to quote it"), ("\u{1}", "holds a control character")] {
        let run = execute(&GATEWAY, stages(["Wild", "", ""]), wild(&Files::new(), &[("deed", value)])).await;
        assert!(message(&run).contains("`deed`") && message(&run).contains(words), "{}", message(&run));
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_build_passes_a_running_job_and_outlives_its_compiler() {
    use crate::processes::*;

    let (gateway, files) = (Gateway::lazy_sandbox(PROGRAM), Files::new());
    let program = || stages(["Wild", "", ""]);
    assert_eq!(build(&gateway, program()).await.outcome(), &Outcome::Succeeded);
    let compiler = engine(&gateway);
    let mut endless = start(&gateway, program(), Some(wild(&files, &[("deed", "loop")]))).await;
    endless.until_logged("about to loop").await;

    signal("KILL", compiler);
    eventually("the compiler is gone", || stat(compiler).is_none()).await;
    let task = engine(&gateway);
    assert_eq!(build(&gateway, program()).await.outcome(), &Outcome::Succeeded);

    gateway.client().cancel(&endless.id).await.unwrap();
    assert_eq!((endless.finish().await.outcome(), stat(task)), (&Outcome::Cancelled, None));
    let entries = |path| fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
    let own =
        entries(gateway.home().path().to_owned()).find(|path| path.to_string_lossy().contains("programs-")).unwrap();
    eventually("only the lock is left", || entries(own.clone()).count() == 1).await;
}
