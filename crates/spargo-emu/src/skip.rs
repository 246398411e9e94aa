//! What a test does when the machine lacks something that it needs.

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::{Mutex, PoisonError};
use std::{env, io};

/// Says, once a process, that the tests which need `what` are skipped.
///
/// `what` is one of `gpu`, `nvrtc`, `hiprtc`, `hip-headers`, `emulator` and `shared`; or for the C
/// library, `cc`, `cmake`, `pkg-config` and `rocsparse-header`.
///
/// # Panics
///
/// If `what` is in the comma-separated list `SPARGO_REQUIRE`.
#[track_caller]
pub fn skip(what: &str, why: &str) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

    let required = env::var("SPARGO_REQUIRE").unwrap_or_default();
    assert!(
        !required.split(',').any(|word| word.trim() == what),
        "SPARGO_REQUIRE asks for {what}, but {why}"
    );
    if SAID.lock().unwrap_or_else(PoisonError::into_inner).insert(what.to_owned()) {
        // The test harness would swallow `eprintln!`.
        let _ = io::stderr().write_all(format!("SKIPPED the {what} tests: {why}\n").as_bytes());
    }
}
