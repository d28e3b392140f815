//! Drover's editor. Views send commands to `state`, which applies them with `model` and tells the views what changed.

mod browser;
mod later;
mod model;
mod state;
mod view;

/// Smaller than the standard one, and quicker where each keystroke frees and builds a whole plan.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    console_error_panic_hook::set_once();
    browser::language::adopt();
    if let Some(placeholder) = leptos::prelude::document().get_element_by_id("loading") {
        placeholder.remove();
    }
    leptos::mount::mount_to_body(view::App);
}
