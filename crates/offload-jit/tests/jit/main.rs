//! Tries [`offload_jit::compile`] with a script in the place of `olcc`.
//!
//! Each compilation is a process of its own, with an environment that leads only into the test's
//! folder.

mod cache;
mod client;
mod compiler;
mod site;

use libtest_mimic::{Arguments, Trial};

/// A test for each function, named by its path.
macro_rules! trials {
    ($module:ident: $($name:ident),* $(,)?) => {
        [$(Trial::test(concat!(stringify!($module), "::", stringify!($name)), || {
            $module::$name();
            Ok(())
        })),*]
    };
}

fn main() {
    let words: Vec<_> = std::env::args().collect();
    if let [_, mode, request @ ..] = &words[..]
        && mode == client::MODE
    {
        return client::run(request);
    }
    let mut trials = Vec::from(trials!(cache:
        a_hit_does_not_run_olcc,
        the_key_is_input_target_and_compiler,
        failures_are_not_kept,
        the_least_recently_used_go_first,
        an_image_beyond_the_limit_displaces_nothing,
        size_zero_turns_it_off,
        processes_and_threads_share_it,
        a_kill_in_mid_write_leaves_no_entry,
        a_damaged_entry_is_replaced,
        it_is_private_and_in_the_usual_place,
        a_home_that_is_missing_or_read_only_costs_only_time,
        what_others_can_write_is_not_used,
    ));
    trials.extend(trials!(compiler:
        it_is_given_the_input_and_the_target,
        bad_input_is_told_from_a_bad_tool,
        bad_settings_are_named,
        without_it_the_error_says_what_to_install,
        the_one_that_came_with_the_library_is_preferred,
        it_runs_whatever_the_program_has_done_to_itself,
    ));
    // Only root can make files and processes of another user.
    let as_root = (trials!(cache: what_another_user_owns_is_not_used).into_iter())
        .chain(trials!(compiler: a_strangers_is_passed_over, a_set_uid_program_obeys_no_variable));
    trials.extend(as_root.map(|trial| trial.with_ignored_flag(!site::is_root())));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
