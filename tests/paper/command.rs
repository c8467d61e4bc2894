//! `wormtrace evaluate`, as a user runs it.

use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// Runs the command in a directory whose `ring.csv` has 40 hosts.
fn evaluate(arguments: &str) -> (Output, TempDir) {
    let directory = TempDir::new().unwrap();
    let edges: String = (0..40).map(|host| format!("h{host},h{},0.5\n", (host + 1) % 40)).collect();
    let ring = format!("source,target,probability\n{edges}");
    std::fs::write(directory.path().join("ring.csv"), ring).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_wormtrace"));
    command.arg("evaluate").args(arguments.split(' ')).current_dir(&directory);
    (command.output().unwrap(), directory)
}

#[test]
fn the_table_the_json_and_the_plots_come_from_one_run() {
    let (output, directory) =
        evaluate("ring.csv --outbreaks 8 --miss-rates 0.3,0 --detection-delay 0 --output out");
    let table = String::from_utf8(output.stdout).unwrap();
    let line = table.lines().find(|line| line.contains("Earliest report")).unwrap();
    assert!(line.trim_start().starts_with("0%") && line.contains("100% (68-100)"), "{table}");

    let read = |name: &str| std::fs::read_to_string(directory.path().join("out").join(name));
    let json: Value = serde_json::from_str(&read("evaluation.json").unwrap()).unwrap();
    assert_eq!((&json["hosts"], &json["reports"]), (&40.into(), &10.into()));
    let earliest = json["rows"].as_array().unwrap().iter().find(|row| row["method"] == "earliest");
    assert_eq!(earliest.unwrap()["top1"]["value"], 1.0);
    for plot in ["top1.svg", "top5.svg", "hops.svg", "time.svg"] {
        assert!(read(plot).unwrap().contains("ring.csv: 10 streamed reports"), "{plot}");
    }
}

#[test]
fn the_seed_decides_the_figures() {
    let figures = |seed: u32| {
        let (output, _) = evaluate(&format!("ring.csv --json --methods paper,rumor --seed {seed}"));
        let json: Value = serde_json::from_slice(&output.stdout).unwrap();
        Vec::from_iter(json["rows"].as_array().unwrap().iter().map(|row| row["hops"].clone()))
    };
    assert_eq!(figures(1), figures(1));
    assert_ne!(figures(1), figures(2));
}

#[test]
fn what_cannot_be_run_is_refused_with_its_cause() {
    for (arguments, cause) in [
        ("absent.csv", "absent.csv"),
        ("ring.csv --miss-rates 20", "from 0 to 0.99"),
        ("ring.csv --outbreaks 0", "--outbreaks"),
        ("ring.csv --reports 41", "fewer reports"),
        ("ring.csv --output ring.csv", "ring.csv: "),
    ] {
        let (output, _) = evaluate(arguments);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success() && message.contains(cause), "{arguments}: {message}");
    }
}
