//! Every plan follows the rules in the crate's documentation.

use std::thread;

use fastrand::Rng;
use spargo_emu::{Emulator, Order};

use crate::testing::{Columns, Emulated, Sample, assert_same, emulator, on_devices, small_values};
use crate::{
    AddPlan, Base, Csr, CsrView, DenseView, DenseViewMut, Device, Error, GalerkinPlan, Layout,
    MatmulPlan, Op, Result, Slice, SpmmPlan, SpmvPlan, TransposePlan, Vector, spmm,
};

const SIDE: usize = 300;
const COLUMNS: usize = 9;

/// Runs a plan on A and some dense items, into an output that its `Case` made.
type Run = Box<dyn Fn(CsrView<'_, f64>, Slice<'_, f64>, &mut Csr<f64>) -> Result<()> + Sync>;

struct Case {
    name: &'static str,
    run: Run,
    /// The same result without a plan. A product's is the values of a diagonal matrix.
    expected: Csr<f64>,
}

fn product(
    name: &'static str,
    (a, x): (&Csr<f64>, &Vector<f64>),
    (op, columns, layout): (Op, usize, Layout),
) -> Case {
    let (shape, len) = ((SIDE, columns), SIDE * columns);
    let mut expected = Csr::identity(a.device(), len).unwrap();
    let y = DenseViewMut::new(shape, layout, expected.values_mut()).unwrap();
    spmm(op, 1.0, a, DenseView::new(shape, layout, x.as_slice().slice(0..len)).unwrap(), 0.0, y)
        .unwrap();
    let run: Run = if columns == 1 {
        let plan = SpmvPlan::with_op(a, op).unwrap();
        Box::new(move |a, x, c| {
            plan.run(1.0, a, x.slice(0..len), 0.0, c.values_mut().on(a.device())?)
        })
    } else {
        let plan = SpmmPlan::with_op(a, op, columns).unwrap();
        Box::new(move |a, x, c| {
            let y = DenseViewMut::new(shape, layout, c.values_mut())?.on(a.device())?;
            plan.run(1.0, a, DenseView::new(shape, layout, x.slice(0..len))?, 0.0, y)
        })
    };
    Case { name, run, expected }
}

/// A matrix with unsorted rows, repeats and one long row, so that every plan needs scratch.
fn cases(device: &Device) -> (Csr<f64>, Vector<f64>, Vec<Case>) {
    let rng = &mut Rng::with_seed(1);
    let lengths: Vec<_> = (0..SIDE).map(|row| if row == 7 { 3000 } else { row % 5 }).collect();
    let a = Sample::random(rng, &lengths, SIDE, Columns::Anywhere).on(device, Base::One);
    let x = Vector::from_slice(device, &small_values(rng, SIDE * COLUMNS)).unwrap();
    let (sum, transposition) =
        (AddPlan::new(a.pattern(), a.pattern()).unwrap(), TransposePlan::new(a.pattern()).unwrap());
    let (doubled, transposed) =
        (sum.run(1.0, &a, 1.0, &a).unwrap(), transposition.run(&a).unwrap());
    Sample::of(&a.add(&a).unwrap()).assert_is(&doubled, "add");
    Sample::of(&transposed).canonical().assert_is(&a.transpose().unwrap(), "transpose");
    let square = MatmulPlan::new(a.pattern(), a.pattern()).unwrap();
    let cube = GalerkinPlan::new(a.pattern(), a.pattern(), a.pattern()).unwrap();
    let (squared, cubed) = (square.run(&a, &a).unwrap(), cube.run(&a, &a, &a).unwrap());
    Sample::of(&a.matmul(&squared).unwrap()).assert_is(&cubed, "galerkin");
    let cases = vec![
        Case {
            name: "matmul",
            run: Box::new(move |a, _, c| square.run_into(a, a, c)),
            expected: squared,
        },
        Case {
            name: "galerkin",
            run: Box::new(move |a, _, c| cube.run_into(a, a, a, c)),
            expected: cubed,
        },
        product("spmv", (&a, &x), (Op::None, 1, Layout::RowMajor)),
        product("transposed spmv", (&a, &x), (Op::Transpose, 1, Layout::RowMajor)),
        product("spmm", (&a, &x), (Op::None, COLUMNS, Layout::ColumnMajor)),
        product("transposed spmm", (&a, &x), (Op::Transpose, COLUMNS, Layout::RowMajor)),
        product("spmm by columns", (&a, &x), (Op::Transpose, 2, Layout::RowMajor)),
        Case {
            name: "add",
            run: Box::new(move |a, _, c| sum.run_into(1.0, a, 1.0, a, c)),
            expected: doubled,
        },
        Case {
            name: "transpose",
            run: Box::new(move |a, _, c| transposition.run_into(a, c)),
            expected: transposed,
        },
    ];
    (a, x, cases)
}

impl Case {
    fn blank(&self) -> Csr<f64> {
        let zeros = Vector::zeros(self.expected.device(), self.expected.nnz()).unwrap();
        Csr::from_pattern(self.expected.pattern().clone(), zeros).unwrap()
    }

    fn run_on(&self, stream: &Device, a: &Csr<f64>, x: &Vector<f64>, c: &mut Csr<f64>) {
        (self.run)(a.view().on(stream).unwrap(), x.as_slice().on(stream).unwrap(), c).unwrap();
    }

    fn check(&self, c: &Csr<f64>) {
        assert_same(
            &c.values().to_vec().unwrap(),
            &self.expected.values().to_vec().unwrap(),
            self.name,
        );
    }
}

#[test]
fn threads_and_streams_share_a_plan_that_refuses_other_patterns() {
    on_devices("f64", Emulated::At(32), |device| {
        let (a, x, cases) = cases(device);
        let other = Sample::of(&a).on(device, Base::One);
        for case in &cases {
            thread::scope(|scope| {
                for stream in [
                    device.clone(),
                    device.clone(),
                    device.with_new_stream().unwrap(),
                    device.with_new_stream().unwrap(),
                ] {
                    let (a, x, mut c) = (&a, &x, case.blank());
                    scope.spawn(move || {
                        (0..3).for_each(|_| case.run_on(&stream, a, x, &mut c));
                        case.check(&c);
                    });
                }
            });
            let refusal = (case.run)(other.view(), x.as_slice(), &mut case.blank());
            assert!(matches!(refusal, Err(Error::WrongPlan { .. })), "{}", case.name);
        }
    });
}

#[test]
fn a_run_never_waits_and_allocates_only_the_first_time_on_a_stream() {
    let description = Emulator::new(32, Order::Forward);
    let counters = description.counters();
    let Some(device) = emulator(description) else { return };
    let (a, x, cases) = cases(&device);
    let streams = [device.with_new_stream().unwrap(), device.clone()];
    for case in &cases {
        // Nothing orders the two streams' runs, so the emulator would notice shared scratch.
        let (mut outputs, waits) = ([case.blank(), case.blank()], counters.waits());
        let mut run_both = || {
            streams.iter().zip(&mut outputs).for_each(|(stream, c)| case.run_on(stream, &a, &x, c))
        };
        run_both();
        let (allocations, launches) = (counters.allocations(), counters.launches());
        run_both();
        assert_eq!(
            (counters.allocations(), counters.waits()),
            (allocations, waits),
            "{}",
            case.name
        );
        assert!(counters.launches() > launches);
        outputs.iter().for_each(|c| case.check(c));
    }
}
