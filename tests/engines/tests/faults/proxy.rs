//! A relay on loopback that can cut and stall its connections, and lose an answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU16, Ordering::SeqCst};

use tokio::io::{self, AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, watch};

pub struct Proxy {
    pub port: u16,
    pub target: AtomicU16,
    /// The next answer breaks its connection, and does not arrive.
    pub loses_answer: AtomicBool,
    pub is_stalled: watch::Sender<bool>,
    pub cut: Notify,
}

impl Proxy {
    pub async fn to(target: u16) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (port, (loses_answer, is_stalled, cut)) = (listener.local_addr().unwrap().port(), Default::default());
        let proxy = Arc::new(Self { port, target: target.into(), loses_answer, is_stalled, cut });
        let shared = proxy.clone();
        tokio::spawn(async move {
            while let Ok((near, _)) = listener.accept().await {
                let proxy = shared.clone();
                tokio::spawn(async move {
                    tokio::select! { _ = proxy.relay(near) => (), () = proxy.cut.notified() => () }
                });
            }
        });
        proxy
    }

    async fn relay(&self, mut near: TcpStream) -> io::Result<()> {
        let mut far = TcpStream::connect(("127.0.0.1", self.target.load(SeqCst))).await?;
        near.set_nodelay(true).and(far.set_nodelay(true))?;
        let (mut call, mut answer) = (vec![0; 1 << 16], vec![0; 1 << 16]);
        loop {
            let (bytes, to, is_answer) = tokio::select! {
                count = near.read(&mut call) => (&call[..count?], &mut far, false),
                count = far.read(&mut answer) => (&answer[..count?], &mut near, true),
            };
            let _ = self.is_stalled.subscribe().wait_for(|is_stalled| !is_stalled).await;
            if bytes.is_empty() || is_answer && self.loses_answer.swap(false, SeqCst) {
                return Ok(());
            }
            to.write_all(bytes).await?;
        }
    }
}
