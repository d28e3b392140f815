//! The forms that an answer takes.

use std::convert::Infallible;

use drover_protocol::Refusal;
use futures_util::{Stream, StreamExt};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{Full, StreamBody};
use hyper::body::{Bytes, Frame};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{Response, StatusCode};
use serde::Serialize;

type Body = UnsyncBoxBody<Bytes, Infallible>;
pub type Reply = Response<Body>;

pub struct Refused(StatusCode, String);

pub fn refuse(status: StatusCode, reason: impl Into<String>) -> Refused {
    Refused(status, reason.into())
}

impl From<Refused> for Reply {
    fn from(Refused(status, error): Refused) -> Self {
        with_status(status, json(&Refusal { error }))
    }
}

pub fn empty() -> Reply {
    with_status(StatusCode::NO_CONTENT, Reply::default())
}

pub fn json(value: &impl Serialize) -> Reply {
    bytes("application/json", serde_json::to_vec(value).expect("an answer is plain data"))
}

pub fn bytes(content_type: &'static str, content: Vec<u8>) -> Reply {
    typed(content_type, Body::new(Full::from(content)))
}

pub fn json_lines(lines: impl Stream<Item = Bytes> + Send + 'static) -> Reply {
    typed("application/x-ndjson", Body::new(StreamBody::new(lines.map(|chunk| Ok(Frame::data(chunk))))))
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
