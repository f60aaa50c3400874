//! A connection to the control socket.

use std::ffi::OsStr;
use std::ops::{Deref, DerefMut};

use assent_config::Places;
use assent_proto::v1::Empty;
use assent_proto::v1::control_service_client::ControlServiceClient;
use tonic::transport::Channel;

use crate::connection::{MAX_REPLY_BYTES, connect, connect_or_start, stamped};
use crate::{Connection, Error};

/// Has the calls of `ControlService`. [`Error::from`] puts their failures into words.
#[derive(Clone)]
pub struct Control(ControlServiceClient<Connection>);

impl Control {
    pub async fn connect(places: &Places) -> Result<Self, Error> {
        connect(&places.control_socket()).await.map(Self::over)
    }

    /// Runs `executable` as the daemon if none is running.
    pub async fn start(places: &Places, executable: impl AsRef<OsStr>) -> Result<Self, Error> {
        connect_or_start(&places.control_socket(), places, executable.as_ref()).await.map(Self::over)
    }

    /// Stops the daemon, however old it is.
    pub async fn stop(places: &Places) -> Result<(), Error> {
        ControlServiceClient::new(connect(&places.control_socket()).await?).stop(Empty {}).await?;
        Ok(())
    }

    fn over(channel: Channel) -> Self {
        Self(ControlServiceClient::new(stamped(channel)).max_decoding_message_size(MAX_REPLY_BYTES))
    }
}

impl Deref for Control {
    type Target = ControlServiceClient<Connection>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Control {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
