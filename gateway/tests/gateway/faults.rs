//! Servers that misbehave in ways that a real Hive cannot be made to.

use std::io::{self, Write};
use std::net::{Shutdown, TcpListener};
use std::thread;

use drover_protocol::{Outcome, Role};
use drover_testkit::Gateway;

use crate::support::*;

/// A gateway whose Hive answers each connection with `bytes`, and then hangs up or stays silent.
fn gateway_on(bytes: &'static [u8], hangs_up: bool, timeout: &str) -> Gateway {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            thread::spawn(move || {
                stream.write_all(bytes)?;
                if hangs_up {
                    stream.shutdown(Shutdown::Write)?;
                }
                io::copy(&mut stream, &mut io::sink())
            });
        }
    });
    Gateway::start(PROGRAM, ["--hive", &address, "--hive-timeout", timeout])
}

/// A gateway whose jobs never get past connecting.
pub fn gateway_on_silence() -> Gateway {
    gateway_on(b"", false, "600")
}

#[tokio::test]
async fn a_broken_server_is_named() {
    let cases: [(&[u8], bool, &str); 6] = [
        (b"", true, "it closed the connection"),
        (b"", false, "it has not answered for 2 s"),
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", true, "does not speak HiveServer2's binary transport"),
        (b"\x03\0\0\0\x05wrong", true, "refused the login of `drover`: wrong"),
        (b"\x05\0\0\0\0\xff\xff\xff\xff", false, "larger than 64 MiB"),
        (b"\x05\0\0\0\0\0\0\0\x04junk", false, "not in Thrift's binary protocol"),
    ];
    for (bytes, hangs_up, words) in cases {
        // Were each clean-up step to wait for the server anew, this would take minutes.
        let clean_up = vec![step(Role::CleanUp, "tidy", [work("SELECT 1")]); 200];
        let steps = [vec![step(Role::Check, "node", [work("SELECT 1")])], clean_up].concat();
        let run = run(&gateway_on(bytes, hangs_up, "2"), steps).await;
        assert!(run.failure().1.contains(words), "{:?}", run.failure());
    }
}

#[tokio::test]
async fn the_queue_is_bounded_and_a_cancel_makes_room() {
    let gateway = gateway_on_silence();
    let (client, job) = (gateway.client(), job([show("SELECT 1")]));
    let first = Run::start(&gateway, job.steps.clone()).await;
    for _ in 1..256 {
        client.submit(&job).await.unwrap();
    }
    assert!(client.submit(&job).await.unwrap_err().to_string().contains("the queue is full"));
    client.cancel(&first.id).await.unwrap();
    assert_eq!(first.finish().await.outcome(), &Outcome::Cancelled);
    client.submit(&job).await.unwrap();
}

#[tokio::test]
async fn a_dead_gateway_is_named() {
    let mut gateway = gateway_on_silence();
    let client = gateway.client();
    let mut events = client.events(&client.submit(&job([show("SELECT 1")])).await.unwrap());
    events.next().await.unwrap();
    gateway.kill();
    assert!(events.next().await.unwrap_err().to_string().starts_with("cannot reach the gateway"));
}
