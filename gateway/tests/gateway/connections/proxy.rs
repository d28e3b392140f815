//! Hive's HTTP port behind a stand-in for Knox, which wants a client certificate, ties a session to a cookie, closes
//! each connection after one call, and names its own user to Hive.

use std::sync::{Arc, Mutex};

use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

use super::*;

const KEY: &str = "twoWay=true;keyStorePassword=throwaway;sslKeyStore";

/// The method, the cookies and the header `x-tenant` of each call.
type Calls = Arc<Mutex<Vec<[String; 3]>>>;

fn acceptor() -> TlsAcceptor {
    #[expect(deprecated, reason = "it is the gateway's")]
    let provider = Arc::new(tokio_rustls::rustls::crypto::ring::default_provider());
    let certificate = |name| CertificateDer::from_pem_file(folder().join(name)).unwrap();
    let mut roots = RootCertStore::empty();
    roots.add(certificate("ca.pem")).unwrap();
    let clients = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build().unwrap();
    let config = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let key = PrivateKeyDer::from_pem_file(folder().join("server.key")).unwrap();
    Arc::new(config.with_client_cert_verifier(clients).with_single_cert(vec![certificate("server.pem")], key).unwrap())
        .into()
}

async fn forward(request: Request<Incoming>, calls: Calls) -> anyhow::Result<Response<Full<Bytes>>> {
    let (head, body) = request.into_parts();
    let body = body.collect().await?.to_bytes();
    let header = |name| head.headers.get(name).map_or("", |value| value.to_str().unwrap()).to_owned();
    let method = String::from_utf8(body[8..8 + usize::from(body[7])].to_vec())?;
    let mut response = Response::builder().header("connection", "close");
    {
        let mut calls = calls.lock().unwrap();
        if !header("cookie").contains("backend=") {
            response = response.header("set-cookie", format!("backend={}; Path=/; Secure", calls.len()));
        }
        calls.push([method, header("cookie"), header("x-tenant")]);
    }
    let (socket, address) = (tokio::net::TcpStream::connect("localhost:10007").await?, "/cliservice?doAs=alice");
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(socket)).await?;
    tokio::spawn(connection);
    let call = Request::post(address).header("host", "localhost").header("authorization", header("authorization"));
    let answer = sender.send_request(call.body(Full::new(body))?).await?;
    Ok(response.status(answer.status()).body(answer.collect().await?.to_bytes().into())?)
}

/// Its URL, without a client certificate.
async fn proxy() -> (String, Calls) {
    let (listener, acceptor, calls) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), acceptor(), Calls::default());
    let port = listener.local_addr().unwrap().port();
    let seen = calls.clone();
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let (handshake, calls) = (acceptor.accept(socket).into_fallible(), calls.clone());
            tokio::spawn(async move {
                match handshake.await {
                    Ok(stream) => {
                        let service = service_fn(|request| forward(request, calls.clone()));
                        let _ = http1::Builder::new().serve_connection(TokioIo::new(stream), service).await;
                    }
                    // To close with bytes unread would reset the connection, and the client might miss the alert.
                    Err((_, mut socket)) => drop(tokio::io::copy(&mut socket, &mut tokio::io::sink()).await),
                }
            });
        }
    });
    (format!("{};user=alice", WEB.replace("10006", &port.to_string())), seen)
}

#[tokio::test]
#[ignore = "./x test secure"]
async fn each_session_keeps_its_own_cookies() {
    let (url, calls) = proxy().await;
    for store in ["client.p12", "client.jks"] {
        let gateway = gateway(&format!("{url};{KEY}={store};http.header.X-Tenant=sales;http.cookie.sso=1"));
        for _ in 0..2 {
            let first = calls.lock().unwrap().len();
            assert_eq!(who(&gateway).await.unwrap(), "alice");
            let calls = &calls.lock().unwrap()[first..];
            assert_eq!((calls[0][1].as_str(), calls[calls.len() - 1][0].as_str()), ("sso=1", "CloseSession"));
            assert!(calls[1..].iter().all(|call| call[1..] == [format!("backend={first}; sso=1"), "sales".into()]));
        }
    }
    assert_refused(&[(&url, "wants a client certificate")]).await;
}

#[tokio::test]
#[ignore = "./x test secure"]
async fn a_session_of_the_wrong_user_is_refused_and_closed() {
    let (url, calls) = proxy().await;
    let gateway = gateway(&format!("{url};{KEY}=client.p12;hive.server2.proxy.user=bob"));
    let reason = who(&gateway).await.unwrap_err();
    assert!(reason.contains("that of `alice` and not of `bob`"), "{reason}");
    eventually("the session is closed", || calls.lock().unwrap().last().unwrap()[0] == "CloseSession").await;
}
