//! What may follow the `#` of the editor's address: `token=TOKEN`, a packed workflow, or both with `&` between.

use drover_protocol::USER_TOKEN_PREFIX;

#[derive(Debug, Default, PartialEq)]
pub struct Fragment<'a> {
    pub token: Option<&'a str>,
    pub workflow: Option<&'a str>,
}

impl<'a> Fragment<'a> {
    pub fn parse(hash: &'a str) -> Self {
        let mut fragment = Self::default();
        for part in hash.trim_start_matches('#').split('&').filter(|part| !part.is_empty()) {
            match part.strip_prefix("token=") {
                // It would sign the reader in as the link's author, who could then see what they run.
                Some(token) if token.starts_with(USER_TOKEN_PREFIX) => {}
                Some(token) => fragment.token = Some(token).filter(|token| is_token(token)),
                None => fragment.workflow = fragment.workflow.or(Some(part)),
            }
        }
        fragment
    }
}

/// Whether `text` can stand in an `Authorization` header.
pub fn is_token(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_a_token_and_a_workflow_and_nothing_else() {
        let both = Fragment { token: Some("abc"), workflow: Some("w1=eJw") };
        assert_eq!(Fragment::parse("#token=abc&w1=eJw&gateway=elsewhere"), both);
        assert_eq!(Fragment::parse("#token="), Fragment::default());
        assert_eq!(Fragment::parse("#token=drover_0123"), Fragment::default());
    }
}
