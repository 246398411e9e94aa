//! Orders the uses of one array on several streams.
//!
//! A read must follow the last write, and a write must follow that and every read since. Streams
//! that only read never wait for each other, and an array that stays on one stream costs nothing.

use std::sync::{Mutex, OnceLock, PoisonError};

use spargo_gpu::Gpu;

/// Who has used an array. It is empty until the array is first lent to another stream.
#[derive(Default)]
pub struct Hazards(OnceLock<Mutex<Users>>);

struct Users {
    writer: Gpu,
    /// The other streams that have read since, and so already follow the writer.
    readers: Vec<Gpu>,
}

impl Hazards {
    /// Starts to keep track. Whatever `home` has queued so far counts as a write.
    pub fn watch(&self, home: &Gpu) {
        self.0.get_or_init(|| Mutex::new(Users { writer: home.clone(), readers: Vec::new() }));
    }

    /// Holds back the work that `user` queues next until it is safe.
    #[inline]
    pub fn order(&self, user: &Gpu, writes: bool) {
        if let Some(users) = self.0.get() {
            users.lock().unwrap_or_else(PoisonError::into_inner).order(user, writes);
        }
    }
}

impl Users {
    fn order(&mut self, user: &Gpu, writes: bool) {
        // This fails only on a lost card or in a spoilt capture, where the work itself then fails.
        let follow = |leader: &Gpu| drop(user.follow(leader));
        if writes {
            self.readers
                .iter()
                .chain([&self.writer])
                .filter(|&other| other != user)
                .for_each(follow);
            self.readers.clear();
            self.writer = user.clone();
        } else if self.writer != *user && !self.readers.contains(user) {
            follow(&self.writer);
            self.readers.push(user.clone());
        }
    }
}
