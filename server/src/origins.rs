//! Keeping other sites' web pages out, without asking anything of clients that are no browsers.
//!
//! A page can make a browser send requests anywhere, and with DNS rebinding it can even pass for
//! the server's own. It cannot forge `Host`, `Origin` or `Sec-Fetch-*`, nor point `Referer` elsewhere.

use std::io;
use std::net::IpAddr;

use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::http::request::Parts;
use hyper::http::uri::Authority;
use hyper::{Method, Response};
use palomino_protocol::{ErrorCode, Result};

use crate::Shared;
use crate::api::Reply;

/// Endings of host names that nobody can register.
const PRIVATE_DOMAINS: [&str; 5] =
    [".localhost", ".localdomain", ".local", ".internal", ".home.arpa"];

const TOKEN_HEADERS: &str = "X-PALO-SV, X-PALO-DB, X-PALO-DIM, X-PALO-CB, X-PALO-CC";

/// The origins whose pages may use the server, besides its own.
pub struct Origins(Vec<String>);

/// The `answer` to a request, if it may be made, with the headers that CORS needs.
pub fn guard<B>(
    shared: &Shared,
    head: &Parts,
    respond: impl FnOnce(Result<Reply>) -> Response<B>,
    answer: impl FnOnce() -> io::Result<Response<B>>,
) -> io::Result<Response<B>> {
    let origin = head.headers.get(header::ORIGIN);
    let listed = origin.filter(|origin| shared.origins.lists(origin.to_str().unwrap_or_default()));
    let preflight = listed.is_some() && head.method == Method::OPTIONS;
    let mut response = match shared.origins.check(&head.headers, shared.door.is_exposed()) {
        Err(refusal) => respond(Err(refusal)),
        Ok(()) if preflight => respond(Ok(Reply::plain())),
        Ok(()) => answer()?,
    };
    if let Some(origin) = listed {
        let headers = response.headers_mut();
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
        headers.insert(header::VARY, HeaderValue::from_static("Origin"));
        headers
            .insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static(TOKEN_HEADERS));
        for (asked, allowed) in [
            (header::ACCESS_CONTROL_REQUEST_HEADERS, header::ACCESS_CONTROL_ALLOW_HEADERS),
            (header::ACCESS_CONTROL_REQUEST_METHOD, header::ACCESS_CONTROL_ALLOW_METHODS),
        ] {
            headers.extend(head.headers.get(asked).map(|value| (allowed, value.clone())));
        }
    }
    Ok(response)
}

impl Origins {
    pub fn new(origins: &[String]) -> io::Result<Self> {
        let parse = |given: &String| {
            let origin = given.trim_end_matches('/').to_ascii_lowercase();
            if origin_of(&origin) != origin || host_of(authority_of(&origin)).is_none() {
                let message =
                    format!("{given:?} is no origin; write one as https://example.com:8443");
                return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
            }
            // Browsers leave out the usual port.
            let usual = if origin.starts_with("https:") { ":443" } else { ":80" };
            Ok(origin.strip_suffix(usual).unwrap_or(&origin).to_owned())
        };
        origins.iter().map(parse).collect::<io::Result<_>>().map(Self)
    }

    fn lists(&self, origin: &str) -> bool {
        self.0.iter().any(|listed| listed.eq_ignore_ascii_case(origin))
    }

    /// `exposed` says whether other machines can reach the server, by names that it cannot know.
    fn check(&self, headers: &HeaderMap, exposed: bool) -> Result<()> {
        let get = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let (host, site) = (get("host").unwrap_or_default(), get("sec-fetch-site"));
        let page = get("origin").or_else(|| get("referer").map(origin_of));
        if page.is_some_and(|page| self.lists(page)) {
            return Ok(());
        }
        // Browsers always send a language. Node's `fetch` does too, but a mode without a site.
        let browser = page.is_some()
            || site.is_some()
            || (get("accept-language").is_some() && get("sec-fetch-mode").is_none());
        if (browser || !exposed) && !self.is_own_name(host) {
            return Err(refusal("this host name could be another site's, pointed at this machine"));
        }
        let own_page = match (site, page) {
            (Some(site), _) => matches!(site, "same-origin" | "none"),
            (None, Some(page)) => !host.is_empty() && authority_of(page).eq_ignore_ascii_case(host),
            // A page may withhold its address, as from an image, but not the browser's name.
            (None, None) => {
                let named = get("user-agent").is_some_and(|agent| agent.starts_with("Mozilla/5"));
                let image = get("accept").is_some_and(|accept| accept.starts_with("image/"));
                !(named && (browser || image))
            }
        };
        own_page.then_some(()).ok_or_else(|| refusal("the request comes from another site's page"))
    }

    /// Whether no stranger can point the name in a `Host` header at this machine.
    fn is_own_name(&self, authority: &str) -> bool {
        // The usual case, without the cost of parsing.
        if authority.is_empty() || authority.starts_with("127.0.0.1:") {
            return true;
        }
        let Some(host) = host_of(authority) else { return false };
        !host.contains('.')
            || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || PRIVATE_DOMAINS.iter().any(|domain| host.ends_with(domain))
            || self.0.iter().any(|listed| authority_of(listed).eq_ignore_ascii_case(authority))
    }
}

/// A URL up to its path.
fn origin_of(url: &str) -> &str {
    url.match_indices('/').nth(2).map_or(url, |(at, _)| &url[..at])
}

fn authority_of(origin: &str) -> &str {
    origin.split_once("://").map_or("", |(_, authority)| authority)
}

fn host_of(authority: &str) -> Option<String> {
    let authority = authority.parse::<Authority>().ok().filter(|_| !authority.contains('*'))?;
    Some(authority.host().to_ascii_lowercase())
}

fn refusal(reason: &str) -> palomino_protocol::Error {
    ErrorCode::NotAuthorized
        .because(format!("{reason}; to allow it, start the server with --cors and its origin"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes_when_exposed(headers: &[(&'static str, &'static str)]) -> bool {
        let pairs = headers.iter().map(|(name, value)| (name.parse(), value.parse()));
        let headers = pairs.map(|(name, value)| (name.unwrap(), value.unwrap())).collect();
        Origins::new(&["http://palo.example:80/".into()]).unwrap().check(&headers, true).is_ok()
    }

    #[test]
    fn an_exposed_server_takes_any_name_but_from_a_browser() {
        let (stranger, language) = (("host", "other.example:7777"), ("accept-language", "*"));
        assert!(passes_when_exposed(&[stranger]));
        assert!(passes_when_exposed(&[stranger, language, ("sec-fetch-mode", "cors")]));
        assert!(!passes_when_exposed(&[stranger, language, ("user-agent", "node")]));
        assert!(!passes_when_exposed(&[stranger, ("referer", "http://other.example:7777/")]));
        assert!(passes_when_exposed(&[("host", "palo.example"), ("sec-fetch-site", "none")]));
    }

    #[test]
    fn what_is_no_origin_is_refused() {
        for given in
            ["*", "null", "example.com", "http://", "https://*.example", "http://a.example/b"]
        {
            assert!(Origins::new(&[given.into()]).is_err(), "{given}");
        }
    }
}
