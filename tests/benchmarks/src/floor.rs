//! The same service with nothing behind it: what gRPC on a unix socket costs by itself.

use std::path::Path;
use std::pin::Pin;

use anyhow::Result;
use assent_proto::v1;
use assent_proto::v1::policy_service_server::{PolicyService, PolicyServiceServer};
use tokio_stream::wrappers::UnixListenerStream;
use tokio_stream::{Stream, StreamExt};
use tonic::{Request, Response, Status, Streaming};

use crate::site::{Server, Site};

/// With this set, the benchmark's executable is the empty server.
pub const SOCKET_VARIABLE: &str = "FLOOR_SOCKET";

struct Empty;

#[tonic::async_trait]
impl PolicyService for Empty {
    type EvaluateStreamStream = Pin<Box<dyn Stream<Item = Result<v1::Verdict, Status>> + Send>>;

    async fn evaluate(&self, _: Request<v1::Call>) -> Result<Response<v1::Verdict>, Status> {
        Ok(Response::new(v1::Verdict::default()))
    }

    async fn evaluate_stream(
        &self,
        calls: Request<Streaming<v1::Call>>,
    ) -> Result<Response<Self::EvaluateStreamStream>, Status> {
        Ok(Response::new(Box::pin(calls.into_inner().map(|_| Ok(v1::Verdict::default())))))
    }

    async fn filter_results(&self, request: Request<v1::FilterRequest>) -> Result<Response<v1::FilterReply>, Status> {
        Ok(Response::new(v1::FilterReply { notes: request.into_inner().paths, ..Default::default() }))
    }
}

pub async fn serve(socket: &Path) -> Result<()> {
    let connections = UnixListenerStream::new(tokio::net::UnixListener::bind(socket)?);
    Ok(tonic::transport::Server::builder().serve_with_incoming(PolicyServiceServer::new(Empty), connections).await?)
}

pub fn start(site: &Site) -> Result<Server> {
    let socket = site.places.home.join("floor.sock");
    Server::start(site.command(std::env::current_exe()?).env(SOCKET_VARIABLE, &socket), socket.clone())
}
