//! A program's pipes, made not to block. Windows cannot wait on several pipes at once, so each has
//! a thread, which wakes the worker that started it.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};
use std::thread;
use std::time::Instant;

const CHUNK: usize = 1 << 16;

/// Starts a thread, and gives it the way to wake the caller.
pub fn in_background(work: impl FnOnce(&thread::Thread) + Send + 'static) -> io::Result<()> {
    let worker = thread::current();
    let work_and_wake = move || {
        work(&worker);
        worker.unpark();
    };
    thread::Builder::new().spawn(work_and_wake).map(drop)
}

/// What a program prints to one stream.
pub struct Output {
    chunks: Option<Receiver<Vec<u8>>>,
    pub unread: Vec<u8>,
    pub last_news: Instant,
}

impl Output {
    pub fn of(mut pipe: PipeReader) -> io::Result<Self> {
        let (sender, chunks) = sync_channel(4);
        in_background(move |worker| {
            let mut buffer = vec![0; CHUNK];
            loop {
                match pipe.read(&mut buffer) {
                    Ok(count @ 1..) if sender.send(buffer[..count].to_vec()).is_ok() => {
                        worker.unpark();
                    }
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    _ => return,
                }
            }
        })?;
        Ok(Self { chunks: Some(chunks), unread: Vec::new(), last_news: Instant::now() })
    }

    /// Takes the next chunk once the last has been read. Says whether one came, or the end.
    pub fn poll(&mut self) -> bool {
        let Some(chunks) = &self.chunks else { return false };
        if !self.unread.is_empty() {
            return false;
        }
        match chunks.try_recv() {
            Ok(chunk) => self.unread = chunk,
            Err(TryRecvError::Disconnected) => self.chunks = None,
            Err(TryRecvError::Empty) => return false,
        }
        self.last_news = Instant::now();
        true
    }

    pub fn close(&mut self) {
        self.chunks = None;
    }

    pub fn is_open(&self) -> bool {
        self.chunks.is_some() || !self.unread.is_empty()
    }
}

/// The way to a program's input. The pipe closes once this is dropped and all has been written.
pub fn input(mut pipe: PipeWriter) -> io::Result<SyncSender<Vec<u8>>> {
    let (sender, chunks) = sync_channel::<Vec<u8>>(1);
    in_background(move |worker| {
        for chunk in chunks {
            worker.unpark();
            // What a program does not listen to is lost.
            let _ = pipe.write_all(&chunk);
        }
    })?;
    Ok(sender)
}
