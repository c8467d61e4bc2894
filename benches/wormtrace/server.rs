//! The real binary as a server on a free loopback port, with its data in a temporary directory.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::client::Client;

/// The binary, with none of the settings of the user's environment.
pub fn wormtrace(command: &str) -> Command {
    let mut binary = Command::new(env!("CARGO_BIN_EXE_wormtrace"));
    binary.env_clear().arg(command);
    binary
}

pub struct Server {
    process: Process,
    address: SocketAddr,
    data: TempDir,
}

struct Process(Child);

impl Server {
    pub fn start() -> Self {
        // The system's own temporary directory may be in memory, where a sync costs nothing.
        Self::start_in(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).expect("a data directory"))
    }

    fn start_in(data: TempDir) -> Self {
        let mut serve = wormtrace("serve");
        serve.args(["--listen", "127.0.0.1:0", "--log", "error", "--data-dir"]).arg(data.path());
        let mut process = Process(serve.stdout(Stdio::piped()).spawn().expect("the binary starts"));
        let mut greeting = String::new();
        let stdout = process.0.stdout.as_mut().expect("its output is piped");
        BufReader::new(stdout).read_line(&mut greeting).expect("it says where it listens");
        let address = greeting.split(['/', ',']).find_map(|word| word.parse().ok());
        let server = Self { process, address: address.expect("an address"), data };
        let mut client = server.client();
        while client.request("GET", "/readyz", "") != 200 {
            std::thread::sleep(Duration::from_millis(2));
        }
        server
    }

    /// Kills the server, and returns what starts another on the same data.
    pub fn stop(self) -> impl FnOnce() -> Self {
        drop(self.process);
        || Self::start_in(self.data)
    }

    pub fn client(&self) -> Client {
        Client::connect(self.address)
    }

    /// The bytes resident now. Only Linux tells.
    pub fn memory(&self) -> Option<f64> {
        self.status("VmRSS:")
    }

    pub fn peak_memory(&self) -> Option<f64> {
        self.status("VmHWM:")
    }

    fn status(&self, field: &str) -> Option<f64> {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", self.process.0.id())).ok()?;
        let kibibytes: f64 = status.split_once(field)?.1.split_whitespace().next()?.parse().ok()?;
        Some(kibibytes * 1024.0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
