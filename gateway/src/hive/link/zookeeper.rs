//! Reads the records under one node of ZooKeeper, where anyone may read them without a login.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::super::url::Address;
use super::store::Reader;
use super::{CONNECT_TIME, connect, describe, framed, read_frame};

const GET_DATA: i32 = 4;
const GET_CHILDREN: i32 = 8;
const CLOSE: i32 = -11;
const NO_NODE: i32 = -101;
const NO_AUTH: i32 = -102;
const SESSION_MILLIS: i32 = 20_000;

/// From the first member of the quorum that answers.
pub async fn records(quorum: &[Address], folder: &str, patience: Duration) -> Result<Vec<String>> {
    let (patience, mut reasons) = (patience.min(CONNECT_TIME), Vec::new());
    for member in quorum {
        match timeout(patience, read(member, folder)).await {
            Ok(Ok(Some(records))) => return Ok(records),
            Ok(Ok(None)) => bail!("ZooKeeper has no {folder}: check zooKeeperNamespace in the URL"),
            Ok(Err(error)) => reasons.push(format!("{member}: {}", describe(&error))),
            Err(_) => reasons.push(format!("{member}: it has not answered for {} s", patience.as_secs())),
        }
    }
    bail!("cannot ask ZooKeeper for Hive's servers: {}", reasons.join("; "))
}

async fn read(member: &Address, folder: &str) -> Result<Option<Vec<String>>> {
    let mut socket = connect(member).await?;
    // The protocol's version and the last change seen, how long the session lasts, and no earlier session.
    let greeting = [&[0; 12][..], &SESSION_MILLIS.to_be_bytes(), &[0; 8], &framed(&[0; 16])].concat();
    socket.write_all(&framed(&greeting)).await?;
    read_frame(&mut socket).await.map_err(|_| anyhow!("it does not speak ZooKeeper's protocol, or has no quorum"))?;
    let mut records = None;
    if let Some(listing) = call(&mut socket, GET_CHILDREN, folder).await? {
        let (mut listing, records) = (Reader(&listing), records.insert(Vec::new()));
        for _ in 0..listing.number(4)? {
            let child = format!("{folder}/{}", String::from_utf8_lossy(listing.sized(4)?));
            // A server may have left meanwhile, and a node may have no data.
            let node = call(&mut socket, GET_DATA, &child).await?.unwrap_or_default();
            records.extend(Reader(&node).sized(4).map(|data| String::from_utf8_lossy(data).into_owned()));
        }
    }
    let _ = socket.write_all(&framed(&[1, CLOSE].map(i32::to_be_bytes).concat())).await;
    Ok(records)
}

/// `None` if there is no such node.
async fn call(socket: &mut TcpStream, operation: i32, path: &str) -> Result<Option<Vec<u8>>> {
    let no_watch = vec![0];
    let request = [[1, operation].map(i32::to_be_bytes).concat(), framed(path.as_bytes()), no_watch].concat();
    socket.write_all(&framed(&request)).await?;
    let frame = read_frame(socket).await?;
    let mut answer = Reader(&frame);
    // The call's number and the latest change come first.
    match answer.take(12).and(answer.number(4))? as i32 {
        0 => Ok(Some(answer.0.to_vec())),
        NO_NODE => Ok(None),
        NO_AUTH => bail!("only those who log in may read {path}: let anyone read it, or list the servers in the URL"),
        code => bail!("it refused to read {path}, with error {code}"),
    }
}
