//! Takes connections, within limits, and speaks TLS and HTTP on them.

use std::collections::HashMap;
use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};

use super::Service;
use super::tls::Tls;
use crate::options::Options;
use crate::{limits, lock, metrics};

const HANDSHAKE_TIME: Duration = Duration::from_secs(30);

pub struct Listener {
    socket: TcpListener,
    tls: Option<Tls>,
}

impl Listener {
    pub async fn bind(options: &Options) -> Result<Self> {
        let tls = options.tls_cert.as_ref().zip(options.tls_key.as_ref()).map(|(chain, key)| Tls::new(chain, key));
        let address = SocketAddr::new(options.listen, options.port);
        let socket = TcpListener::bind(address).await.with_context(|| {
            format!("cannot listen on port {} of {} (--port chooses another)", options.port, options.listen)
        });
        Ok(Self { tls: tls.transpose()?, socket: socket? })
    }

    /// Refuses options that would open the gateway to a network unguarded.
    pub fn check(options: &Options) -> Result<()> {
        let (address, is_local) = (options.listen, options.listen.is_loopback());
        ensure!(is_local || options.tls_cert.is_some(), "--listen {address} needs TLS: give --tls-cert and --tls-key");
        ensure!(is_local || options.users.is_some(), "--listen {address} needs --users");
        Ok(())
    }

    pub fn url(&self) -> Result<String> {
        Ok(format!("{}://{}", if self.tls.is_some() { "https" } else { "http" }, self.socket.local_addr()?))
    }

    pub async fn serve(self, service: Arc<Service>) {
        let crowd = Arc::default();
        loop {
            let Ok((stream, peer)) = self.socket.accept().await else {
                // Most likely out of file descriptors, which passes.
                sleep(Duration::from_millis(100)).await;
                continue;
            };
            let Some(seat) = Seat::take(&crowd, peer.ip().to_canonical()) else { continue };
            let _ = stream.set_nodelay(true);
            let (service, tls) = (service.clone(), self.tls.as_ref().map(Tls::acceptor));
            tokio::spawn(async move {
                let Some(tls) = tls else { return converse(stream, &service, &seat).await };
                // Boxed, or its kilobytes would be part of every connection's task.
                let secured = async {
                    if let Ok(Ok(stream)) = timeout(HANDSHAKE_TIME, tls.accept(stream)).await {
                        converse(stream, &service, &seat).await;
                    }
                };
                Box::pin(secured).await;
            });
        }
    }
}

async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin, service: &Service, seat: &Seat) {
    let answer =
        service_fn(|request| Box::pin(async { Ok::<_, Infallible>(service.answer(request, seat.peer).await) }));
    // A client that goes away is no fault of ours.
    let _ = http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), answer).await;
}

/// How many connections each address has.
type Crowd = Arc<Mutex<HashMap<IpAddr, usize>>>;

/// Counts a connection for as long as it is kept.
struct Seat {
    crowd: Crowd,
    peer: IpAddr,
}

impl Seat {
    fn take(crowd: &Crowd, peer: IpAddr) -> Option<Self> {
        let mut counts = lock(crowd);
        // Behind a proxy on this machine, everyone comes from loopback.
        let has_many = !peer.is_loopback() && counts.get(&peer) >= Some(&limits::ADDRESS_CONNECTIONS);
        if has_many || counts.values().sum::<usize>() >= limits::CONNECTIONS {
            return None;
        }
        *counts.entry(peer).or_default() += 1;
        metrics::CONNECTIONS.add(1);
        Some(Self { crowd: crowd.clone(), peer })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        lock(&self.crowd).retain(|peer, count| {
            *count -= usize::from(*peer == self.peer);
            *count > 0
        });
        metrics::CONNECTIONS.add(-1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_address_cannot_take_all_connections() {
        let crowd = Crowd::default();
        let fill = |peer: [u8; 4]| Vec::from_iter(std::iter::from_fn(|| Seat::take(&crowd, peer.into())));
        let (remote, local) = (fill([192, 0, 2, 1]), fill([127, 0, 0, 1]));
        assert_eq!((remote.len(), remote.len() + local.len()), (limits::ADDRESS_CONNECTIONS, limits::CONNECTIONS));
        drop((remote, local));
        assert!(lock(&crowd).is_empty());
    }
}
