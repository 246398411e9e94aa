//! The devices that tests run on. `SPARGO_TEST_DEVICES` narrows them to a comma-separated list of
//! `cpu`, `emulator` and `gpu`, and `SPARGO_TEST_TYPES` does so for pairs of types, such as `f32 I32`.

use std::sync::LazyLock;

use spargo_emu::{Emulator, Order, skip};
use spargo_gpu::compiler::Compiler;
use spargo_gpu::{Platform, Source};

use crate::Device;

/// Whether a pair of types runs in the emulator. Each that does runs at both warp widths and in
/// both thread orders.
#[derive(Clone, Copy)]
pub enum Emulated {
    No,
    Yes,
    /// Each kernel that it loads is also given to NVRTC and hiprtc.
    AndCompiled,
}

static CARD: LazyLock<crate::Result<Device>> = LazyLock::new(|| Device::gpu(0));
static PLAIN: LazyLock<Vec<Device>> = LazyLock::new(|| {
    [Emulator::new(32, Order::Reverse), Emulator::new(64, Order::Forward)]
        .into_iter()
        .filter_map(emulator)
        .collect()
});
static COMPILING: LazyLock<Vec<Device>> = LazyLock::new(|| {
    let narrow = Emulator::new(32, Order::Forward)
        .on_load(|source| compile(source, &["sm_75", "sm_90", "gfx1030"]));
    let wide = Emulator::new(64, Order::Reverse).on_load(|source| compile(source, &["gfx90a"]));
    [narrow, wide].into_iter().filter_map(emulator).collect()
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

/// Runs a case on each device. If it fails, the captured output says for which.
pub fn on_devices(types: &str, emulated: Emulated, case: fn(&Device)) {
    if !is_listed("SPARGO_TEST_TYPES", types) {
        return;
    }
    let emulators = match emulated {
        Emulated::No => &[][..],
        Emulated::Yes => &PLAIN,
        Emulated::AndCompiled => &COMPILING,
    };
    let cpu = is_wanted("cpu").then_some(Device::cpu());
    for device in cpu.iter().chain(emulators).chain(&real_card()) {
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
