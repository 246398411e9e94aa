use spargo::{Complex, Csr, I32, I64};

use super::*;
use crate::ErrorKind;

/// The suite's entries, in millions.
const SUITE: [f64; 10] = [55.8, 55.7, 61.7, 52.6, 48.0, 45.4, 65.2, 48.0, 40.8, 44.9];

#[test]
fn the_suite_has_its_stated_sizes() {
    for (recipe, millions) in Recipe::SUITE.iter().zip(SUITE) {
        assert_eq!((recipe.suite_entries() as f64 / 1e5).round() / 10.0, millions, "{recipe}");
    }
}

#[test]
#[ignore = "draws 500 million entries"]
fn the_suite_is_drawn_at_its_stated_sizes() {
    for &recipe in Recipe::ALL {
        let a: Csr<f32> = generate(recipe, None).unwrap();
        let ratio = a.nnz() as f64 / recipe.suite_entries() as f64;
        assert!((ratio - 1.0).abs() < 1e-3, "{recipe}: {}", a.nnz());
    }
}

#[test]
fn every_recipe_scales_from_one_entry_up() {
    for &recipe in Recipe::ALL {
        for entries in [1, 2, 7, 30, 100, 1000, 20_000, 300_000] {
            let a: Csr<Complex<f32>> = generate(recipe, Some(entries)).unwrap();
            let slack = 8.0 + 1.5 * (entries as f64).powf(0.75);
            assert!(
                a.nnz().abs_diff(entries) as f64 <= slack,
                "{recipe}: {} for {entries}",
                a.nnz()
            );
            assert!(a.nnz() > 0 && a.pattern().is_canonical(), "{recipe} at {entries}");
            let inside = |part: f32| part != 0.0 && part.abs() < 1.0;
            assert!(a.values().to_vec().unwrap().iter().all(|v| inside(v.re) && inside(v.im)));
        }
    }
}

#[test]
fn threads_do_not_change_the_matrix() {
    for &recipe in Recipe::ALL {
        let [one, five] = [1, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let a: Csr<f64, I64> = pool.install(|| generate(recipe, Some(150_000))).unwrap();
            (a.pattern().offsets().to_vec(), a.pattern().columns().to_vec(), a.values().to_vec())
        });
        assert!(one == five, "{recipe}");
    }
}

#[test]
fn a_stencil_couples_grid_neighbours() {
    let a: Csr<f64> = generate(Recipe::Stencil7, Some(135)).unwrap();
    let (offsets, columns) = (a.pattern().offsets().to_vec().unwrap(), a.pattern().columns());
    let centre = columns.slice(offsets[13] as usize..offsets[14] as usize);
    assert_eq!(centre.to_vec().unwrap(), [4, 10, 12, 13, 14, 16, 22]);
}

#[test]
fn the_families_have_their_stated_traits() {
    let drawn = |recipe| generate::<f32, I32>(recipe, Some(400_000)).unwrap();
    let lengths = |a: &Csr<f32>| -> Vec<_> {
        a.pattern().offsets().to_vec().unwrap().windows(2).map(|ends| ends[1] - ends[0]).collect()
    };
    let peers = lengths(&drawn(Recipe::Peers));
    assert_eq!((peers.iter().filter(|&&len| len == 0).count() * 100 + 5000) / peers.len(), 75);

    let authors = drawn(Recipe::Authors);
    assert!((7..=9).contains(&(authors.nnz() / authors.shape().0)), "{authors:?}");
    assert!(lengths(&authors).into_iter().max() > Some(200));

    let control = drawn(Recipe::Control);
    assert_eq!(lengths(&control)[1599], 1440);
    assert!(lengths(&control.transpose().unwrap())[1599] >= 1599);
}

#[test]
fn impossible_sizes_and_names_are_refused() {
    let kind = |entries| generate::<f32, I32>(Recipe::Road, Some(entries)).unwrap_err().kind();
    assert_eq!(kind(0), ErrorKind::Invalid);
    assert!(matches!(kind(1 << 31), ErrorKind::Type | ErrorKind::OutOfMemory));
    assert!(matches!(kind(usize::MAX), ErrorKind::Type | ErrorKind::OutOfMemory));
    assert_eq!("fem3".parse::<Recipe>().unwrap(), Recipe::Fem3);
    assert!("fem".parse::<Recipe>().unwrap_err().to_string().contains("stencil7, stencil27"));
}
