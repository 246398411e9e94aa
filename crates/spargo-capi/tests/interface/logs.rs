//! `ROCSPARSE_LAYER`, over the calls of `logged.c`.

use std::fs;
use std::path::Path;

use spargo::Device;

use crate::support::{Prefix, gcc, succeed, text};

/// `@` is any address.
const TRACE: &str = "
rocsparse_create_handle
rocsparse_get_pointer_mode,0
rocsparse_csrmv_analysis,111,1,1,1,@,@,@,@,@
rocsparse_dcsrmv,111,1,1,1,2.5,@,@,@,@,@,0,@
rocsparse_dcsrmv,111,1,1,1,1.23457e+06,@,@,@,@,@,nan,@
rocsparse_ccsrmv,112,-3,1,1,0.1,-100000,@,@,@,@,@,0.1,-100000,@
rocsparse_csrmv_clear,@
rocsparse_spmv,111,@,@,@,@,@,152,3,@,@
rocsparse_dcsrmv,111,1,1,1,1e-05,@,@,@,@,@,0,@
rocsparse_set_pointer_mode,0
rocsparse_dcsrgeam,0,1,2.5,@,1,@,@,@,0,@,1,@,@,@,@,@,@,@
rocsparse_set_pointer_mode,1
rocsparse_dcsrgeam,0,1,@,@,1,@,@,@,@,@,1,@,@,@,@,@,@,@
rocsparse_dprune_csr2csr_nnz,1,1,1,@,@,@,@,@,@,@,@,@
rocsparse_dgebsr2csr,1,1,@,@,@,@,1,1,@,@,@,@
rocsparse_csr2gebsr_nnz,1,1,1,@,@,@,@,@,2,3,@,@
rocsparse_dgebsr2gebsr_buffer_size,1,1,1,@,@,@,@,1,1,2,3,@
rocsparse_destroy_handle";

const BENCH: &str = "
./rocsparse-bench -f csrmv -r d --mtx <matrix.mtx>  --alpha 2.5 --beta 0
./rocsparse-bench -f csrmv -r d --mtx <matrix.mtx>  --alpha 1.23457e+06 --beta nan
./rocsparse-bench -f csrmv -r c --mtx <matrix.mtx>  --alpha 0.1 -100000 --beta 0.1 -100000
./rocsparse-bench -f csrmv -r d --mtx <matrix.mtx>  --alpha 1e-05 --beta 0
./rocsparse-bench -f prune_csr2csr_nnz -r d --mtx <matrix.mtx>
./rocsparse-bench -f gebsr2csr -r d --mtx <matrix.mtx>
./rocsparse-bench -f csr2gebsr_nnz --mtx <matrix.mtx>
./rocsparse-bench -f gebsr2gebsr_buffer_size -r d --mtx <matrix.mtx>";

const REASONS: [&str; 5] = [
    "rocsparse_set_mat_index_base: invalid_value: base is 5, not a rocsparse_index_base",
    "rocsparse_dcsrmv: invalid_pointer: beta is null",
    "rocsparse_dcsrmv: invalid_pointer: descr is null",
    "rocsparse_ccsrmv: invalid_size: m is -3",
    "rocsparse_csrmv_clear: invalid_handle: handle is null",
];

fn without_addresses(log: &str) -> String {
    let pieces = log.split(",0x").enumerate().map(|(index, piece)| match index {
        0 => piece,
        _ => piece.trim_start_matches(|digit: char| digit.is_ascii_hexdigit()),
    });
    pieces.collect::<Vec<_>>().join(",@")
}

#[test]
fn each_layer_goes_to_standard_error_or_to_its_file() {
    let Some(prefix) = Prefix::install(5) else { return };
    let program = prefix.build(&mut gcc(), &["logged"], "logged");
    let debug = REASONS.map(|reason| format!("\n{reason}\n")).concat();
    let layers = [("1", "TRACE", TRACE), ("2", "BENCH", BENCH), ("4", "DEBUG", &debug)];

    let mut to_files = prefix.command(&program, "cpu");
    assert_eq!(text(&succeed(&mut to_files).stderr), "");
    for (bit, name, expected) in layers {
        let variable = format!("ROCSPARSE_LOG_{name}_PATH");
        let mut alone = prefix.command(&program, "cpu");
        alone.env("ROCSPARSE_LAYER", bit).env(&variable, prefix.path("no/such/folder"));
        assert_eq!(without_addresses(&text(&succeed(&mut alone).stderr)), expected);

        fs::write(prefix.path(name), "an earlier run").unwrap();
        to_files.env(variable, prefix.path(name));
    }
    assert_eq!(text(&succeed(to_files.env("ROCSPARSE_LAYER", "7")).stderr), "");
    for (_, name, expected) in layers {
        assert_eq!(without_addresses(&fs::read_to_string(prefix.path(name)).unwrap()), expected);
    }
}

#[test]
fn a_file_is_emptied_once_a_process_and_a_descriptor_never() {
    let Some(prefix) = Prefix::install(5) else { return };
    let program = prefix.build(&mut gcc(), &["two_handles"], "two_handles");
    let handles = "\nrocsparse_create_handle\nrocsparse_destroy_handle".repeat(2);
    let log = prefix.path("log");
    for (path, kept) in [(log.as_path(), ""), (Path::new("/dev/stdout"), "an earlier run")] {
        fs::write(&log, "an earlier run").unwrap();
        let mut run = prefix.command(&program, "cpu");
        run.envs(["TRACE", "DEBUG"].map(|name| (format!("ROCSPARSE_LOG_{name}_PATH"), path)));
        let appended = fs::File::options().append(true).open(&log).unwrap();
        succeed(run.env("ROCSPARSE_LAYER", "5").stdout(appended));
        let logged = fs::read_to_string(&log).unwrap();
        let first = format!("{kept}\nrocsparse_destroy_dnvec_descr: invalid_pointer");
        assert!(logged.starts_with(&first) && logged.ends_with(&handles), "{logged}");
    }
}

#[test]
fn the_cpu_never_stands_in_for_a_missing_device() {
    let Some(prefix) = Prefix::install(5) else { return };
    let program = prefix.build(&mut gcc(), &["logged"], "logged");
    let mut refusals = vec![("cpus", "is not auto, cpu"), ("cuda:99", "internal_error")];
    if Device::gpu(0).is_err() {
        refusals.extend([("", "SPARGO_DEVICE=cpu"), ("auto", "SPARGO_DEVICE=cpu")]);
    }
    for (device, reason) in refusals {
        let output = prefix.command(&program, device).env("ROCSPARSE_LAYER", "4").output().unwrap();
        let log = text(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{device}");
        assert!(log.contains("rocsparse_create_handle: ") && log.contains(reason), "{log}");
    }
}

#[test]
fn a_name_that_is_not_implemented_says_so_once() {
    let Some(prefix) = Prefix::install(6) else { return };
    let program = prefix.build(&mut gcc(), &["missing"], "missing");
    let said = ["dcsritilu0_history", "create_hyb_mat"]
        .map(|name| format!("rocsparse_{name} is not implemented by spargo\n"));
    assert_eq!(text(&succeed(&mut prefix.command(program, "cpu")).stderr), said.concat());
}
