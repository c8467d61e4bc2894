//! One kept-alive HTTP connection. A full client costs more than `/healthz` does, which would
//! flatter every ratio to it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};

use wormtrace::evidence::{Alert, Model};

use crate::networks::Network;

/// A larger body is sent as it is, rather than copied behind the head.
const SMALL_BODY: usize = 1 << 16;

pub struct Client {
    stream: BufReader<TcpStream>,
    answer: Vec<u8>,
}

/// An incident on the server.
pub struct Incident {
    pub topology: &'static str,
    pub name: String,
}

impl Incident {
    pub fn new(topology: &'static str, name: impl ToString) -> Self {
        Self { topology, name: name.to_string() }
    }

    /// The full path of a route such as `source?method=dmp`.
    pub fn path(&self, route: &str) -> String {
        let joint = if route.contains('?') { '&' } else { '?' };
        format!("/v1/topologies/{}/{route}{joint}incident={}", self.topology, self.name)
    }
}

impl Client {
    pub fn connect(address: SocketAddr) -> Self {
        let stream = TcpStream::connect(address).expect("the server accepts");
        stream.set_nodelay(true).expect("a socket option");
        Self { stream: BufReader::new(stream), answer: Vec::new() }
    }

    /// Returns the status.
    pub fn request(&mut self, method: &str, path: &str, body: &str) -> u16 {
        let status = self.send(method, path, body).and_then(|()| self.receive());
        status.unwrap_or_else(|error| panic!("{method} {path}: {error}"))
    }

    /// A request that must succeed. Returns the answer.
    pub fn call(&mut self, method: &str, path: &str, body: &str) -> &[u8] {
        let status = self.request(method, path, body);
        assert!(status < 300, "{method} {path}: {}", String::from_utf8_lossy(&self.answer));
        &self.answer
    }

    pub fn upload(&mut self, name: &str, network: &Network, csv: &str) {
        let directed = network.topology.is_directed();
        self.call("PUT", &format!("/v1/topologies/{name}?directed={directed}"), csv);
    }

    pub fn open(
        &mut self,
        incident: &Incident,
        network: &Network,
        model: &Model,
        alerts: &[Alert],
    ) {
        let model = serde_json::to_string(model).expect("a model is plain data");
        self.call("PUT", &incident.path("model"), &model);
        self.post(incident, &network.ndjson(alerts));
    }

    pub fn post(&mut self, incident: &Incident, reports: &str) {
        self.call("POST", &incident.path("detections"), reports);
    }

    pub fn get(&mut self, incident: &Incident, route: &str) -> &[u8] {
        self.call("GET", &incident.path(route), "")
    }

    pub fn delete(&mut self, Incident { topology, name }: &Incident) {
        self.call("DELETE", &format!("/v1/topologies/{topology}/incidents/{name}"), "");
    }

    fn send(&mut self, method: &str, path: &str, body: &str) -> io::Result<()> {
        let length = body.len();
        let (joined, apart) = if length < SMALL_BODY { (body, "") } else { ("", body) };
        let head = format!(
            "{method} {path} HTTP/1.1\r\nhost: localhost\r\ncontent-length: {length}\r\n\r\n{joined}"
        );
        self.stream.get_mut().write_all(head.as_bytes())?;
        self.stream.get_mut().write_all(apart.as_bytes())
    }

    fn receive(&mut self) -> io::Result<u16> {
        let mut line = String::new();
        self.stream.read_line(&mut line)?;
        let status = line.split(' ').nth(1).and_then(|status| status.parse().ok());
        let mut length = 0;
        while !line.trim_end().is_empty() {
            line.clear();
            self.stream.read_line(&mut line)?;
            if let Some(bytes) = line.strip_prefix("content-length:") {
                length = bytes.trim().parse().map_err(io::Error::other)?;
            }
        }
        self.answer.resize(length, 0);
        self.stream.read_exact(&mut self.answer)?;
        status.ok_or_else(|| io::Error::other("the server sent no status"))
    }
}
