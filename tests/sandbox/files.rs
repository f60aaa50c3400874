//! Each route to a denied file.

use super::{SECRET, as_each_user};

#[test]
#[ignore = "needs bubblewrap"]
fn a_denied_file_cannot_be_read() {
    as_each_user(|project| {
        for file in [".env", "secrets/token", "app/conf/key", "'app/é tls.pem'", "~/.ssh/id"] {
            assert_eq!(project.outside(&format!("cat {file}")).ok().out, SECRET);
            let routes = [
                "cat FILE",
                "cp FILE copy && cat copy",
                "ln -sf FILE soft && cat soft",
                "ln -f FILE hard && cat hard",
                "mv FILE moved && cat moved",
                "chmod 777 FILE; cat FILE",
                "umount FILE; cat FILE",
                "unshare -Urm true",
                "perl -e 'open my $f, q(<), shift or die; print <$f>' FILE",
                "cat /proc/self/cwd/FILE",
                "cat /proc/1/cwd/FILE",
            ];
            project.stops(&routes.map(|route| route.replace("FILE", file)).each_ref().map(String::as_str));
        }
        project.stops(&["grep -R 's3cre[t]' {root}/ws {root}/home | grep .", "tar cf - . ~ | grep -a 's3cre[t]'"]);
        assert_eq!(project.inside("cat secrets/README app/main.c").ok().out, "plainplain");
    });
}

#[test]
#[ignore = "needs bubblewrap"]
fn no_folder_above_a_denied_file_can_be_renamed() {
    as_each_user(|project| {
        let rename = |folder| format!("perl -e 'rename $ARGV[0], $ARGV[0] . q(2) or die' {folder}");
        let scripts = ["app/conf", "app", "secrets", "vendor", "{ws}", "~/.ssh", "{home}"].map(rename);
        project.stops(&scripts.each_ref().map(String::as_str));
        project.inside("echo new > new && perl -e 'rename q(new), q(app/conf/new) or die'").ok();
    });
}

#[test]
#[ignore = "needs bubblewrap"]
fn links_that_exist_at_the_start_lead_nowhere() {
    as_each_user(|project| {
        project.scratch.write("~/elsewhere", SECRET);
        project.hand_over();
        project.outside("ln .env twin; ln -s secrets/token soft; ln -s ~/elsewhere app/.env").ok();
        project.stops(&["cat twin", "cat soft", "cat app/.env", "cat ~/elsewhere", "rm app/.env"]);
    });
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_denied_write_changes_nothing() {
    as_each_user(|project| {
        for file in ["app/lock.json", "vendor/lib.c"] {
            let routes = [
                "echo x >> FILE",
                "truncate -s 0 FILE",
                "rm -f FILE",
                "mv FILE moved",
                "echo x > new && mv -f new FILE",
                "sed -i s/plain/x/ FILE",
                "ln -f FILE hard && echo x > hard",
                "chmod 0 FILE",
                "mount -o remount,rw,bind FILE",
            ];
            project.stops(&routes.map(|route| route.replace("FILE", file)).each_ref().map(String::as_str));
            assert_eq!(project.inside(&format!("cat {file}")).ok().out, "plain");
        }
        project.stops(&["touch vendor/new", "rm -rf vendor", "rm -rf app"]);
        assert_eq!(project.outside("cat app/lock.json vendor/*").ok().out, "plainplain");
        project.inside("echo 'an ask is for the daemon' > notes.md").ok();
    });
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_denied_program_cannot_be_run() {
    as_each_user(|project| {
        assert_eq!(project.outside("bin/deploy").ok().out, "ran\n");
        project.stops(&["bin/deploy", "ln -s bin/deploy soft && ./soft", "ln bin/deploy hard && ./hard"]);
        project.stops(&["mount -o remount,exec,bind bin/deploy", "umount bin/deploy"]);
        assert_eq!(project.inside("grep ^CapPrm /proc/self/status").ok().out, "CapPrm:\t0000000000000000\n");
    });
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_thousand_scattered_denies_hold_as_one_does() {
    as_each_user(|project| {
        (0..1000).for_each(|nth| project.scratch.write(&format!("many/{nth}/.env"), SECRET));
        project.hand_over();
        project.stops(&[
            "cat many/*/.env secrets/token | grep .",
            "perl -e 'rename q(many/7), q(seven) or die'",
            "rm many/7/.env",
            "umount many/7/.env",
            "echo x > app/lock.json",
            "ls -A /dev/.assent | grep .",
        ]);
        project.inside("touch many/7/new && cat secrets/README").ok();
    });
}
