//! The allocator of the command and of the Python module, which both link this crate.

/// The system allocator returns each long column's buffers to the kernel, and faulting them in again
/// took longer than sorting the column.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// `mi_option_purge_delay`, for which the bindings have no name.
const PURGE_DELAY: libmimalloc_sys::mi_option_t = 15;

/// Keeps freed memory for reuse until the process ends. By default it goes back after a second, which
/// suits a Python session but costs a long scan a quarter of its time.
pub fn keep_freed_memory() {
    // SAFETY: this stores an integer that the allocator only reads, before any work is under way.
    unsafe { libmimalloc_sys::mi_option_set(PURGE_DELAY, -1) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_option_is_the_one_whose_default_is_a_second() {
        // SAFETY: this only reads an option that exists.
        assert_eq!(unsafe { libmimalloc_sys::mi_option_get(PURGE_DELAY) }, 1000);
    }
}
