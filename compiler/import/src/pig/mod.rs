use crate::builder::Builder;
use crate::report::Finding;
use crate::source::Sources;

pub fn import(sources: &Sources, builder: &mut Builder) {
    builder.keep("script", sources.script(), 0, Finding::no_component("pig"));
}
