//! A connection to the agent socket.

use std::ffi::OsStr;
use std::path::Path;
use std::time::Duration;

use assent_config::Places;
use assent_policy::{Call, Filtered, InvalidCall, Verdict};
use assent_proto::v1;
use assent_proto::v1::policy_service_client::PolicyServiceClient;
use tokio_stream::{Stream, StreamExt};
use tonic::transport::Channel;

use crate::connection::{MAX_REPLY_BYTES, connect, connect_or_start, stamped};
use crate::{Connection, Error};

/// For a call that does not wait for a person.
const DEADLINE: Duration = Duration::from_secs(30);
/// Paths are filtered in batches of this size, since other callers wait while the daemon decodes one.
const BATCH_BYTES: usize = 64 << 10;

/// Clones share the connection, and can make calls at the same time. When the daemon stops, make a new client.
#[derive(Clone)]
pub struct Client(PolicyServiceClient<Connection>);

impl Client {
    pub async fn connect(places: &Places) -> Result<Self, Error> {
        connect(&places.agent_socket()).await.map(Self::over)
    }

    /// Runs `executable`, such as `"assent"`, as the daemon if none is running.
    pub async fn start(places: &Places, executable: impl AsRef<OsStr>) -> Result<Self, Error> {
        connect_or_start(&places.agent_socket(), places, executable.as_ref()).await.map(Self::over)
    }

    fn over(channel: Channel) -> Self {
        Self(PolicyServiceClient::new(stamped(channel)).max_decoding_message_size(MAX_REPLY_BYTES))
    }

    /// With `call.wait`, an ask is held until it ends; dropping the future withdraws it.
    pub async fn evaluate(&mut self, mut call: Call) -> Result<Verdict, Error> {
        anchor(&mut call)?;
        let waits = call.wait;
        let reply = self.0.evaluate(v1::Call::from(call));
        let reply =
            if waits { reply.await } else { tokio::time::timeout(DEADLINE, reply).await.map_err(|_| Error::hung())? };
        Ok(reply?.into_inner().try_into()?)
    }

    /// One outcome for each call, in order. After [`Error::Invalid`] the stream goes on. Pass each call through
    /// [`anchor`] first.
    pub async fn evaluate_stream<S: Stream<Item = Call> + Send + 'static>(
        &mut self,
        calls: S,
    ) -> Result<impl Stream<Item = Result<Verdict, Error>> + Unpin + use<S>, Error> {
        let verdicts = self.0.evaluate_stream(calls.map(v1::Call::from)).await?.into_inner();
        Ok(verdicts.map(|verdict| Ok(verdict?.try_into()?)))
    }

    /// Says which of any number of search results may not be shown. Of `asker`, only the agent, the session, the
    /// directories and the parents count.
    pub async fn filter(&mut self, asker: &Call, paths: &[impl AsRef<str>]) -> Result<Filtered, Error> {
        let mut asker = asker.clone();
        anchor(&mut asker)?;
        let v1::Call { workspace, cwd, agent, session, parents, .. } = asker.into();
        let empty = v1::FilterRequest { paths: Vec::new(), workspace, cwd, agent, session, parents };
        let (mut filtered, mut sent) = (Filtered::default(), 0);
        let mut in_flight = std::collections::VecDeque::new();
        while sent < paths.len() || !in_flight.is_empty() {
            // A few batches at a time, so that the daemon judges one while the next is on its way.
            while sent < paths.len() && in_flight.len() < 4 {
                let batch = next_batch(&paths[sent..]);
                let (offset, mut service) = (sent as u32, self.0.clone());
                sent += batch.len();
                let request = v1::FilterRequest { paths: batch, ..empty.clone() };
                in_flight.push_back((offset, tokio::spawn(async move { service.filter_results(request).await })));
            }
            if let Some((offset, reply)) = in_flight.pop_front() {
                let reply =
                    tokio::time::timeout(DEADLINE, reply).await.ok().and_then(Result::ok).ok_or_else(Error::hung)?;
                filtered.extend(reply?.into_inner().into(), offset);
            }
        }
        Ok(filtered)
    }
}

fn next_batch(paths: &[impl AsRef<str>]) -> Vec<String> {
    let mut bytes = 0;
    let has_room = |path: &&str| {
        let before = bytes;
        bytes += path.len() + 4;
        before < BATCH_BYTES
    };
    // No file has a path this long, and the rest of it could overflow the message.
    paths
        .iter()
        .map(|path| &path.as_ref()[..path.as_ref().floor_char_boundary(BATCH_BYTES)])
        .take_while(has_room)
        .map(String::from)
        .collect()
}

/// Readies a call to leave this process: makes its directories absolute, with this process's own as the default, cuts
/// its preview, and checks that it fits in a message.
pub fn anchor(call: &mut Call) -> Result<(), InvalidCall> {
    let absolute = |path: &mut String, base: &str| {
        // A tilde is left for the daemon to refuse; it would name some other, empty workspace.
        if !path.is_empty() && !path.starts_with(['/', '~']) {
            let whole = std::path::absolute(Path::new(base).join(&path)).and_then(|whole| {
                whole.into_os_string().into_string().map_err(|_| std::io::Error::other("its name is not UTF-8"))
            });
            *path = whole.map_err(|error| InvalidCall(format!("the current directory cannot be used: {error}")))?;
        }
        Ok(())
    };
    if call.workspace.is_empty() && call.cwd.is_empty() {
        call.cwd.push('.');
    }
    absolute(&mut call.workspace, "")?;
    absolute(&mut call.cwd, &call.workspace)?;
    call.parents.iter_mut().try_for_each(|parent| absolute(&mut parent.workspace, ""))?;
    call.cut_preview();
    call.check_size()
}
