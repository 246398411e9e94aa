//! Finding cards, resetting them, and their two heaps.

use spargo_emu::StandIn;
use spargo_gpu::{Error, Heap, Platform};

use crate::{CUDA, HIP_7, HIPRTC_7, Installed, NVRTC_13, ask, launch, with};

fn survives_resets(platform: Platform, driver: Installed) {
    for round in 1..=3 {
        let old = platform.open(0).unwrap();
        let buffers =
            [Heap::Pool, Heap::Plain].map(|heap| old.allocate_from::<u8>(heap, 9).unwrap());
        launch(&old, 1).unwrap();
        assert_eq!(platform.open(0).unwrap(), old);

        ask(driver, "reset");
        let refusal = || launch(&old, 1).unwrap_err().to_string();
        assert!(refusal().contains("has been reset"), "{}", refusal());
        let new = platform.open(platform.current().unwrap()).unwrap();
        assert!(!new.same_card(&old) && refusal().contains("has been reset"));
        launch(&new, 1).unwrap();
        assert_eq!(ask(driver, "count_launches"), 2 * round);

        // The old buffers' addresses may be the new one's.
        let _kept = new.allocate_from::<u8>(Heap::Plain, 9).unwrap();
        let plain = ask(driver, "count_plain");
        drop(buffers);
        assert_eq!((ask(driver, "count_pooled"), ask(driver, "count_plain")), (0, plain));
    }
}

#[test]
fn a_card_that_was_reset_opens_anew_and_its_old_handles_are_refused() {
    with(&[CUDA, NVRTC_13], &[], || {
        survives_resets(Platform::Cuda, CUDA);
        assert_eq!(ask(CUDA, "count_pools"), 1);
    });
    with(&[HIP_7, HIPRTC_7], &[], || survives_resets(Platform::Hip, HIP_7));
}

fn keeps_heaps_apart(platform: Platform, driver: Installed) {
    let gpu = platform.open(0).unwrap();
    let counts = || ["count_pooled", "count_plain"].map(|count| ask(driver, count));
    let [pooled, plain] = counts();
    for (heap, expected) in [(Heap::Pool, [pooled + 1, plain]), (Heap::Plain, [pooled, plain + 1])]
    {
        let _buffer = gpu.allocate_from::<u8>(heap, 9).unwrap();
        assert_eq!(counts(), expected);
    }
    assert_eq!(counts(), [pooled, plain]);
}

#[test]
fn plain_memory_is_not_the_pool_s() {
    with(&[CUDA, NVRTC_13], &[], || keeps_heaps_apart(Platform::Cuda, CUDA));
    with(&[HIP_7, HIPRTC_7], &[], || keeps_heaps_apart(Platform::Hip, HIP_7));
}

#[test]
fn an_absent_card_is_told_from_an_unusable_one() {
    let cuda = |macros: &'static [&'static str]| (StandIn::Cuda, "libcuda.so", macros);
    let nothing_else = [("SPARGO_HIP", "absent"), ("SPARGO_NVRTC", "absent")];
    let absent = || assert!(matches!(Platform::preferred().open(0), Err(Error::NoCard { .. })));
    let unusable = |words: &str| {
        let error = Platform::preferred().open(0).unwrap_err();
        let says = matches!(&error, Error::Unavailable { cause, .. } if cause.contains(words));
        assert!(says, "{error:?}");
    };
    with(&[cuda(&["INIT=100"])], &nothing_else, absent);
    with(&[cuda(&["INIT=34"])], &nothing_else, absent);
    with(&[cuda(&["INIT=803"])], &nothing_else, || unusable("cuInit failed"));
    with(&[cuda(&["VERSION=11080"])], &nothing_else, || unusable("only CUDA 11.8"));
    with(&[cuda(&["CAPABILITY=61"])], &nothing_else, || unusable("capability 6.1"));
    with(&[CUDA], &nothing_else, || unusable("libnvrtc.so"));
    with(&[cuda(&["INIT=100"]), HIP_7], &[("SPARGO_HIPRTC", "absent")], || {
        unusable("libhiprtc.so")
    });
}
