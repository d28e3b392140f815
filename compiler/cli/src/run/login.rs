//! `drover login` and `drover logout`.

use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result, ensure};
use drover_client::{Client, GATEWAY_VARIABLE, Home, Logins, base_of};
use drover_protocol::{Credentials, User};

use super::{block_on, complain};
use crate::output::{Outcome, WRONG_CALL, harmless, print};

#[derive(clap::Args)]
pub struct Gateway {
    /// The gateway's address, such as https://drover.example.org:7411
    #[arg(value_name = "URL", env = GATEWAY_VARIABLE, hide_env_values = true)]
    address: String,
}

impl Gateway {
    fn base(&self) -> Outcome<String> {
        base_of(&self.address).map(String::from).map_err(|error| complain(&error, WRONG_CALL))
    }

    /// With a `user` it asks for a password, and otherwise for a token.
    pub fn log_in(&self, user: Option<String>) -> Outcome {
        let base = self.base()?;
        let User { name, may_run_code } = block_on(async {
            let (stranger, home) = (Client::new(&base, Some(""))?, Home::from_environment()?);
            let takes_passwords = stranger.sign_in_ways().await?.password;
            ensure!(takes_passwords || user.is_none(), "{base} takes a token and no password: leave out --user");
            let token = match user {
                Some(user) => stranger.sign_in(&Credentials { user, password: ask("Password")? }).await?.token,
                None if takes_passwords => ask("Token (for a password, add --user NAME)")?.trim().to_owned(),
                None => ask("Token")?.trim().to_owned(),
            };
            let user = Client::new(&base, Some(&token))?.user().await?;
            let mut logins = Logins::read(&home)?;
            logins.tokens.insert(base.clone(), token);
            logins.write(&home).map(|()| user)
        })?;
        let who = name.map(|name| format!(" as {}", harmless(&name))).unwrap_or_default();
        let limit = if may_run_code { "" } else { ", for Hive only: Pig, Java and jars need an administrator's grant" };
        print(&format!("Signed in to {base}{who}{limit}\n"))
    }

    pub fn log_out(&self) -> Outcome {
        let base = self.base()?;
        block_on(async {
            let home = Home::from_environment()?;
            let mut logins = Logins::read(&home)?;
            let token = logins.tokens.remove(&base).with_context(|| format!("you are not signed in to {base}"))?;
            logins.write(&home)?;
            if let Err(error) = Client::new(&base, Some(&token))?.sign_out().await {
                crate::note(format_args!("warning: the token is forgotten here, but {error:#}"));
            }
            Ok(())
        })?;
        print(&format!("Signed out of {base}\n"))
    }
}

/// The token that `drover login` kept for this gateway.
pub fn kept_token(address: &str) -> Option<String> {
    Logins::read(&Home::from_environment().ok()?).ok()?.tokens.remove(base_of(address).ok()?.as_str())
}

/// Never from an argument, which anyone on the machine could see.
fn ask(secret: &str) -> Result<String> {
    if io::stdin().is_terminal() {
        write!(io::stderr(), "{secret}: ")?;
        return Ok(rpassword::read_password()?);
    }
    io::stdin().lines().next().context("standard input has no line with the password or token")?.map_err(Into::into)
}
