//! OPA on a unix socket: one rule for each path glob, and a map of prefixes for commands, which it does not parse.

use anyhow::{Result, ensure};
use assent_policy::{Call, Decision};
use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use hyper::client::conn::http1::{SendRequest, handshake};
use serde_json::{Map, Value, json};

use crate::site::{Server, Site};
use crate::workload::{Glob, command_rules, path_rules};

pub struct Opa(SendRequest<Full<Bytes>>);

pub fn start(site: &Site, rules: usize) -> Result<Server> {
    let rule = |(glob, decision): (Glob, Decision)| match &glob {
        Glob::Literal(path) => format!("path := \"{decision}\" if input.path == \"{path}\"\n"),
        _ => format!("path := \"{decision}\" if glob.match(\"{}\", [\"/\"], input.path)\n", glob.text()),
    };
    let prefixes: Map<_, _> = command_rules(rules).map(|(prefix, decision)| (prefix, json!(decision))).collect();
    let policy = format!(
        "package assent\n{}\
         command := decision if {{\n\
           words := split(input.command, \" \")\n\
           some length in [1, 2]\n\
           decision := data.prefixes[concat(\" \", array.slice(words, 0, length))]\n\
         }}\n",
        path_rules(rules).map(rule).collect::<String>()
    );
    let files =
        [site.write("policy.rego", &policy)?, site.write("data.json", &json!({ "prefixes": prefixes }).to_string())?];
    let socket = site.places.home.join("opa.sock");
    let mut command = site.command("opa");
    command.args(["run", "--server", "--skip-version-check", "--log-level=error", "--optimize-store-for-read-speed"]);
    Server::start(command.arg(format!("--addr=unix://{}", socket.display())).args(files), socket.clone())
}

impl Opa {
    pub async fn connect(server: &Server) -> Result<Self> {
        let stream = tokio::net::UnixStream::connect(&server.socket).await?;
        let (sender, connection) = handshake(hyper_util::rt::TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        Ok(Self(sender))
    }

    pub async fn decide(&mut self, call: &Call) -> Result<Option<Decision>> {
        let kind = if call.paths.is_empty() { "command" } else { "path" };
        let body = json!({ "input": { kind: call.subject() } }).to_string();
        let request = hyper::Request::post(format!("/v1/data/assent/{kind}")).header("host", "localhost");
        self.0.ready().await?;
        let response = self.0.send_request(request.body(body.into())?).await?;
        ensure!(response.status().is_success(), "OPA answered {}", response.status());
        let mut reply: Value = serde_json::from_slice(&response.collect().await?.to_bytes())?;
        Ok(serde_json::from_value(reply["result"].take())?)
    }
}
