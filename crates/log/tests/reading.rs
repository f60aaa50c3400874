#![allow(clippy::unwrap_used, reason = "a test's own set-up may fail loudly")]

use std::fs::{self, File};
use std::io::Write;

use assent_log::{Log, Options, Reader, Record, lines};

fn read(reader: &Reader) -> Vec<String> {
    let mut buffer = Vec::new();
    let mut all = Vec::new();
    for block in reader.blocks() {
        all.extend(lines(block.read(&mut buffer).unwrap()).map(|line| String::from_utf8(line.into()).unwrap()));
    }
    all
}

fn next(reader: &mut Reader) -> Vec<String> {
    reader.advance().unwrap();
    read(reader)
}

#[test]
fn lines_of_any_length_are_read_once_however_they_arrive() {
    let dir = tempfile::tempdir().unwrap();
    let mut random = fastrand::Rng::with_seed(2);
    let written: Vec<_> = (0..300).map(|number| format!("{number};").repeat(1 << random.u32(..18))).collect();
    let text = written.join("\n") + "\n";
    let mut reader = Reader::open(dir.path()).unwrap();
    let mut file = File::create(dir.path().join("log.jsonl")).unwrap();
    let mut seen = Vec::new();
    for piece in text.as_bytes().chunks(333_333) {
        file.write_all(piece).unwrap();
        seen.extend(next(&mut reader));
    }
    assert!(seen == written && read(&Reader::open(dir.path()).unwrap()) == written);
}

#[test]
fn a_follower_misses_nothing_while_the_log_rotates() {
    let dir = tempfile::tempdir().unwrap();
    let log = Log::open(dir.path(), Options { max_bytes: 200_000, ..Options::default() });
    let mut reader = Reader::open(&dir.path().join(".")).unwrap();
    let mut seen = Vec::new();
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for number in 0..2000 {
                log.invalid(&number.to_string());
                log.flush();
            }
        });
        while !writer.is_finished() {
            seen.extend(next(&mut reader));
        }
    });
    seen.extend(next(&mut reader));
    let numbers = seen.iter().map(|line| match Record::parse(line.as_bytes()) {
        Some(Record::Event(event)) => event.fields["error"].as_str().unwrap().parse().unwrap(),
        _ => -1,
    });
    assert!(numbers.eq(0..2000));
}

#[test]
fn a_follower_survives_removal_and_truncation_without_repeating_old_files() {
    let dir = tempfile::tempdir().unwrap();
    let current = dir.path().join("log.jsonl");
    fs::write(dir.path().join("log.000001.jsonl"), "old\n").unwrap();
    fs::write(&current, "first\n").unwrap();
    let mut reader = Reader::open(dir.path()).unwrap();
    assert_eq!(read(&reader), ["old", "first"]);
    fs::remove_file(&current).unwrap();
    assert!(next(&mut reader).is_empty());
    fs::write(&current, "second\n").unwrap();
    assert_eq!(next(&mut reader), ["second"]);
    fs::write(&current, "3\n").unwrap();
    assert_eq!(next(&mut reader), ["3"]);
}

#[test]
fn damaged_lines_and_later_versions_are_not_records() {
    let line =
        |version: u32, event: &str| format!(r#"{{"v":{version},"event":"{event}","time":"2026-01-01T00:00:00Z"}}"#);
    assert!(Record::parse(line(1, "start").as_bytes()).is_some());
    for bad in [line(2, "start"), line(1, "decision"), line(1, "ending"), "{\"v\":1,".into(), String::new()] {
        assert_eq!(Record::parse(bad.as_bytes()), None);
    }
}
