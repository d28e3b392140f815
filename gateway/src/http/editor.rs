//! The editor's files. They hold no secret, so they need no token.

use std::path::Path;

use hyper::{Method, StatusCode};

use super::reply::{self, Refused, Reply, refuse};

pub async fn file(folder: Option<&Path>, method: &Method, path: &str) -> Result<Reply, Refused> {
    let folder = folder.ok_or_else(|| refuse(StatusCode::NOT_FOUND, "this gateway serves no editor: see --editor"))?;
    if !matches!(*method, Method::GET | Method::HEAD) {
        return Err(refuse(StatusCode::METHOD_NOT_ALLOWED, "the editor's files can only be read"));
    }
    let missing = || refuse(StatusCode::NOT_FOUND, "the editor has no such file");
    let name = path.strip_prefix('/').ok_or_else(missing)?;
    let name = if name.is_empty() { "index.html" } else { name };
    // Keeps out `..`, absolute paths and hidden files.
    if name.split('/').any(|part| part.is_empty() || part.starts_with('.')) {
        return Err(missing());
    }
    let content = tokio::fs::read(folder.join(name)).await.map_err(|_| missing())?;
    Ok(reply::bytes(content_type(name), content))
}

fn content_type(name: &str) -> &'static str {
    match name.rsplit('.').next().unwrap_or_default() {
        "html" => "text/html; charset=utf-8",
        "js" | "mjs" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "wasm" => "application/wasm",
        "json" => "application/json",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "ico" => "image/x-icon",
        "woff2" => "font/woff2",
        _ => "application/octet-stream",
    }
}
