//! What it takes to be a server process: a socket, a runtime, a log, and an end on a signal.

use std::io::{self, IsTerminal};
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Runtime;
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tracing_subscriber::EnvFilter;

use super::Outcome;
use crate::http::{self, Access, App};
use crate::service::Service;

/// How long the files get to close. All that was acknowledged is on disk whether they do or not.
const CLOSING: Duration = Duration::from_secs(3);

const BACKLOG: u32 = 4096;

#[derive(clap::Args)]
pub struct Listen {
    /// The address and port of the service
    #[arg(long = "listen", env = "WORMTRACE_LISTEN", default_value = "127.0.0.1:8080")]
    #[arg(value_name = "ADDRESS", value_parser = socket_address)]
    pub address: SocketAddr,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

/// A bound socket, and the runtime that will serve it.
pub struct Server {
    runtime: Runtime,
    listener: TcpListener,
    limits: http::Limits,
    pub address: SocketAddr,
}

impl Listen {
    pub fn is_loopback(&self) -> bool {
        self.address.ip().is_loopback()
    }
}

impl Server {
    pub fn bind(listen: &Listen, limits: http::Limits) -> Outcome<Self> {
        allow_many_connections();
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .enable_all()
            // Each open stream holds a thread, and must leave some for the other requests.
            .max_blocking_threads(usize::from(limits.max_streams) + 512)
            .build()?;
        let listener = runtime.block_on(async { listen_on(listen.address) }).map_err(|error| {
            format!("cannot listen on {}: {error}; choose another with --listen", listen.address)
        })?;
        Ok(Self { address: listener.local_addr()?, runtime, listener, limits })
    }

    /// Serves until SIGTERM or Ctrl-C. `start` runs beside the server, and ends it by failing.
    pub fn run(
        self,
        service: Service,
        access: Access,
        start: impl FnOnce(&Service) -> Result<(), String> + Send + 'static,
    ) -> Outcome {
        let service = Arc::new(service);
        let app = App::new(service.clone(), access, self.limits);
        let outcome = self.runtime.block_on(async {
            let signal = stop_signal()?;
            let serving = tokio::spawn(http::serve(self.listener, app));
            let starting = service.clone();
            let outcome = tokio::select! {
                () = signal => Ok(()),
                Some(error) = async {
                    let started = spawn_blocking(move || start(&starting)).await;
                    started.unwrap_or_else(|panic| Err(panic.to_string())).err()
                } => Err(error.into()),
            };
            tracing::info!("stopping");
            service.closing().cancel();
            serving.await?;
            timeout(CLOSING, spawn_blocking(move || service.close())).await.ok();
            outcome
        });
        self.runtime.shutdown_background();
        outcome
    }
}

/// Logs to standard error, at the levels in `filter`. Panics go to the log as well.
pub fn start_log(format: LogFormat, filter: &str) {
    let log = tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::new(filter))
        .with_writer(io::stderr)
        // A log on a full disk must not fail the requests that it describes.
        .log_internal_errors(false);
    match format {
        LogFormat::Text => log.with_ansi(io::stderr().is_terminal()).with_target(false).init(),
        LogFormat::Json => log.json().with_span_list(false).init(),
    }
    std::panic::set_hook(Box::new(|panic| tracing::error!(%panic)));
}

/// A client for this machine's own service, which no proxy should see.
pub fn local_client(patience: Duration) -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).timeout_global(Some(patience)).build().into()
}

fn socket_address(text: &str) -> Result<SocketAddr, String> {
    let first = text.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
    first.ok_or_else(|| "expected an address and a port, such as 127.0.0.1:8080".to_owned())
}

fn listen_on(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this would let another program take over the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// The usual soft limit of 1,024 files would let that many idle clients shut out the rest.
fn allow_many_connections() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let maximum = getrlimit(Resource::Nofile).maximum;
        if let Err(error) = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }) {
            tracing::debug!(%error, "the limit on open files stays as it is");
        }
    }
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
