//! An NVRTC whose output is its input. The emulator compiles a module when it is loaded.

use std::ffi::{CStr, CString, c_char, c_int};

use super::exports;

type Program = *mut CString;

#[unsafe(no_mangle)]
#[allow(unsafe_code)]
extern "C" fn nvrtcGetErrorString(_: c_int) -> *const c_char {
    c"see the emulator's report".as_ptr()
}

exports! { |card|
    fn nvrtcVersion(major: *mut c_int, minor: *mut c_int) { (*major, *minor) = (12, 0) }
    fn nvrtcGetNumSupportedArchs(count: *mut c_int) { *count = 1 }
    fn nvrtcGetSupportedArchs(architectures: *mut c_int) { *architectures = 90 }

    fn nvrtcCreateProgram(program: *mut Program, source: *const c_char, _: *const c_char, _: c_int, _: *const u8, _: *const u8) {
        *program = Box::into_raw(Box::new(CStr::from_ptr(source).to_owned()))
    }
    fn nvrtcCompileProgram(_: Program, _: c_int, _: *const u8) {}
    fn nvrtcDestroyProgram(program: *mut Program) { drop(Box::from_raw(*program)) }

    fn nvrtcGetCUBINSize(program: Program, bytes: *mut usize) { *bytes = (*program).count_bytes() + 1 }
    fn nvrtcGetCUBIN(program: Program, to: *mut c_char) { to.copy_from((*program).as_ptr(), (*program).count_bytes() + 1) }
    fn nvrtcGetPTXSize(_: Program, bytes: *mut usize) { *bytes = 0 }
    fn nvrtcGetPTX(_: Program, _: *mut c_char) {}
    fn nvrtcGetProgramLogSize(_: Program, bytes: *mut usize) { *bytes = 0 }
    fn nvrtcGetProgramLog(_: Program, _: *mut c_char) {}
}
