//! Every symbol of the library, and the function behind it.
//!
//! Those functions convert C's arguments, which are valid as OpenMP or clang's ABI says: that is
//! the safety condition of each. A panic in one aborts, as any failed construct does.

#![allow(clippy::too_many_arguments, reason = "the signatures are fixed")]

mod data;
mod devices;
mod interop;
mod kernel_language;
mod memory;
mod properties;
mod target;
mod transfer;

use crate::ompt;
use std::arch::naked_asm;

/// Each symbol jumps to its function.
macro_rules! exports {
    ($($name:ident => $function:path,)*) => {$(
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name() {
            naked_asm!("jmp {}", sym $function)
        }
    )*};
}

/// With a tool, these first note the return address, which their events carry and which Rust has
/// no other way to read. The others must not, since they are called in the middle of these.
macro_rules! exports_with_events {
    ($($name:ident => $function:path,)*) => {$(
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name() {
            naked_asm!(
                "cmp byte ptr [rip + {is_active}], 0",
                "je {function}",
                "lea r11, [rip + {function}]",
                "jmp {note_caller}",
                is_active = sym ompt::IS_ACTIVE,
                function = sym $function,
                note_caller = sym note_caller,
            )
        }
    )*};
}

/// Goes on to `r11` with the arguments and the stack as they were. No export takes a float.
#[unsafe(naked)]
unsafe extern "C" fn note_caller() {
    naked_asm!(
        "push rdi; push rsi; push rdx; push rcx; push r8; push r9; push r11",
        "mov rdi, [rsp + 56]",
        "call {set_caller}",
        "pop r11; pop r9; pop r8; pop rcx; pop rdx; pop rsi; pop rdi",
        "jmp r11",
        set_caller = sym ompt::set_caller,
    )
}

exports_with_events! {
    __tgt_target_data_begin_mapper => data::construct::<{ data::BEGIN }>,
    __tgt_target_data_end_mapper => data::construct::<{ data::END }>,
    __tgt_target_data_update_mapper => data::construct::<{ data::UPDATE }>,
    __tgt_target_data_begin_nowait_mapper => data::nowait::<{ data::BEGIN }>,
    __tgt_target_data_end_nowait_mapper => data::nowait::<{ data::END }>,
    __tgt_target_data_update_nowait_mapper => data::nowait::<{ data::UPDATE }>,
    __tgt_target_data_begin => data::oldest::<{ data::BEGIN }>,
    __tgt_target_data_end => data::oldest::<{ data::END }>,
    __tgt_target_data_update => data::oldest::<{ data::UPDATE }>,
    __tgt_target_data_begin_nowait => data::oldest_nowait::<{ data::BEGIN }>,
    __tgt_target_data_end_nowait => data::oldest_nowait::<{ data::END }>,
    __tgt_target_data_update_nowait => data::oldest_nowait::<{ data::UPDATE }>,

    __tgt_target_kernel => target::kernel,
    __tgt_target_kernel_nowait => target::kernel_nowait,
    __tgt_target_mapper => target::older,
    __tgt_target_nowait_mapper => target::older_nowait,
    __tgt_target_teams_mapper => target::older_teams,
    __tgt_target_teams_nowait_mapper => target::older_teams_nowait,
    __tgt_target => target::oldest,
    __tgt_target_nowait => target::oldest_nowait,
    __tgt_target_teams => target::oldest_teams,
    __tgt_target_teams_nowait => target::oldest_teams_nowait,

    llvmLaunchKernel => kernel_language::launch,

    omp_target_alloc => memory::allocate::<{ memory::DEVICE }>,
    omp_target_free => memory::free,
    llvm_omp_target_alloc_device => memory::allocate::<{ memory::DEVICE }>,
    llvm_omp_target_alloc_host => memory::allocate::<{ memory::HOST }>,
    llvm_omp_target_alloc_shared => memory::allocate::<{ memory::SHARED }>,
    llvm_omp_target_free_device => memory::free,
    llvm_omp_target_free_host => memory::free,
    llvm_omp_target_free_shared => memory::free,
    omp_target_associate_ptr => memory::associate,
    omp_target_disassociate_ptr => memory::disassociate,
    omp_target_memcpy => transfer::copy,
    omp_target_memcpy_async => transfer::copy_later,
    omp_target_memcpy_rect => transfer::copy_box,
    omp_target_memcpy_rect_async => transfer::copy_box_later,
    omp_target_memset => transfer::fill,
    omp_target_memset_async => transfer::fill_later,
}

exports! {
    __tgt_register_lib => devices::register,
    __tgt_unregister_lib => devices::unregister,
    __tgt_register_requires => devices::require,
    __tgt_rtl_init => devices::start,
    __tgt_rtl_deinit => devices::stop,
    __tgt_init_all_rtls => devices::admit_all,
    __tgt_set_info_flag => devices::set_info,
    __tgt_print_device_info => devices::print_info,
    __tgt_get_num_devices => devices::count_for_libomp,
    omp_get_num_devices => devices::count,
    omp_get_initial_device => devices::count,
    omp_get_device_num => devices::count,
    omp_get_uid_from_device => devices::uid,
    omp_get_device_from_uid => devices::with_uid,
    ompx_dump_mapping_tables => devices::print_tables,
    tgt_pause_resource => devices::pause,

    __tgt_push_mapper_component => data::push_component,
    __tgt_mapper_num_components => data::count_components,

    __kmpc_push_target_tripcount_mapper => target::older_trip_count,
    __kmpc_push_target_tripcount => target::oldest_trip_count,
    __tgt_target_nowait_query => target::query,
    __tgt_target_sync => target::synchronize,
    __tgt_activate_record_replay => target::refuse_replay,
    __tgt_target_kernel_replay => target::refuse_replay,

    __llvmPushCallConfiguration => kernel_language::push,
    __llvmPopCallConfiguration => kernel_language::pop,

    llvm_omp_target_dynamic_shared_alloc => memory::dynamic_shared,
    llvm_omp_target_lock_mem => memory::lock,
    llvm_omp_target_unlock_mem => memory::unlock,
    omp_target_is_present => memory::is_present,
    omp_target_is_accessible => memory::is_accessible,
    omp_get_mapped_ptr => memory::mapped_pointer,

    __tgt_interop_get => interop::get,
    __tgt_interop_use60 => interop::wait,
    __tgt_interop_release => interop::release,
    __tgt_interop_init => interop::older_init,
    __tgt_interop_use => interop::older_use,
    __tgt_interop_destroy => interop::older_destroy,
    ompx_interop_add_completion_callback => interop::add_callback,
    omp_get_num_interop_properties => properties::count,
    omp_get_interop_int => properties::integer,
    omp_get_interop_ptr => properties::pointer,
    omp_get_interop_str => properties::text,
    omp_get_interop_name => properties::name,
    omp_get_interop_type_desc => properties::c_type,
    omp_get_interop_rc_desc => properties::describe_code,
    // The name to which libomp forwards the one above.
    omp_get_interop_rec_desc => properties::describe_code,
}
