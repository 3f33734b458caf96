//! Large arrays in huge pages, on Linux. A fault for every 4 KiB is a fifth of the time that a large model takes.
#![expect(unsafe_code, reason = "see above")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ops::Range;

/// Below these sizes no huge page need fit. Above them are the largest pictures, whose empty parts stay untouched.
const SIZES: Range<usize> = 4 << 20..512 << 20;

/// The system's allocator, with advice.
pub(crate) struct HugePages;

fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if SIZES.contains(&size) && !block.is_null() {
        // SAFETY: neither call reads memory, and this advice changes no content and may fail.
        unsafe {
            let before = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(block.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE);
        }
    }
    block
}

// SAFETY: each call goes to the system's allocator as it came, and so does its result.
unsafe impl GlobalAlloc for HugePages {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
