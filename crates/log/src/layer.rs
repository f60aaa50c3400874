//! Writes tracing events to the log.

use serde_json::{Map, Value};
use tracing::field::{Field, Visit};
use tracing::{Level, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::Context;
use tracing_subscriber::registry::LookupSpan;

use crate::{Event, Log, redact};

pub fn to<S: Subscriber + for<'a> LookupSpan<'a>>(log: Log) -> impl Layer<S> {
    Recorder(log).with_filter(Targets::new().with_target("assent", Level::INFO))
}

struct Recorder(Log);

impl<S: Subscriber> Layer<S> for Recorder {
    fn on_event(&self, event: &tracing::Event<'_>, _: Context<'_, S>) {
        let mut fields = Fields(Map::new());
        event.record(&mut fields);
        let Fields(mut fields) = fields;
        let level = *event.metadata().level();
        if level != Level::INFO {
            fields.insert("level".into(), level.as_str().to_lowercase().into());
        }
        let name = fields.remove("event");
        self.0.write(Event::now(name.as_ref().and_then(Value::as_str).unwrap_or("message"), fields));
    }
}

struct Fields(Map<String, Value>);

impl Fields {
    fn set(&mut self, field: &Field, value: impl Into<Value>) {
        self.0.insert(field.name().into(), value.into());
    }
}

impl Visit for Fields {
    fn record_f64(&mut self, field: &Field, value: f64) {
        self.set(field, value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.set(field, value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field, value);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.set(field, value);
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field, redact::text(value));
    }

    /// A list of texts, given as `?list`, stays a list.
    fn record_debug(&mut self, field: &Field, value: &dyn std::fmt::Debug) {
        let text = format!("{value:?}");
        match serde_json::from_str::<Vec<String>>(&text) {
            Ok(list) => self.set(field, list.iter().map(|item| redact::text(item)).collect::<Value>()),
            Err(_) => self.record_str(field, &text),
        }
    }
}
