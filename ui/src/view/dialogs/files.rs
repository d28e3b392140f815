//! Asks for the user's files that a job needs. A run always asks, since a file may have been built anew.

use drover_protocol::Job;
use leptos::html::Button;
use leptos::prelude::*;

use crate::model::words::{t, tf};
use crate::state::{Builder, Catalog, Runner, Shell, Task, Uploads};
use crate::view::widgets::{file_button, file_label, prose};

pub fn files(job: Job, task: Task) -> AnyView {
    let (runner, builder, uploads) =
        (expect_context::<Runner>(), expect_context::<Builder>(), expect_context::<Uploads>());
    let paths: Vec<String> = job.uploads().into_iter().map(Into::into).collect();
    let choosers = paths.iter().map(|path| chooser(uploads, path.clone())).collect_view();
    let lacks_one = move || paths.iter().any(|path| uploads.file(path).is_none());
    // Enter then sends a job whose files are all chosen.
    let button = NodeRef::<Button>::new();
    button.on_load(|button| request_animation_frame(move || drop(button.focus())));
    let verb = match task {
        Task::Run => t("Run"),
        Task::Build => t("Build"),
        Task::Look | Task::History => t("Send"),
    };
    let shell = expect_context::<Shell>();
    let send = move |_| match task {
        Task::Run => runner.send(job.clone()),
        Task::Build => builder.send(job.clone()),
        Task::Look | Task::History => {
            shell.close_dialog();
            Catalog::get().looker.has_files.set_value(true);
            Catalog::get().retry();
        }
    };
    let about = tf(
        "These files go to the gateway when you press {verb}. \
         For a file on the server, begin its path with `file://` or `hdfs://`.",
        &[&verb],
    );
    view! {
        <p>{prose(&about)}</p>
        <ul class="files">{choosers}</ul>
        <div class="actions">
            <button class="primary" node_ref=button disabled=lacks_one on:click=send>
                {verb}
            </button>
        </div>
    }
    .into_any()
}

fn chooser(uploads: Uploads, path: String) -> AnyView {
    let (own, fault) = (StoredValue::new(path.clone()), RwSignal::new(None));
    let choose = move |file| fault.set(uploads.choose(&own.read_value(), file).err());
    let standing = move || {
        let chosen = uploads.file(&own.read_value()).map(|file| file_label(&file));
        chosen.or(fault.get()).unwrap_or_else(|| t("No file chosen").into())
    };
    view! {
        <li>
            <div>
                <strong>{path.clone()}</strong>
                <span class="help" role="status">
                    {standing}
                </span>
            </div>
            {file_button(t("Choose…"), tf("Choose {path}", &[&path]), "", Box::new(choose))}
        </li>
    }
    .into_any()
}
