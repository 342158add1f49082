//! Error records. C has no call to release one, so they live for ever and must be bounded.
//!
//! Equal errors share a record. Once the budget is spent, an error gets the record for its call and
//! check with the values left out, and there are only as many of those as there are checks.
//! The table is insert-only and has no lock, so it also works after a shutdown or a fork.

use crate::convert;
use offload_hal::Error;
use offload_sys::{OL_ERRC_UNKNOWN, ol_errc_t, ol_error_struct_t, ol_result_t};
use std::ffi::{CStr, CString};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

/// For the records that include values.
const BUDGET_BYTES: usize = 1 << 20;

/// Room for a compiler's log. Beyond it a message is cut.
const LONGEST_MESSAGE_BYTES: usize = 16 << 10;

const BUCKETS: usize = 1024;

pub struct Record {
    public: ol_error_struct_t,
    next: *const Record,
}

// SAFETY: a record, its text and its successor never change once it is shared.
unsafe impl Sync for Record {}

/// For when reporting an error has itself failed.
pub static LAST_RESORT: Record = Record {
    public: ol_error_struct_t {
        Code: OL_ERRC_UNKNOWN,
        Details: c"internal error in liboffload while reporting an error".as_ptr(),
    },
    next: std::ptr::null(),
};

static TABLE: [AtomicPtr<Record>; BUCKETS] = [const { AtomicPtr::new(null_mut()) }; BUCKETS];
static SPENT_BYTES: AtomicUsize = AtomicUsize::new(0);

impl Record {
    pub fn as_result(&'static self) -> ol_result_t {
        &self.public
    }

    pub fn code(&self) -> ol_errc_t {
        self.public.Code
    }

    pub fn details(&self) -> &CStr {
        // SAFETY: a record's text is a C string that is never freed.
        unsafe { CStr::from_ptr(self.public.Details) }
    }
}

/// The record for `error` in the API function `call`.
pub fn intern(call: &str, error: &Error) -> &'static Record {
    let code = convert::error_code(error.code());
    let text = message(call, &error.to_string());
    let cost = text.count_bytes() + size_of::<Record>();
    let spend = |spent: usize| Some(spent + cost).filter(|&total| total <= BUDGET_BYTES);
    // A record must not hold on to the emergency reserve.
    let affordable = || {
        !crate::reserve::is_drawn_on()
            && SPENT_BYTES.fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend).is_ok()
    };
    match find(code, &text) {
        Some(record) => record,
        None if affordable() => insert(code, text),
        None => {
            let text = message(call, &error.without_values());
            find(code, &text).unwrap_or_else(|| insert(code, text))
        }
    }
}

fn message(call: &str, details: &str) -> CString {
    let mut text = format!("{call}: {details}").replace('\0', "\\0");
    if text.len() > LONGEST_MESSAGE_BYTES {
        let end = (0..=LONGEST_MESSAGE_BYTES).rfind(|&end| text.is_char_boundary(end));
        text.replace_range(end.unwrap_or(0).., "...");
    }
    CString::new(text).unwrap_or_default()
}

fn bucket(text: &CStr) -> &'static AtomicPtr<Record> {
    &TABLE[BuildHasherDefault::<DefaultHasher>::default().hash_one(text) as usize % BUCKETS]
}

fn find(code: ol_errc_t, text: &CStr) -> Option<&'static Record> {
    // SAFETY: each link is null or a record that was complete when it was published.
    let follow = |link: *const Record| unsafe { link.as_ref() };
    std::iter::successors(follow(bucket(text).load(Ordering::Acquire)), |record| {
        follow(record.next)
    })
    .find(|record| record.code() == code && record.details() == text)
}

/// Two threads that race may each add the same record, which is harmless.
fn insert(code: ol_errc_t, text: CString) -> &'static Record {
    let bucket = bucket(&text);
    let public = ol_error_struct_t { Code: code, Details: text.into_raw() };
    let record = Box::into_raw(Box::new(Record { public, next: null_mut() }));
    let _ = bucket.fetch_update(Ordering::AcqRel, Ordering::Acquire, |head| {
        // SAFETY: no other thread can see the record until this update succeeds.
        unsafe { (*record).next = head };
        Some(record)
    });
    // SAFETY: it is never freed, and no longer written.
    unsafe { &*record }
}
