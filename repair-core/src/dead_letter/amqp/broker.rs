use std::slice;
use std::sync::Arc;

use lapin::message::Delivery;
use lapin::options::{
    BasicAckOptions, BasicGetOptions, BasicPublishOptions, BasicQosOptions, ConfirmSelectOptions,
    QueueDeclareOptions,
};
use lapin::tcp::OwnedTLSConfig;
use lapin::types::{AMQPValue, FieldTable, ShortString};
use lapin::uri::AMQPUri;
use lapin::{BasicProperties, Channel, Confirmation, Connection, ConnectionProperties};
use tokio::sync::Mutex;

use crate::dead_letter::link::{Link, StoreServer, check_credentials};
use crate::dead_letter::{Error, ErrorKind};

const PERSISTENT: u8 = 2;
const SETTLED_SUFFIX: &str = ".settled";
/// The protocol allows 255.
const MAX_NAME_BYTES: usize = 255 - SETTLED_SUFFIX.len();

#[derive(Clone)]
pub(crate) struct Broker {
    uri: AMQPUri,
    pub queue: ShortString,
    /// For a queue that must be declared.
    arguments: FieldTable,
    pub root_certificates: Option<String>,
}

/// A connection on which the queue is known to exist.
pub(crate) struct BrokerSession {
    connection: Connection,
    queue: ShortString,
    /// Channels that are not in use. Each write has one to itself, since the broker refuses a
    /// message by closing its channel.
    idle: Mutex<Vec<Channel>>,
}

/// A message on a channel of its own. When that is dropped, the broker puts the message back.
pub(crate) struct HeldMessage {
    pub delivery: Delivery,
    channel: Channel,
    session: Arc<BrokerSession>,
}

impl Broker {
    pub fn parse(url: &str, queue: &str) -> Result<Self, Error> {
        let invalid = |message| Error::new(ErrorKind::Invalid, message);
        check_credentials(url)?;
        if !(1..=MAX_NAME_BYTES).contains(&queue.len()) {
            return Err(invalid("a queue's name must have from 1 to 247 bytes"));
        }
        // The parser's own message may quote a piece of the password.
        let malformed = "the AMQP URL is malformed: expected amqp://user:password@host:port/vhost";
        Ok(Self {
            uri: url.parse().map_err(|_| invalid(malformed))?,
            queue: queue.into(),
            arguments: FieldTable::default(),
            root_certificates: None,
        })
    }

    /// The queue of this one's settlements. It is classic, since each pass reads them and puts them
    /// back, and a quorum queue drops what is delivered too often.
    pub fn for_settlements(&self) -> Self {
        let mut arguments = FieldTable::default();
        let classic = AMQPValue::LongString("classic".into());
        arguments.insert("x-queue-type".into(), classic);
        Self {
            queue: format!("{}{SETTLED_SUFFIX}", self.queue).into(),
            arguments,
            ..self.clone()
        }
    }

    async fn open(&self) -> lapin::Result<BrokerSession> {
        let tls = OwnedTLSConfig {
            cert_chain: self.root_certificates.clone(),
            ..OwnedTLSConfig::default()
        };
        let uri = self.uri.clone();
        let properties = ConnectionProperties::default();
        let runtime = lapin::runtime::default_runtime()?;
        let session = BrokerSession {
            connection: Connection::connect_uri_with_config(uri, properties, tls, runtime).await?,
            queue: self.queue.clone(),
            idle: Mutex::default(),
        };
        // Declaring a queue that exists fails unless all its arguments are repeated.
        if session.inspect_queue().await.is_err() {
            let arguments = self.arguments.clone();
            session
                .declare(QueueDeclareOptions::durable(), arguments)
                .await?;
        }
        Ok(session)
    }
}

impl StoreServer for Broker {
    type Connection = BrokerSession;

    fn name(&self) -> String {
        let (queue, server) = (&self.queue, &self.uri.authority);
        format!("AMQP queue {queue} at {}:{}", server.host, server.port)
    }

    async fn connect(&self) -> Result<BrokerSession, Error> {
        let session = self.open().await;
        session.map_err(|cause| Error::unavailable("cannot connect", &cause))
    }

    fn is_open(session: &BrokerSession) -> bool {
        session.connection.status().connected()
    }
}

impl Link<Broker> {
    /// Returns once the broker has confirmed the message.
    pub async fn publish(&self, body: &[u8], properties: BasicProperties) -> Result<(), Error> {
        let published = self.run(|session| async move { session.publish(body, properties).await });
        published.await
    }

    /// Gives a new channel, and the number of messages that are ready in the queue.
    pub async fn inspect_queue(&self) -> Result<(Channel, u32), Error> {
        let inspected = self.run(|session| async move {
            let queue = session.inspect_queue().await;
            queue.map_err(|cause| Error::unavailable("cannot open the queue", &cause))
        });
        inspected.await
    }

    /// Takes the next message, if one is ready.
    pub async fn take(&self) -> Result<Option<HeldMessage>, Error> {
        let taken = self.run(|session| async move {
            let message = session.take().await;
            message.map_err(|cause| Error::unavailable("cannot take a message", &cause))
        });
        taken.await
    }

    /// Waits, within the timeout, for a call on a channel.
    pub async fn call<T>(
        &self,
        doing: &str,
        call: impl Future<Output = lapin::Result<T>>,
    ) -> Result<T, Error> {
        let call = async { call.await.map_err(|e| Error::unavailable(doing, &e)) };
        self.in_time(call).await
    }
}

impl BrokerSession {
    /// Gives a new channel, and the number of messages that are ready in the queue.
    pub async fn inspect_queue(&self) -> lapin::Result<(Channel, u32)> {
        let options = QueueDeclareOptions::durable().passive();
        self.declare(options, FieldTable::default()).await
    }

    async fn declare(
        &self,
        options: QueueDeclareOptions,
        arguments: FieldTable,
    ) -> lapin::Result<(Channel, u32)> {
        let channel = self.connection.create_channel().await?;
        let declared = channel.queue_declare(self.queue.clone(), options, arguments);
        let ready = declared.await?.message_count();
        Ok((channel, ready))
    }

    async fn publish(&self, body: &[u8], properties: BasicProperties) -> Result<(), Error> {
        let refused = |why| Err(Error::new(ErrorKind::Unavailable, why));
        match self.send(body, properties).await {
            Ok(Confirmation::Ack(None)) => Ok(()),
            Ok(Confirmation::Ack(Some(_))) => refused("the queue no longer exists"),
            Ok(_) => refused("the broker did not accept the message; the queue may be full"),
            // The protocol has no code of its own for this.
            Err(cause) if cause.to_string().contains("is larger than") => {
                Err(Error::new(ErrorKind::TooLarge, cause))
            }
            Err(cause) => Err(Error::unavailable("cannot publish", &cause)),
        }
    }

    async fn send(&self, body: &[u8], properties: BasicProperties) -> lapin::Result<Confirmation> {
        let channel = self.confirming_channel().await?;
        // Otherwise the broker confirms a message that no queue took.
        let options = BasicPublishOptions {
            mandatory: true,
            ..BasicPublishOptions::default()
        };
        let properties = properties.with_delivery_mode(PERSISTENT);
        let sent = channel.basic_publish("".into(), self.queue.clone(), options, body, properties);
        let confirmation = sent.await?.await?;
        self.idle.lock().await.push(channel);
        Ok(confirmation)
    }

    async fn take(self: Arc<Self>) -> lapin::Result<Option<HeldMessage>> {
        let channel = self.confirming_channel().await?;
        let get = channel.basic_get(self.queue.clone(), BasicGetOptions::default());
        let Some(message) = get.await? else {
            self.idle.lock().await.push(channel);
            return Ok(None);
        };
        Ok(Some(HeldMessage {
            delivery: message.delivery,
            channel,
            session: self,
        }))
    }

    async fn confirming_channel(&self) -> lapin::Result<Channel> {
        let idle = self.idle.lock().await.pop();
        if let Some(channel) = idle.filter(|channel| channel.status().connected()) {
            return Ok(channel);
        }
        let channel = self.connection.create_channel().await?;
        let confirms = channel.confirm_select(ConfirmSelectOptions::default());
        confirms.await?;
        Ok(channel)
    }
}

impl HeldMessage {
    pub async fn acknowledge(self) -> lapin::Result<()> {
        acknowledge(&self.channel, slice::from_ref(&self.delivery)).await?;
        self.session.idle.lock().await.push(self.channel);
        Ok(())
    }
}

pub(super) async fn acknowledge(channel: &Channel, messages: &[Delivery]) -> lapin::Result<()> {
    if messages.is_empty() {
        return Ok(());
    }
    for message in messages {
        let options = BasicAckOptions::default();
        channel.basic_ack(message.delivery_tag, options).await?;
    }
    // An acknowledgement has no reply, so a call that has one follows it.
    channel.basic_qos(0, BasicQosOptions::default()).await
}
