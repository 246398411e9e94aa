//! The devices that tests run on. `SPARGO_TEST_DEVICES` narrows them to a comma-separated list of
//! `cpu`, `emulator` and `gpu`, and `SPARGO_TEST_TYPES` does so for pairs of types, such as `f32 I32`.

use std::sync::LazyLock;

use spargo_emu::{Emulator, Order, skip};
use spargo_gpu::compiler::Compiler;
use spargo_gpu::{Platform, Source};

use crate::Device;

/// Whether the build asked for every pair of types, on every emulator and compiler.
pub const IS_THOROUGH: bool = option_env!("SPARGO_TEST_ALL_TYPES").is_some();

/// How a pair of types runs in the emulator. If the tests are thorough, each but `No` means both warp
/// widths and all four architectures.
#[derive(Clone, Copy)]
pub enum Emulated {
    No,
    /// At this warp width.
    At(u32),
    /// At width 32, and each kernel that it loads is also compiled for sm_90.
    AndNvidia,
    /// At width 64, and compiled for gfx90a.
    AndAmd,
    /// At width 32, and compiled for sm_75 and gfx1030.
    AndOlderCards,
}

static CARD: LazyLock<crate::Result<Device>> = LazyLock::new(|| Device::gpu(0));
static PLAIN: LazyLock<[Option<Device>; 2]> = LazyLock::new(|| {
    [Emulator::new(32, Order::Reverse), Emulator::new(64, Order::Forward)].map(emulator)
});
static COMPILING: LazyLock<[Option<Device>; 3]> = LazyLock::new(|| {
    [
        Emulator::new(32, Order::Forward).on_load(|source| compile(source, &["sm_90"])),
        Emulator::new(64, Order::Reverse).on_load(|source| compile(source, &["gfx90a"])),
        Emulator::new(32, Order::Reverse).on_load(|source| compile(source, &["sm_75", "gfx1030"])),
    ]
    .map(emulator)
});

fn is_listed(variable: &str, name: &str) -> bool {
    std::env::var(variable).map_or(true, |list| list.split(',').any(|wanted| wanted == name))
}

fn is_wanted(kind: &str) -> bool {
    is_listed("SPARGO_TEST_DEVICES", kind)
}

/// The machine's card, if it has one.
pub fn real_card() -> Option<Device> {
    is_wanted("gpu")
        .then(|| CARD.clone().inspect_err(|error| skip("gpu", &error.to_string())).ok())?
}

/// Opens an emulator, if the machine can run one.
pub fn emulator(description: Emulator) -> Option<Device> {
    let open = || description.open().inspect_err(|error| skip("emulator", &error.to_string())).ok();
    is_wanted("emulator").then(open)?.map(Device::from)
}

/// As [`on_devices`], for a pair of types that may have been left out.
pub fn for_pair(types: &str, emulated: Emulated, case: fn(&Device)) {
    if is_listed("SPARGO_TEST_TYPES", types) {
        on_devices(types, emulated, case);
    }
}

/// Runs a case on each device. If it fails, the captured output says for which.
pub fn on_devices(types: &str, emulated: Emulated, case: fn(&Device)) {
    let emulators = match emulated {
        Emulated::No => &[][..],
        _ if IS_THOROUGH => &COMPILING[..],
        Emulated::At(width) => &PLAIN[width as usize / 64..][..1],
        Emulated::AndNvidia => &COMPILING[..1],
        Emulated::AndAmd => &COMPILING[1..2],
        Emulated::AndOlderCards => &COMPILING[2..],
    };
    let cpu = is_wanted("cpu").then_some(Device::cpu());
    for device in cpu.iter().chain(emulators.iter().flatten()).chain(&real_card()) {
        println!("{types} on {device}");
        case(device);
    }
}

fn compile(source: &Source, architectures: &[&str]) {
    static NVRTC: LazyLock<spargo_gpu::Result<Compiler>> =
        LazyLock::new(|| Platform::Cuda.compiler());
    static HIPRTC: LazyLock<spargo_gpu::Result<Compiler>> =
        LazyLock::new(|| Platform::Hip.compiler());

    for architecture in architectures {
        let (name, compiler) =
            if architecture.starts_with("sm_") { ("nvrtc", &*NVRTC) } else { ("hiprtc", &*HIPRTC) };
        match compiler.as_ref().map(|compiler| compiler.compile(source, architecture)) {
            Ok(Ok(_)) => {}
            Ok(Err(error)) => panic!("for {architecture} with {:?}, {error}", source.defines),
            Err(missing) => skip(name, &missing.to_string()),
        }
    }
}
