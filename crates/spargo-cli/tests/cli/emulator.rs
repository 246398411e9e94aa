//! Each command that computes gives on an emulated GPU what it gives on the CPU.

use spargo_emu::AsCuda;

use crate::editing::numbers;
use crate::support::{Desk, PLATE, SPARGO, outcome};

#[test]
fn the_commands_agree_with_the_cpu() {
    let Some(cuda) = AsCuda::new() else { return };
    let desk = Desk::with(&[("plate.mtx", PLATE)]);
    let on_card = |line: &str| {
        outcome(
            cuda.apply(&mut desk.command(SPARGO)).args(line.split(' ')).args(["--device", "cuda"]),
        )
    };
    for line in [
        "spmv plate.mtx --alpha 2",
        "spmv plate.mtx --op t",
        "add plate.mtx plate.mtx --beta 0.5",
        "matmul plate.mtx plate.mtx",
        "matmul plate.mtx plate.mtx --mask plate.mtx",
        "prune plate.mtx --percent 40",
        "prune plate.mtx --percent 40 --block 2x2",
        "convert plate.mtx --transpose --block 3x2",
        "solve plate.mtx --rtol 1e-11",
        "solve plate.mtx --rtol 1e-11 --method bicgstab",
    ] {
        let (expected, found) = (
            numbers(desk.run(&format!("{line} --device cpu -o -")).output()),
            on_card(&format!("{line} -o -")),
        );
        found.assert_ends(0, "on cuda:0");
        let (found, largest) =
            (numbers(found.output()), expected.iter().fold(0.0, |most, it| it.abs().max(most)));
        assert_eq!(found.len(), expected.len(), "{line}");
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-8 * largest), "{line}");
    }
    assert!(on_card("devices").output().contains("Emulator"));
}
