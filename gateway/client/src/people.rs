//! Signing in and out.

use anyhow::Result;
use drover_protocol::{Credentials, SignInWays, SignedIn, User};
use reqwest::Method;

use crate::Client;

impl Client {
    /// Needs no token.
    pub async fn sign_in_ways(&self) -> Result<SignInWays> {
        self.read(self.request(Method::GET, "api/sign-in")?).await
    }

    /// Needs no token.
    pub async fn sign_in(&self, credentials: &Credentials) -> Result<SignedIn> {
        let request = self.request(Method::POST, "api/sign-in")?.header("content-type", "application/json");
        self.read(request.body(serde_json::to_vec(credentials)?)).await
    }

    pub async fn sign_out(&self) -> Result<()> {
        self.post("api/sign-out").await
    }

    pub async fn user(&self) -> Result<User> {
        self.read(self.request(Method::GET, "api/user")?).await
    }
}
