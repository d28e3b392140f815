//! The forms that an answer takes.

use drover_protocol::Refusal;
use futures_util::{Stream, StreamExt};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Bytes, Frame};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{Response, StatusCode};
use serde::Serialize;

type Body = UnsyncBoxBody<Bytes, anyhow::Error>;
pub type Reply = Response<Body>;

pub struct Refused {
    pub status: StatusCode,
    pub reason: String,
    retry_after: Option<u64>,
}

pub fn refuse(status: StatusCode, reason: impl Into<String>) -> Refused {
    Refused { status, reason: reason.into(), retry_after: None }
}

impl Refused {
    pub fn retry_after(self, seconds: u64) -> Self {
        Self { retry_after: Some(seconds), ..self }
    }
}

impl From<Refused> for Reply {
    fn from(Refused { status, reason, retry_after }: Refused) -> Self {
        let mut reply = with_status(status, json(&Refusal { error: reason }));
        reply.headers_mut().extend(retry_after.map(|seconds| (hyper::header::RETRY_AFTER, seconds.into())));
        reply
    }
}

pub fn empty() -> Reply {
    with_status(StatusCode::NO_CONTENT, Reply::default())
}

pub fn json(value: &impl Serialize) -> Reply {
    bytes("application/json", serde_json::to_vec(value).expect("an answer is plain data"))
}

pub fn bytes(content_type: &'static str, content: Vec<u8>) -> Reply {
    typed(content_type, Body::new(Full::from(content).map_err(|never| match never {})))
}

/// An error breaks the connection off, so that nobody takes a part for the whole.
pub fn stream(content_type: &'static str, chunks: impl Stream<Item = anyhow::Result<Bytes>> + Send + 'static) -> Reply {
    typed(content_type, Body::new(StreamBody::new(chunks.map(|chunk| chunk.map(Frame::data)))))
}

fn typed(content_type: &'static str, body: Body) -> Reply {
    let mut reply = Response::new(body);
    reply.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    reply
}

fn with_status(status: StatusCode, mut reply: Reply) -> Reply {
    *reply.status_mut() = status;
    reply
}
