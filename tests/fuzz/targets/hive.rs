#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drover_fuzz::import(drover_import::Language::Hive, bytes));
