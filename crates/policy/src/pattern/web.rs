//! URLs and their patterns, matched piece by piece so that a wildcard in the host stays in the host.

use std::fmt;

use url::{Host, Url};

use super::Wildcard;

/// A URL as a client would understand it, without its credentials and fragment.
#[derive(Clone, Debug)]
pub struct Address {
    scheme: String,
    pub(super) host: String,
    port: String,
    has_default_port: bool,
    /// With the query.
    path: String,
}

impl Address {
    pub fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok().filter(|url| url.has_host() || url.scheme() == "file");
        let url = url.or_else(|| Url::parse(&format!("https://{text}")).ok().filter(|_| !text.contains("://")))?;
        Some(Self {
            scheme: url.scheme().into(),
            host: url.host_str().unwrap_or_default().trim_end_matches('.').to_lowercase(),
            port: url.port_or_known_default().map(|port| port.to_string()).unwrap_or_default(),
            has_default_port: url.port().is_none(),
            path: decode_unreserved(&url[url::Position::BeforePath..url::Position::AfterQuery]),
        })
    }

    /// Whether clients or servers differ on which host or directory `text` names.
    pub fn is_ambiguous(text: &str) -> bool {
        let target = text.split(['?', '#']).next().unwrap_or_default().to_lowercase().replace("%2e", ".");
        target.contains('\\') || ["..%2f", "..%5c", "%2f..", "%5c..", "..;"].iter().any(|step| target.contains(step))
    }

    /// The file that a `file:` URL names.
    pub fn file(&self) -> Option<String> {
        let path = self.path.split('?').next().filter(|_| self.scheme == "file")?;
        Some(percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned())
    }

    pub fn origin(&self) -> String {
        let Self { scheme, host, port, .. } = self;
        if self.has_default_port { format!("{scheme}://{host}") } else { format!("{scheme}://{host}:{port}") }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", self.origin(), self.path)
    }
}

/// `%61dmin` is `admin` to a server, and `é` is `%C3%A9`. Escapes that carry meaning, such as `%2F`, stay.
fn decode_unreserved(path: &str) -> String {
    let mut pieces = path.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let byte = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        match byte.filter(|byte| byte.is_ascii_alphanumeric() || b"-._~ ".contains(byte) || !byte.is_ascii()) {
            Some(byte) => bytes.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            None => bytes.extend(b"%".iter().chain(piece.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// What a URL pattern asks of everything but the host.
#[derive(Debug)]
pub struct Site {
    scheme: Wildcard,
    /// `None` is the scheme's default port.
    port: Option<Wildcard>,
    path: Wildcard,
    /// It also matches the URLs that most servers would answer alike.
    is_wide: bool,
}

impl Site {
    /// Returns the host's pattern too. What a pattern leaves unsaid is read widely if it `tightens`.
    pub fn parse(pattern: &str, tightens: bool) -> Result<(Wildcard, Self), String> {
        let (scheme, rest) = pattern.split_once("://").unwrap_or(("*", pattern));
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        if authority.contains(['@', '?', '#', ' ']) {
            return Err("its host may not hold `@`, `?`, `#` or a space; write it as `https://host/path`".into());
        }
        let (host, port) = match authority.rsplit_once(':') {
            Some((host, port)) if !port.contains(']') => (host, Some(port)),
            _ => (authority, (tightens || authority.ends_with('*')).then_some("*")),
        };
        let host = host.trim_end_matches('.');
        let (wild, name) = host.strip_prefix("*.").map_or(("", host), |name| ("*.", name));
        let name = Host::parse(name).map_or_else(|_| name.to_lowercase(), |name| name.to_string());
        let path = match path {
            "" if tightens || authority.ends_with('*') || scheme == "*" => "*",
            "" => "/",
            path => path,
        };
        let site = Self {
            scheme: Wildcard::parse(&scheme.to_lowercase()),
            port: port.map(Wildcard::parse),
            path: Wildcard::parse(&decode_unreserved(path)),
            is_wide: tightens,
        };
        Ok((Wildcard::parse(&format!("{wild}{name}")), site))
    }

    pub fn matches(&self, address: &Address) -> bool {
        let is_scheme = match &*address.scheme {
            "http" if self.is_wide && self.scheme.matches("https") => true,
            "file" if !self.is_wide && !self.scheme.is_exact() => false,
            scheme => self.scheme.matches(scheme),
        };
        let is_alike = || {
            let path = crate::normalise(address.path.split('?').next().unwrap_or_default());
            self.path.matches(&path) || self.path.matches(&(path + "/"))
        };
        is_scheme
            && self.port.as_ref().map_or(address.has_default_port, |port| port.matches(&address.port))
            && (self.path.matches(&address.path) || (self.is_wide && is_alike()))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let reach = |site: &Self| {
            if site.is_wide { Wildcard::new(site.path.head().trim_end_matches('/'), [""]) } else { site.path.clone() }
        };
        (self.is_wide || other.is_wide || self.scheme.overlaps(&other.scheme)) && reach(self).overlaps(&reach(other))
    }

    pub fn sample(&self, host: &str, gap: &str) -> String {
        let scheme = if self.scheme.is_exact() { self.scheme.head() } else { "https" };
        let port = self.port.as_ref().map(|port| format!(":{}", port.sample("1"))).unwrap_or_default();
        format!("{scheme}://{host}{port}/{}", self.path.sample(gap).trim_start_matches('/'))
    }
}
