//! The Rust names of the first release, used as its documents show them. The compiler is the judge:
//! if a name or a signature changes, this file no longer builds.
#![allow(dead_code, unsafe_code)]

use std::ffi::c_void;
use std::ops::Range;
use std::path::Path;

use spargo::*;
use spargo_io::{Contents, ErrorKind, Reader, Recipe, Writer};

type Pair = (usize, usize);

fn types<T: Scalar, X: Indices>(value: T, _: (X::Offset, X::Column), _: T::Real) {
    let _: (Dtype, bool, [T; 2]) = (<T as Scalar>::DTYPE, T::DTYPE.is_complex(), [T::ZERO, T::ONE]);
    let _: (T, (f64, f64), T) = (T::from_re_im(1.0, 0.0), value.to_re_im(), value.conj());
    let _ = (types::<f32, I32>, types::<f64, I64I32>, types::<Complex<f32>, I64>);
    let _ = ([Dtype::F32, Dtype::F64, Dtype::C64, Dtype::C128], [Base::Zero, Base::One]);
    let _ = (
        [Op::None, Op::Transpose, Op::ConjugateTranspose],
        [Layout::RowMajor, Layout::ColumnMajor],
    );
    let _ = [Structure::General, Structure::Triangular, Structure::Symmetric, Structure::Hermitian];
}

fn devices(stream: *mut c_void) -> Result<()> {
    let [device, ..] = [
        Device::cpu(),
        Device::best(),
        Device::cuda(0)?,
        Device::hip(0)?,
        Device::gpu(0)?,
        "auto".parse()?,
    ];
    // SAFETY: this never runs.
    let _: Device = unsafe { device.with_stream(stream) };
    let _: (bool, Option<*mut c_void>, String) =
        (device.is_gpu(), device.stream(), device.to_string());
    set_num_threads(num_threads());
    device.synchronize()
}

fn errors(error: Error) -> String {
    match error {
        Error::InvalidMatrix { row: Some(_), position: Some(_), cause, .. }
        | Error::InvalidArgument { operation: "", cause, .. }
        | Error::ShapeMismatch { operation: "", cause, .. }
        | Error::DeviceMismatch { operation: "", cause, .. }
        | Error::WrongPlan { operation: "", cause, .. }
        | Error::Unavailable { cause, .. } => cause,
        Error::IndexOverflow { what, count, index, wider, .. } => {
            format!("{what}{count}{index}{wider:?}")
        }
        Error::OutOfMemory { device, bytes: 0, .. } => device,
        Error::Driver { message, .. } | Error::Callback { message, .. } => message,
        _ => Error::callback("").to_string(),
    }
}

fn arrays<T: Scalar>(device: &Device, host: &mut [T]) -> Result<()> {
    let mut x: Vector<T> = Vector::from(host.to_vec()).into_device(device)?;
    let [mut y, _, _] = [
        Vector::zeros(device, 1)?,
        Vector::filled(device, 1, T::ONE)?,
        Vector::from_slice(device, &*host)?,
    ];
    let _: (usize, bool, &Device, Vec<T>) = (x.len(), x.is_empty(), x.device(), x.to_vec()?);
    let slice: Slice<'_, T> = x.as_slice().slice(0..1);
    let _: (usize, bool, &Device, Option<&[T]>, Vec<T>) =
        (slice.len(), slice.is_empty(), slice.device(), slice.as_host(), slice.to_vec()?);
    let mut output: SliceMut<'_, T> = y.as_mut_slice().slice(0..1);
    // SAFETY: this never runs.
    let _ = unsafe {
        (
            Slice::from_raw_parts(device, slice.as_ptr(), 1),
            SliceMut::from_raw_parts(device, output.as_mut_ptr(), 1),
        )
    };
    output.copy_from(slice)?;
    let _: (usize, bool, &Device, Slice<'_, T>) =
        (output.len(), output.is_empty(), output.device(), output.as_slice());
    let _: Option<&mut [T]> = output.reborrow().into_host();
    axpby(Coefficient::Host(T::ONE), &x, Coefficient::Device(slice), host)?;
    let _: (T, T::Real) = (dot(&x, &y)?, norm(&x)?);
    dot_into(&y, &y, &mut x)?;
    norm_into(&y, &mut [T::Real::ZERO])?;
    x.into_vec().map(drop)
}

fn dense<T: Scalar>(
    device: &Device,
    (shape, layout): (Pair, Layout),
    items: &mut [T],
) -> Result<Vector<T>> {
    let [mut x, _] =
        [Dense::new(shape, layout, items.to_vec())?, Dense::zeros(device, shape, layout)?];
    let _: (Pair, Layout, Slice<'_, T>, &Device) = (x.shape(), x.layout(), x.values(), x.device());
    let _: SliceMut<'_, T> = x.values_mut();
    let [view, ..] = [
        x.view(),
        DenseView::new(shape, layout, &*items)?,
        DenseView::strided(shape, layout, 1, &*items)?,
    ];
    let _: (Pair, &Device) = (view.transposed().shape(), view.device());
    let _: Pair = DenseViewMut::new(shape, layout, &mut *items)?.transposed().shape();
    let _: [DenseViewMut<'_, T>; 2] =
        [x.view_mut(), DenseViewMut::strided(shape, layout, 1, items)?];
    Ok(x.into_device(device)?.into_values())
}

fn patterns<X: Indices>(offsets: Vec<X::Offset>, columns: Vec<X::Column>) -> Result<()> {
    let p = Pattern::<X>::new((1, 1), Base::Zero, offsets, columns)?.to_device(&Device::cpu())?;
    let _: (Pair, usize, Base, bool, &Device) =
        (p.shape(), p.nnz(), p.base(), p.is_canonical(), p.device());
    // SAFETY: this never runs.
    let [v, _] = [p.view(), unsafe {
        PatternView::new_unchecked(p.shape(), p.base(), p.offsets(), p.columns())
    }?];
    let _: (Pair, usize, Base, &Device) = (v.shape(), v.nnz(), v.base(), v.device());
    let _: (Slice<'_, X::Offset>, Slice<'_, X::Column>) = (v.offsets(), v.columns());
    Ok(())
}

fn csr<T: Scalar, X: Indices>(mut a: Csr<T, X>, x: &Vector<T>, cut: T::Real) -> Result<()> {
    let (shape, p, device) = (a.shape(), a.pattern().clone(), x.device());
    let _: [Csr<T, X>; _] = [
        Csr::new(shape, p.offsets().to_vec()?, p.columns().to_vec()?, x.to_vec()?)?,
        Csr::from_pattern(p.clone(), x.to_vec()?)?.with_structure(a.structure())?,
        Csr::from_triplets(shape, p.columns(), p.columns(), x)?.into_canonical()?,
        Csr::from_dense(&a.to_dense(Layout::RowMajor)?)?.into_general()?,
        Csr::identity(device, a.nnz())?.into_device(a.device())?,
        a.to_device(device)?.transpose()?.conjugate_transpose()?,
        a.prune(cut)?.prune_percent(1.0)?,
        a.prune_blocks(shape, cut)?.prune_blocks_percent(shape, 1.0)?,
        add(T::ONE, &a.add(&a)?, x, &a)?,
    ];
    let _: ([Vector<T>; 3], usize) =
        ([a.diagonal()?, a.row_sums()?, a.column_sums()?], a.count_blocks(shape)?);
    a.scale_rows(x).and(a.scale_columns(x)).and(a.values_mut().copy_from(x))?;
    let [v, _] = [a.view(), CsrView::new(&p, a.values())?.assume_structure(Structure::General)?];
    let _: (Pair, usize, PatternView<'_, X>, Slice<'_, T>, Structure, &Device) =
        (v.shape(), v.nnz(), v.pattern(), v.values(), v.structure(), v.device());
    let _: (Pattern<X>, Vector<T>) = a.into_parts();
    Ok(())
}

fn bsr<T: Scalar, X: Indices>(a: &Csr<T, X>, block: Pair, cut: T::Real) -> Result<()> {
    let mut b: Bsr<T, X> = a.to_bsr(block, Layout::RowMajor)?;
    let (shape, layout, p, values) =
        (b.shape(), b.layout(), b.pattern().clone(), b.values().to_vec()?);
    let _: [Bsr<T, X>; _] = [
        Bsr::new(
            shape,
            block,
            layout,
            p.offsets().to_vec()?,
            p.columns().to_vec()?,
            values.clone(),
        )?,
        Bsr::from_pattern(shape, b.block_shape(), layout, p.clone(), values.clone())?,
        b.to_device(b.device())?.into_device(a.device())?.to_bsr(block, layout)?,
        b.prune(cut)?.prune_percent(1.0)?,
    ];
    let _: (usize, Csr<T, X>, Pattern<X>, Vector<T>) =
        (b.block_count(), b.to_csr()?, b.to_csr_pattern()?, b.diagonal()?);
    b.values_mut().copy_from(&values)?;
    let [v, _] = [b.view(), BsrView::new(shape, block, layout, &p, &values)?];
    let _: ([Pair; 2], Layout, usize, &Device) =
        ([v.shape(), v.block_shape()], v.layout(), v.block_count(), v.device());
    let _: (PatternView<'_, X>, Slice<'_, T>) = (v.pattern(), v.values());
    let _: (Pattern<X>, Vector<T>) = b.into_parts();
    Ok(())
}

#[allow(unused_mut)]
fn products<T: Scalar, X: Indices>(
    (a, b): (&Csr<T, X>, &Bsr<T, X>),
    (x, y): (&Vector<T>, &mut Vector<T>),
    (xs, ys): (&Dense<T>, &mut Dense<T>),
) -> Result<()> {
    spmv(Op::None, T::ONE, a, x, x, &mut *y)?;
    bsr_spmv(Op::None, T::ONE, b, x, x, &mut *y)?;
    spmm(Op::None, T::ONE, a, xs, x, &mut *ys)?;
    bsr_spmm(Op::None, T::ONE, b, xs, x, ys)?;
    let [mut plan, _] = [SpmvPlan::<T, X>::new(a)?, SpmvPlan::with_op(a, Op::Transpose)?];
    plan.run(T::ONE, a, x, T::ZERO, y)?;
    let _: (&'static str, usize) = (plan.strategy(), plan.bytes());
    let mut sum = AddPlan::<T, X>::new(a.pattern(), a.pattern())?;
    let (mut c, _): (Csr<T, X>, &Pattern<X>) = (sum.run(T::ONE, a, x, a)?, sum.pattern());
    sum.run_into(T::ONE, a, x, a, &mut c)
}

struct Own;

impl<T: Scalar> Operator<T> for Own {
    fn shape(&self) -> Pair {
        (0, 0)
    }

    fn apply(&mut self, x: Slice<'_, T>, mut y: SliceMut<'_, T>) -> Result<()> {
        y.copy_from(x)
    }

    fn diagonal(&mut self) -> Result<Vector<T>> {
        Ok(Vec::new().into())
    }
}

fn solvers<T: Scalar, X: Indices>(
    a: &Csr<T, X>,
    blocks: &Bsr<T, X>,
    b: &[T],
    x: &mut [T],
) -> Result<bool> {
    let [solver, _] = [
        Solver::cg().preconditioner(Preconditioner::None),
        Solver::bicgstab().preconditioner(Preconditioner::Jacobi),
    ];
    let mut solver = solver
        .rtol(0.0)
        .atol(0.0)
        .maxiter(1)
        .progress(|_: usize, _: f64| Ok(()))
        .global_sum(|_: SliceMut<'_, f64>| Ok(()));
    let _ = solver.solve_with((&mut SpmvPlan::new(a)?, a), b, &mut *x)?;
    let _ = solver.solve_with(blocks, b, &mut *x).and(solver.solve_with(Own, b, &mut *x))?;
    let report: SolveReport = solver.solve(a, b, x)?;
    let _: (usize, f64, f64, String) =
        (report.iterations, report.residual, report.relative_residual, report.to_string());
    use Outcome::*;
    let outcomes = [Converged, Maxiter, Stagnated, Indefinite, Breakdown, NotFinite, ZeroDiagonal];
    Ok(report.converged() && outcomes.contains(&report.outcome))
}

fn partitions<T: Scalar, X: Indices>(a: &Csr<T, X>) -> Result<Vec<(usize, Range<usize>)>> {
    let [p, _] = [Partition::new([0, 1])?, Partition::balanced(1, 1, |row| row)?];
    let _: (usize, &[usize], Range<usize>, Option<usize>) =
        (p.parts(), p.bounds(), p.range(0), p.owner(0));
    let split = Split::<T>::new(a, &p, 0)?;
    let _: ([Csr<T>; 2], [Vec<usize>; 2]) =
        ([split.inner, split.outer], [split.border, split.ghosts]);
    Ok(split.sources)
}

fn files<T: Scalar, X: Indices>(path: &Path, blocks: &Bsr<T, X>) -> spargo_io::Result<()> {
    let (a, x): (Csr<T, X>, Vec<T>) = (spargo_io::read(path)?, spargo_io::read_vector(path)?);
    spargo_io::write(path, &a).and(spargo_io::write_vector(path, &x))?;
    let reader = Reader::new().dtype(T::DTYPE).index_base(Base::One).expect_vector().share(0, 1);
    let reader =
        reader.max_dimension(1).max_entries(1).max_line(1).max_expansion(1).progress(|_: u64| ());
    let [one, other]: [Contents; 2] = [reader.load(path)?, reader.load_from(std::io::empty())?];
    let _: (Pair, Dtype, usize, &str, &[String]) =
        (one.shape(), one.dtype(), one.nnz_bound(), one.format(), one.notes());
    let _: (Csr<T, X>, Vec<T>) = (one.into_csr()?, other.into_vector()?);
    let _: Pair = Writer::create(path)?.progress(|_: f64| ()).write_bsr(blocks)?;
    Writer::new(Vec::new()).write(&spargo_io::generate::<T, X>(Recipe::Mesh, None)?)?;
    let error = Writer::new(Vec::new()).write_vector(&x).unwrap_err();
    let _: (Option<&Path>, Option<u64>) = (error.path(), error.line());
    use ErrorKind::*;
    let _ = matches!(error.kind(), Io(_) | Invalid | Type | Limit | OutOfMemory | Device);
    Ok(())
}

#[test]
fn the_generators_keep_their_names() {
    for name in [
        "stencil7",
        "stencil27",
        "fem3",
        "mesh",
        "road",
        "circuit",
        "rmat",
        "uniform",
        "wide",
        "weights",
    ] {
        let recipe: Recipe = name.parse().unwrap();
        assert!(
            recipe.name() == name && recipe.suite_entries() > 0 && Recipe::ALL.contains(&recipe)
        );
    }
}
