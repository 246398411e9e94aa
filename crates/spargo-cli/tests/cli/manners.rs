//! What holds for every command: usage, pipes, limits, and files left intact.

use crate::support::{Desk, PLATE};

#[test]
#[cfg(target_os = "linux")]
fn auto_says_why_it_passes_over_a_card() {
    let desk = Desk::with(&[("a", PLATE)]);
    let bench = "LD_LIBRARY_PATH=. SPARGO_HIP=absent $SPARGO bench spmv a";
    for (card, is_there) in [("CAPABILITY=61", true), ("INIT=100", false)] {
        spargo_emu::StandIn::Cuda.build(&desk.path("libcuda.so"), &[card]);
        let outcome = desk.shell(bench);
        let note =
            "note: using the CPU, since the GPU cannot be used: cuda:0 has compute capability 6.1";
        assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
        assert_eq!(outcome.stderr.contains(note), is_there, "{}", outcome.stderr);
        assert_eq!(outcome.stderr.contains("GPU"), is_there, "{}", outcome.stderr);
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    let desk = Desk::with(&[("a", PLATE)]);
    for line in [
        "spmv",
        "spmv a --device gpu",
        "spmv a --dtype f16",
        "spmv a --alpha 1,5",
        "info a --threads 0",
        "info a --columns 0,1",
        "info a --columns source",
        "info a --shape 4",
        "generate grid -o b",
        "generate road --entries 0 -o b",
        "generate road --entries -5 -o b",
    ] {
        desk.run(line).assert_ends(2, "error: ");
    }
}

#[test]
fn every_command_has_examples_and_completions() {
    let desk = Desk::with(&[]);
    let (help, script) = (desk.run("--help").output(), desk.run("completions bash").output());
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands: Vec<_> = commands.filter(|name| !["", "help"].contains(name)).collect();
    assert!(commands.len() >= 6, "{help}");
    for command in commands {
        assert!(desk.run(&format!("{command} --help")).output().contains("Example"), "{command}");
        assert!(script.contains(command), "{command}");
    }
}

#[test]
fn flags_change_the_limits_and_the_base() {
    let desk = Desk::with(&[
        ("a", PLATE),
        ("zero.mtx", "%%MatrixMarket matrix coordinate real general\n1 1 1\n0 0 3\n"),
    ]);
    desk.run("info a --max-dimension 399")
        .assert_ends(1, "a, line 3: 400 rows are past the limit of 399");
    desk.run("info a --max-dimension 399").assert_ends(1, "raise --max-dimension");
    desk.run("info a --max-entries 1k").assert_ends(1, "raise --max-entries");
    desk.run("spmv zero.mtx").assert_ends(1, "--index-base 0");
    assert!(desk.run("spmv zero.mtx --index-base 0").output().starts_with("y = [3]"));
}

#[cfg(unix)]
mod in_a_shell {
    use std::fs;

    use super::*;

    #[test]
    fn commands_chain_through_pipes() {
        let desk = Desk::with(&[]);
        for formatted in
            ["generate fem3 --entries 9 -o -", "generate fem3 --entries 9 -o a.npz && cat a.npz"]
        {
            let text = desk.shell(&format!("($SPARGO {formatted}) | $SPARGO info -")).output();
            assert!(text.contains("3 × 3"), "{text}");
        }
        desk.shell("echo 1 x | $SPARGO info -").assert_ends(1, "standard input: line 1:");
    }

    #[test]
    fn a_descriptor_is_written_in_place() {
        let desk = Desk::with(&[("a", "%%MatrixMarket matrix array real general\n1 1\n5\n")]);
        let matrix = desk.run("convert a -o -").output();
        std::os::unix::fs::symlink("/dev/stdout", desk.path("link.mtx")).unwrap();
        let own = if cfg!(target_os = "linux") { "/proc/self/fd/1" } else { "/dev/fd/1" };
        for name in ["/dev/stdout", "/dev/fd/1", own, "link.mtx"] {
            let convert = format!("$SPARGO convert a -o {name}");
            for script in [
                format!("echo keep > log; {convert} >> log; echo end >> log; cat log"),
                format!("(echo keep; {convert}; echo end) > log; cat log"),
                format!(
                    "exec 3> log 4< log; rm log; (echo keep; {convert}; echo end) >&3; cat <&4"
                ),
            ] {
                assert_eq!(
                    desk.shell(&script).output(),
                    format!("keep\n{matrix}end\n"),
                    "{script}"
                );
            }
        }
        desk.shell("$SPARGO convert a -o /dev/fd/77").assert_ends(1, "/dev/fd/77: ");
        desk.shell("echo keep > log; $SPARGO convert a -o /dev/stdin < log")
            .assert_ends(1, "stdin");
        assert_eq!(fs::read_to_string(desk.path("log")).unwrap(), "keep\n");
    }

    #[test]
    fn a_failed_archive_gives_one_error() {
        // The smaller caps fall within a member's header and within the archive's index.
        for (entries, cap) in [("9", 0), ("9", 1), ("200k", 100)] {
            let outcome = Desk::with(&[]).shell(&format!(
                "trap '' XFSZ; ulimit -f {cap}; $SPARGO generate fem3 --entries {entries} -o a.npz"
            ));
            outcome.assert_ends(1, "error: a.npz: ");
            assert_eq!(outcome.stderr.lines().count(), 1, "{}", outcome.stderr);
        }
    }

    #[test]
    fn a_closed_pipe_ends_a_command_quietly() {
        let outcome =
            Desk::with(&[]).shell("$SPARGO generate road --entries 200k -o - | head -c 14");
        assert_eq!(
            (outcome.status, &*outcome.stdout, &*outcome.stderr),
            (Some(0), "%%MatrixMarket", "")
        );
    }

    #[test]
    fn a_write_that_fails_or_is_killed_leaves_the_earlier_file() {
        // A cap on the size of files stands in for a full disk; untrapped, it kills mid-write.
        for (trap, name) in
            [("trap '' XFSZ", "a.mtx"), ("trap '' XFSZ", "a.npz"), ("ulimit -c 0", "a.mtx")]
        {
            let desk = Desk::with(&[(name, "earlier")]);
            let outcome = desk.shell(&format!(
                "{trap}; ulimit -f 100; $SPARGO generate road --entries 200k -o {name}"
            ));
            assert_ne!(outcome.status, Some(0));
            assert!(
                outcome.status != Some(1) || outcome.stderr.lines().count() == 1,
                "{}",
                outcome.stderr
            );
            assert_eq!(fs::read_to_string(desk.path(name)).unwrap(), "earlier");
            assert!(
                !cfg!(target_os = "linux") || fs::read_dir(desk.path("")).unwrap().count() == 1
            );
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_claim_that_memory_cannot_meet_names_the_limit() {
        let desk = Desk::with(&[(
            "a",
            "%%MatrixMarket matrix coordinate real general\n9 9 1000000000\n1 1 1\n",
        )]);
        desk.shell("ulimit -v 2000000; $SPARGO info a --threads 2")
            .assert_ends(1, "limit of 2.0 GB (set by ulimit -v)");
    }

    #[test]
    fn a_file_cannot_steer_the_terminal() {
        let desk = Desk::with(&[
            ("\x1b[2Jgood", "\x1b]0;title\x07\n0 1\n"),
            ("\x1b[2Jbad", "0 1\n\x1b[2J 1\n"),
        ]);
        for line in ["info \x1b[2Jgood", "info \x1b[2Jgood --json", "info \x1b[2Jbad"] {
            let outcome = desk.run(line);
            let all = outcome.stdout + &outcome.stderr;
            assert!(all.contains("[2J") && !all.contains(['\x1b', '\x07']), "{all:?}");
        }
    }
}

#[test]
fn every_command_and_option_of_the_first_release_is_offered() {
    for line in include_str!("released.txt").lines().skip(1) {
        let (command, words) = line.split_once(' ').unwrap();
        let help = Desk::with(&[]).run(&format!("{command} --help")).output();
        let offered: Vec<_> = help.split(|c: char| !c.is_alphanumeric() && c != '-').collect();
        assert_eq!(words.split(' ').find(|word| !offered.contains(word)), None, "of {command}");
    }
}
